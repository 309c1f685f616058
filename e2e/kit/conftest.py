import subprocess
import sys

import pytest
from kubernetes import client


@pytest.fixture
def core(fake_cluster):
    return client.CoreV1Api(fake_cluster.api_client)


@pytest.fixture
def cli(fake_cluster):
    """Runs a fakecp command against the test's cluster, and returns what it prints."""

    def run(*arguments, status=0):
        command = [sys.executable, "-m", "fakecp", *map(str, arguments), f"--kubeconfig={fake_cluster.kubeconfig}"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr if status else done.stdout

    return run
