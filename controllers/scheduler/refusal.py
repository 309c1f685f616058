"""Why a node will not take a pod."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple


class Refusal(NamedTuple):
    reasons: tuple[str, ...]
    resolvable: bool = False
    """Evicting other pods from the node might help."""


class NoNodeCanFit(Exception):
    """The pod is refused before any node is looked at."""

    def message(self, node_count: int) -> str:
        # The odd ending is upstream's: a later plugin misses the state that this refusal kept it from writing.
        return f"0/{node_count} nodes are available: {self}. not found"


class NoDeviceClass(NoNodeCanFit):
    def message(self, node_count: int) -> str:
        futile = summary(node_count, ["Preemption is not helpful for scheduling"] * node_count)
        return f"0/{node_count} nodes are available: {self}. no new claims to deallocate, preemption: {futile}"


class SchedulingError(Exception):
    """What the pod asks for cannot be judged, as with a device selector that fails."""


def summary(node_count: int, reasons: Iterable[str]) -> str:
    counted = ", ".join(sorted(f"{count} {reason}" for reason, count in Counter(reasons).items()))
    return f"0/{node_count} nodes are available: {counted}."
