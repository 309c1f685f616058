import os
import subprocess
import sys

import pytest


@pytest.fixture
def envtest(tmp_path):
    """Runs `fakecp envtest` in the test's folder, with a cache of its own."""

    def run(*options):
        own = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "a cache's folder")}
        command = [sys.executable, "-m", "fakecp", "envtest", *options]
        return subprocess.run(command, cwd=tmp_path, env=own, capture_output=True, text=True)

    return run


@pytest.fixture
def assets(envtest):
    def folder(*options):
        done = envtest(*options)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.removesuffix("\n")

    return folder
