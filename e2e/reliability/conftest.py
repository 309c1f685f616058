import contextlib
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from fakecp.testing.connection import Connection

FAKECP = [sys.executable, "-m", "fakecp"]


@dataclass
class Started:
    process: subprocess.Popen
    kubeconfig: Path
    log: Path
    api: Connection

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def start(tmp_path):
    """Starts a server whose process the test can get at."""
    with contextlib.ExitStack() as stack:

        def start(*options):
            kubeconfig, log = tmp_path / "kubeconfig", tmp_path / "log"
            command = [*FAKECP, "up", "--exit-with-stdin", f"--kubeconfig={kubeconfig}", *map(str, options)]
            errors = stack.enter_context(log.open("w"))
            process = stack.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)
            )
            assert process.stdout.readline(), log.read_text()
            api = stack.enter_context(contextlib.closing(Connection.own(kubeconfig)))
            return Started(process, kubeconfig, log, api)

        yield start


@pytest.fixture
def refusal():
    """The one line with which a server declines to start."""

    def refusal(*options):
        command = [*FAKECP, "run", *map(str, options), "--", "true"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        assert done.returncode == 2, done.stderr
        (line,) = (line for line in done.stderr.splitlines() if not line.startswith(("usage:", " ")))
        return line

    return refusal
