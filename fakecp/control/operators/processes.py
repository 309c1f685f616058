"""Whether a process is at work, as Linux tells it. That holds however slowly a loaded machine lets it run."""

import contextlib
import os
from collections.abc import Iterable
from typing import NamedTuple

_WORKING = (b"R", b"D")


class Sample(NamedTuple):
    working: bool
    """A thread runs, waits for a processor, or waits for the disk."""
    cpu_seconds: float


def is_visible(pid: int) -> bool:
    """An operator leads a session. A process that does not has the same number on another machine."""
    try:
        return os.getsid(pid) == pid and can_sample(pid)
    except (OSError, OverflowError):
        return False


def can_sample(pid: int) -> bool:
    return os.access(f"/proc/{pid}/schedstat", os.F_OK)


def sample(pids: Iterable[int]) -> Sample:
    """Of these processes and their descendants."""
    working, nanoseconds, waiting = False, 0, list(pids)
    while waiting:
        folder = f"/proc/{waiting.pop()}/task"
        # A thread may end at any moment.
        with contextlib.suppress(OSError):
            for thread in os.listdir(folder):
                with contextlib.suppress(OSError, IndexError):
                    working |= _read(f"{folder}/{thread}/stat").rpartition(b")")[2].split()[0] in _WORKING
                    nanoseconds += int(_read(f"{folder}/{thread}/schedstat").split()[0])
                    waiting += map(int, _read(f"{folder}/{thread}/children").split())
    return Sample(working, nanoseconds / 1e9)


def _read(path: str) -> bytes:
    # This runs for each thread at each look, and a file object would double its cost.
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 4096)
    finally:
        os.close(descriptor)
