"""One local process, for as long as its container runs."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from fakecp.api import meta
from fakecp.api.errors import StatusError, UsageError
from fakecp.api.meta import Object
from fakecp.api.resources import SERVICE_ACCOUNTS
from fakecp.controllers.local_commands import readiness
from fakecp.files import kubeconfig
from fakecp.sdk.controller import Context, Controller
from fakecp.sdk.process import Process

ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"
TOKEN_SECONDS = 365 * 86_400
GRACE_SECONDS = 3
"""In real time, from SIGTERM to SIGKILL."""
MAX_LINE_BYTES = 16 * 1024
START_ERROR = 128
INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "TMPDIR")
"""All that a program gets of the server's environment, unless the user names more."""
_WITHHELD = ("KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT")
"""With these a client would look for its token where it is in a real pod."""


class LocalCommand(Controller[str]):
    def __init__(
        self, context: Context, process: Process, command: Sequence[str], server: str, passed: Sequence[str]
    ) -> None:
        super().__init__(context)
        self.process, self._command, self._server = process, command, server
        self._inherited = {name: os.environ[name] for name in (*INHERITED, *passed) if name in os.environ}
        self._child: subprocess.Popen[bytes] | None = None
        self._probing: asyncio.Task[None] | None = None
        self._stopped = False

    def start(self) -> None:
        self.context.worker.enqueue("launch")

    async def reconcile(self, key: str) -> None:
        if self._child is not None:
            return
        folder = tempfile.TemporaryDirectory(prefix="fakecp-pod-")
        try:
            environment = self._furnish(Path(folder.name), await self._token())
            self._child = subprocess.Popen(
                [*self._command, *self.process.arguments],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except (OSError, ValueError, StatusError, UsageError) as error:
            folder.cleanup()
            self.process.log(f"fakecp could not start {self._command[0]}: {error}")
            self.process.exit(START_ERROR)
            return
        # Not a daemon: the server's exit waits for the process and for the removal of its Secrets.
        threading.Thread(target=self._follow, args=(self._child, folder, asyncio.get_running_loop())).start()
        if "readinessProbe" in self.process.container:
            self._probing = asyncio.create_task(readiness.probe_until_ready(self.process))

    def rewind(self, since: float) -> bool:
        """The process goes on, and learns of the reset from its watches."""
        return True

    def stop(self) -> None:
        self._stopped = True
        if self._probing is not None:
            self._probing.cancel()
        if self._child is not None and self._child.returncode is None:
            _signal_group(self._child, signal.SIGTERM)
            last_resort = threading.Timer(GRACE_SECONDS, _kill_if_running, (self._child,))
            last_resort.daemon = True
            last_resort.start()

    async def _token(self) -> str:
        pod = self.process.pod
        asked: Object = {
            "metadata": {"namespace": meta.namespace(pod), "name": pod["spec"].get("serviceAccountName", "default")},
            "spec": {"expirationSeconds": TOKEN_SECONDS},
        }
        token: str = (await self.context.manager.client.create(SERVICE_ACCOUNTS, asked, "token"))["status"]["token"]
        return token

    def _furnish(self, folder: Path, token: str) -> dict[str, str]:
        """Write the pod's files, and return the environment that tells of them."""
        root, config = folder / "root", folder / "kubeconfig"
        namespace, authority = meta.namespace(self.process.pod), self.context.environment.root_ca
        account = {"token": token, "ca.crt": authority, "namespace": namespace}
        files = {**self.process.files, **{f"{ACCOUNT_FOLDER}/{name}": text.encode() for name, text in account.items()}}
        for path, content in files.items():
            # Normalized from the root, so that no `..` in a mount path leads out of the folder.
            target = root.joinpath(*PurePosixPath(os.path.normpath(f"/{path.lstrip('/')}")).parts[1:])
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        kubeconfig.write(config, self._server, authority, token, namespace)
        (home := folder / "home").mkdir(exist_ok=True)
        merged = {"PYTHONUNBUFFERED": "1", "HOME": str(home), **self._inherited, **self.process.env}
        given = {name: value for name, value in merged.items() if name not in _WITHHELD}
        return given | {"KUBECONFIG": str(config), "FAKECP_ROOT": str(root)}

    def _follow(
        self, child: subprocess.Popen[bytes], folder: tempfile.TemporaryDirectory[str], loop: asyncio.AbstractEventLoop
    ) -> None:
        output = threading.Thread(target=self._copy_output, args=(child, loop), daemon=True)
        output.start()
        with folder:
            status = child.wait()
            # As in a container, nothing outlives the first process.
            _signal_group(child, signal.SIGKILL)
        output.join(GRACE_SECONDS)
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(self._ended, status if status >= 0 else 128 - status)

    def _copy_output(self, child: subprocess.Popen[bytes], loop: asyncio.AbstractEventLoop) -> None:
        assert child.stdout is not None
        with child.stdout:
            while line := child.stdout.readline(MAX_LINE_BYTES):
                # The loop is closed when the server has stopped before the process.
                with contextlib.suppress(RuntimeError):
                    loop.call_soon_threadsafe(self.process.log, line.decode(errors="replace").removesuffix("\n"))

    def _ended(self, code: int) -> None:
        if not self._stopped:
            self.process.exit(code)


def _kill_if_running(child: subprocess.Popen[bytes]) -> None:
    if child.returncode is None:
        _signal_group(child, signal.SIGKILL)


def _signal_group(child: subprocess.Popen[bytes], number: signal.Signals) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, number)
