"""A process of this machine with everything that it starts: its output, its signals and its end."""

import asyncio
import contextlib
import json
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

MAX_LINE_BYTES = 16 * 1024
LAST_OUTPUT_SECONDS = 3


class Child:
    def __init__(
        self, wrapper: Sequence[str], command: Sequence[str], env: Mapping[str, str], descriptors: Sequence[int]
    ) -> None:
        """`wrapper` is bubblewrap with its options, or empty. Raises OSError and ValueError."""
        self._loop = asyncio.get_running_loop()
        self.code: asyncio.Future[int] = self._loop.create_future()
        self.signalled = False
        reading, writing = os.pipe()
        with open(reading, "rb") as info:
            with open(writing, "wb"):
                self._process = subprocess.Popen(
                    [*wrapper, "--info-fd", str(writing), "--", *command] if wrapper else command,
                    env=env,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,
                    pass_fds=[*descriptors, writing] if wrapper else descriptors,
                )
            # Signals have to pass bubblewrap by: it would die of them at once, and take the command with it.
            self.leader: int = json.loads(info.read() or "{}").get("child-pid", self._process.pid)

    def follow(self, log: Callable[[str], None], clean_up: Callable[[], None]) -> None:
        # Not a daemon: the server's exit waits for the process and for the removal of its Secrets.
        threading.Thread(target=self._wait, args=(log, clean_up)).start()

    def terminate(self) -> None:
        if not self.signalled:
            self.signalled = True
            self._signal(signal.SIGTERM)

    def kill(self, after_seconds: float) -> None:
        self.signalled = True
        if not after_seconds:
            self._signal(signal.SIGKILL)
            return
        last_resort = threading.Timer(after_seconds, self._signal, (signal.SIGKILL,))
        last_resort.daemon = True
        last_resort.start()

    def _signal(self, number: signal.Signals) -> None:
        if self._process.returncode is None and not self._signal_group(number):
            # So young that it leads no group yet.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.kill(self.leader, number)

    def _signal_group(self, number: signal.Signals) -> bool:
        try:
            os.killpg(self.leader, number)
        except (ProcessLookupError, PermissionError):
            return False
        return True

    def _wait(self, log: Callable[[str], None], clean_up: Callable[[], None]) -> None:
        output = threading.Thread(target=self._copy_output, args=(log,), daemon=True)
        output.start()
        status = self._process.wait()
        # As in a container, nothing outlives the first process.
        self._signal_group(signal.SIGKILL)
        clean_up()
        output.join(LAST_OUTPUT_SECONDS)
        self._tell(self.code.set_result, status if status >= 0 else 128 - status)

    def _copy_output(self, log: Callable[[str], None]) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as output:
            while line := output.readline(MAX_LINE_BYTES):
                self._tell(log, line.decode(errors="replace").removesuffix("\n"))

    def _tell(self, function: Callable[[Any], None], value: object) -> None:
        # The loop is closed when the server has stopped before the process.
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(function, value)
