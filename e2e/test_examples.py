"""Each example, run as its README says."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


def run(example, *command):
    done = subprocess.run([sys.executable, "-m", *command], cwd=EXAMPLES / example, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout


@pytest.mark.needs("helm", "kubectl", "kopf")
def test_the_kopf_operator():
    assert "2 passed" in run("kopf-operator", "pytest", "-p", "no:cacheprovider")


@pytest.mark.needs("kubectl")
def test_the_smoke_suite():
    assert run("smoke", "fakecp", "run", "--", "sh", "smoke.sh").count("\nok ") == 5


@pytest.mark.needs("kubectl", "fakecp")
def test_the_descheduler_trial():
    told = run("descheduler-trial", "fakecp", "run", "--load=cluster.yaml", "--", "sh", "trial.sh", "policy.yaml")
    moves = sorted((words[0], words[-1]) for words in map(str.split, told.splitlines()))
    assert moves == [("arrives", "new")] * 2 + [("leaves", "old")] * 2


def test_the_load_balancer():
    assert "3 passed" in run("load-balancer", "pytest", "-p", "no:cacheprovider")
