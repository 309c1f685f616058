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


def summary(node_count: int, reasons: Iterable[str]) -> str:
    counted = ", ".join(sorted(f"{count} {reason}" for reason, count in Counter(reasons).items()))
    return f"0/{node_count} nodes are available: {counted}."
