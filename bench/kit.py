"""What the fixture adds to a suite, and how long simulated time takes."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import servers
from bench.servers import seconds

RUNS = 3
SUITE = """
import pytest

@pytest.mark.parametrize("index", range(200))
def test_small({parameters}):
    {body}
"""
WRITE_AND_READ = """fake_cluster.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}})
    assert fake_cluster.get("configmap/a")"""


def suite_seconds(parameters: str, body: str, *options: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_suite.py").write_text(SUITE.format(parameters=parameters, body=body))
        command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", *options]
        runs = [
            seconds(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True)) for _ in range(RUNS)
        ]
        return statistics.median(runs)


def main() -> None:
    plain, loaded = suite_seconds("index", "pass"), suite_seconds("index", "pass", "-p", "fakecp")
    used = suite_seconds("index, fake_cluster", WRITE_AND_READ, "-p", "fakecp")
    with servers.fakecp() as server:
        link = server.link()
        day = statistics.median(seconds(lambda: link.control("clock/advance", seconds=86_400)) for _ in range(RUNS))
    print("| Work | Time |\n|---|--:|")
    print(f"| 200 empty tests, without the plugin and with it | {plain:.2f} s, {loaded:.2f} s |")
    print(f"| Added by a write, a read and a reset in each, with the server's start | {used - plain:.2f} s |")
    print(f"| A simulated day on an idle cluster of 3 nodes | {1000 * day:.1f} ms |")
