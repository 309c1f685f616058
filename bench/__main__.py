"""Start to ready and idle memory, of fakecp and of the reference in the same run."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tools import reference

RUNS = 5


def resident_megabytes(*pids: int) -> float:
    sizes = subprocess.check_output(["ps", "-o", "rss=", "-p", ",".join(map(str, pids))], text=True)
    return sum(map(int, sizes.split())) / 1024


def start_fakecp() -> tuple[float, float]:
    began = time.monotonic()
    command = [sys.executable, "-m", "fakecp", "up", "--exit-with-stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout is not None
        assert server.stdout.readline(), "fakecp did not start"
        return time.monotonic() - began, resident_megabytes(server.pid)


def start_reference() -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as home, reference.running(Path(home)) as real:
        return real.ready_seconds, resident_megabytes(*(process.pid for process in real.processes))


def main() -> None:
    runs = [(*start_fakecp(), *start_reference()) for _ in range(RUNS)]
    our_time, our_memory, real_time, real_memory = map(statistics.median, zip(*runs, strict=True))
    print(f"start to ready: {our_time:.2f} s against {real_time:.2f} s, {real_time / our_time:.1f}x")
    print(f"idle memory: {our_memory:.0f} MB against {real_memory:.0f} MB, {real_memory / our_memory:.1f}x")


main()
