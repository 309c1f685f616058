"""A command of the user's, which never outlives the process that started it."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from fakecp.testing.connection import ClusterError

Command = str | Sequence[str | os.PathLike[str]]

MAX_LINE_BYTES = 16 * 1024
_LIFELINE = """exec 3<&0; (trap '' TERM; read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-"""
"""Standard input is a pipe from the parent. When that dies, by SIGKILL too, the whole group is killed."""


def words(command: Command) -> list[str]:
    """Text is split as a shell would split it, and nothing in it is expanded."""
    try:
        split = shlex.split(command) if isinstance(command, str) else [os.fspath(each) for each in command]
    except ValueError as error:
        raise ClusterError(f"the command {command!r} cannot be read: {error}") from None
    if not split or shutil.which(split[0]) is None:
        raise ClusterError(f"the command {split[0] if split else ''!r} was not found")
    return split


def environment(kubeconfig: Path, admin: Path) -> dict[str, str]:
    # With KUBERNETES_SERVICE_HOST, some clients would prefer the cluster that this process runs in.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("KUBERNETES_SERVICE_")}
    return inherited | {"KUBECONFIG": str(kubeconfig), "FAKECP_KUBECONFIG": str(admin), "PYTHONUNBUFFERED": "1"}


class Child:
    def __init__(self, command: Sequence[str], env: Mapping[str, str], log: Callable[[str], None]) -> None:
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _LIFELINE, "fakecp", *command],
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self.pid = self._process.pid
        self._ended = threading.Event()
        threading.Thread(target=self._follow, args=(log,), daemon=True).start()

    def wait(self, timeout: float | None = None) -> int | None:
        """The exit code as a shell gives it, once all of the output is logged."""
        if not self._ended.wait(timeout):
            return None
        code = self._process.returncode
        return code if code >= 0 else 128 - code

    def end(self, grace_seconds: float = 0) -> None:
        for number, seconds in ((signal.SIGTERM, grace_seconds), (signal.SIGKILL, None)):
            if seconds != 0:
                if self._process.returncode is None:
                    with contextlib.suppress(ProcessLookupError, PermissionError):
                        os.killpg(self.pid, number)
                self.wait(seconds)

    def _follow(self, log: Callable[[str], None]) -> None:
        reader = threading.Thread(target=self._copy, args=(log,), daemon=True)
        reader.start()
        self._process.wait()
        assert self._process.stdin is not None
        self._process.stdin.close()
        # A descendant in a session of its own may keep the pipe open.
        reader.join(2)
        self._ended.set()

    def _copy(self, log: Callable[[str], None]) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as output:
            while line := output.readline(MAX_LINE_BYTES):
                log(line.decode(errors="replace").rstrip("\r\n"))
