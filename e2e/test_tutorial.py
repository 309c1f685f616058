"""The tutorial, followed in an empty folder, and the examples that build on it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parent.parent / "docs"


@pytest.fixture
def run(tmp_path):
    for name, content in re.findall(
        r"Save this as `(.+?)`:.*?```\w+\n(.*?)```", (DOCS / "tutorial.md").read_text(), re.S
    ):
        (tmp_path / name).write_text(content)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def succeed(script):
        done = subprocess.run(
            ["sh", "-ec", script], cwd=tmp_path, env=os.environ | path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return succeed


def examples(language):
    marked = rf"<!-- run by e2e/test_tutorial.py -->\n```{language}\n(.*?)```"
    return "\n".join(re.findall(marked, (DOCS / "operators.md").read_text(), re.S))


def test_it_ends_in_a_passing_test(run):
    assert "1 passed" in run("pytest")


def test_its_operator_survives_exploring(run, tmp_path):
    (tmp_path / "test_more.py").write_text(examples("python"))
    assert "2 passed" in run("pytest test_more.py")


@pytest.mark.needs("kubectl")
def test_the_command_explores_it(run):
    assert run(examples("sh")).count("No findings in 1 of 1 perturbed runs") == 2
