"""Eviction signals, and the thresholds that a kubelet's configuration sets on them."""

import functools
import struct
from typing import NamedTuple

from fakecp.api import quantity
from fakecp.controllers.kubelet import script

MEMORY, ALLOCATABLE_MEMORY = "memory.available", "allocatableMemory.available"
SWITCHED_OFF = ("0%", "100%")


class Signal(NamedTuple):
    resource: str
    condition: str


SIGNALS = {
    MEMORY: Signal("memory", "MemoryPressure"),
    ALLOCATABLE_MEMORY: Signal("memory", "MemoryPressure"),
    "nodefs.available": Signal("ephemeral-storage", "DiskPressure"),
    "nodefs.inodesFree": Signal("inodes", "DiskPressure"),
    "imagefs.available": Signal("ephemeral-storage", "DiskPressure"),
    "imagefs.inodesFree": Signal("inodes", "DiskPressure"),
    "pid.available": Signal("pids", "PIDPressure"),
}
_ON_DISK = {"nodefs.available": "10%", "imagefs.available": "15%"}
LINUX_DEFAULTS = {MEMORY: "100Mi", "nodefs.inodesFree": "5%", "imagefs.inodesFree": "5%"} | _ON_DISK
WINDOWS_DEFAULTS = {MEMORY: "500Mi"} | _ON_DISK


class Threshold(NamedTuple):
    signal: str
    level: str
    """A quantity or a percentage."""
    soft: bool = False
    grace_seconds: float = 0
    reclaim: str = "0"

    @property
    def precedence(self) -> tuple[bool, bool, int]:
        return SIGNALS[self.signal].resource != "memory", self.soft, list(SIGNALS).index(self.signal)


@functools.lru_cache(maxsize=256)
def resolve(level: str, capacity: int) -> quantity.Quantity:
    """Raises ValueError. Upstream keeps a percentage in 32 bits, which shows in the last digits."""
    if not level.endswith("%"):
        script.amount(level)
        return quantity.parse(level.strip())
    if not 0 <= (percentage := float(level[:-1])) <= 100:
        raise ValueError("a percentage must lie between 0% and 100%")
    return quantity.of_bytes(int(capacity * _single(_single(percentage) / 100)))


def _single(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])
