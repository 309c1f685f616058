"""The two servers, and what can be measured of their processes."""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from bench.wire import Link
from tools import reference

BARE = ("--preset=kubernetes", "--nodes=0", "--controllers=none", "--disable-admission-plugins=ServiceAccount")
"""Like the reference without its controllers."""


@dataclass(frozen=True)
class Server:
    kubeconfig: Path
    pids: list[int]
    ready_seconds: float

    def link(self) -> Link:
        return Link(self.kubeconfig)

    def megabytes(self) -> float:
        return sum(psutil.Process(pid).memory_info().rss for pid in self.pids) / 1e6

    def cpu_seconds(self) -> float:
        return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in self.pids)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


@contextlib.contextmanager
def fakecp(*options: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as home:
        kubeconfig, began = Path(home, "kubeconfig"), time.perf_counter()
        command = [sys.executable, "-m", "fakecp", "up", "--exit-with-stdin", f"--kubeconfig={kubeconfig}", *options]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as ours:
            assert ours.stdout is not None
            assert ours.stdout.readline(), "fakecp did not start"
            yield Server(kubeconfig, [ours.pid], time.perf_counter() - began)


@contextlib.contextmanager
def real(*, controllers: bool = False) -> Iterator[Server]:
    """With `controllers`, our kubelet serves its nodes."""
    with tempfile.TemporaryDirectory() as home, reference.running(Path(home), controllers=controllers) as theirs:
        if controllers:
            theirs.spawn("fakecp", "controllers", f"--kubeconfig={theirs.kubeconfig}", "--controllers=kubelet")
        yield Server(theirs.kubeconfig, [process.pid for process in theirs.processes], theirs.ready_seconds)
