"""How fast the nodes of each zone may be emptied. When many fall silent, the fault is likelier the observer's."""

from collections.abc import Iterable
from typing import NamedTuple

from fakecp.api import conditions, meta
from fakecp.api.meta import Object

EXCLUDED = "node.kubernetes.io/exclude-disruption"
USUAL_SECONDS, SLOW_SECONDS = 10, 100
UNHEALTHY_PERCENT, LARGE_ZONE = 55, 50
Zone = tuple[str, ...]


class Pace(NamedTuple):
    seconds: int | None
    """Between two NoExecute taints. None allows no more."""
    why: str = ""


USUAL = Pace(USUAL_SECONDS)
ALL_DOWN = Pace(None, "no node of the cluster is ready")


def of(node: Object) -> Zone:
    labels = meta.labels(node)
    return tuple(
        labels.get(f"failure-domain.beta.kubernetes.io/{level}", labels.get(f"topology.kubernetes.io/{level}", ""))
        for level in ("region", "zone")
    )


def paces(nodes: Iterable[Object]) -> dict[Zone, Pace]:
    readiness: dict[Zone, list[bool]] = {}
    for node in nodes:
        counted = readiness.setdefault(of(node), [])
        if EXCLUDED not in meta.labels(node):
            counted.append(conditions.is_true(node, "Ready"))
    if any(readiness.values()) and not any(map(any, readiness.values())):
        return dict.fromkeys(readiness, ALL_DOWN)
    return {zone: _pace(len(counted), counted.count(False)) for zone, counted in readiness.items()}


def _pace(size: int, unready: int) -> Pace:
    """A zone that is wholly down, while another is not, has really failed."""
    if unready == size or unready <= 2 or unready * 100 < size * UNHEALTHY_PERCENT:
        return USUAL
    return Pace(SLOW_SECONDS if size > LARGE_ZONE else None, f"{unready} of the {size} nodes of its zone are not ready")
