"""A server in a process of its own."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from fakecp.testing.connection import ClusterError

_MAIN = "import sys; sys.path = [folder for folder in sys.path if folder]; import fakecp.__main__"
"""With `-m`, a file such as `operator.py` in the working folder would take the place of Python's own."""


class ServerProcess:
    """It ends with its parent, however that dies, because its standard input then closes."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="fakecp-")
        self.kubeconfig = Path(self._folder.name, "kubeconfig")
        self._log = Path(self._folder.name, "log")
        command = [sys.executable, "-c", _MAIN, "up", "--exit-with-stdin", f"--kubeconfig={self.kubeconfig}"]
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [*command, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
                # Whatever this process can import can be an extension.
                env=os.environ | {"FAKECP_EXTENSION_PATH": os.pathsep.join(sys.path)},
            )
        assert self._process.stdout is not None
        if not self._process.stdout.readline():
            problem = self.log()
            self.stop()
            raise ClusterError(f"the cluster did not start: {problem.strip()}")

    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def stop(self) -> None:
        try:
            self._process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.communicate()
        self._folder.cleanup()
