"""How far pods have come: when they count as available, and which of them is missed least."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from fakecp.api import conditions, meta
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.gocompat import times

DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
_PHASE_ORDER = {"Unknown": 1, "Running": 2}


def created_at(obj: Object) -> float:
    return times.parse_timestamp(obj["metadata"]["creationTimestamp"])


def ready_since(pod: Object) -> float:
    since = meta.dig(conditions.find(conditions.of(pod), "Ready"), "lastTransitionTime")
    return times.parse_timestamp(since) if since else math.inf


class Availability(NamedTuple):
    """A pod is available once it has been ready for its owner's minReadySeconds."""

    min_ready_seconds: int
    now: float

    @staticmethod
    def of(owner: Object, now: float) -> "Availability":
        return Availability(owner["spec"].get("minReadySeconds", 0), now)

    def holds(self, pod: Object) -> bool:
        wait = self.min_ready_seconds
        return pods.is_ready(pod) and (not wait or ready_since(pod) + wait <= self.now)

    def next_change(self, members: Iterable[Object]) -> float | None:
        if not self.min_ready_seconds:
            return None
        moments = (ready_since(pod) + self.min_ready_seconds for pod in members if pods.is_ready(pod))
        return min((moment for moment in moments if self.now < moment < math.inf), default=None)


def worth(pod: Object, now: float, neighbours: int = 0) -> tuple[object, ...]:
    """Sorts first the pod to delete first. `neighbours` is how many pods of its workload share its node."""
    ready, cost = pods.is_ready(pod), meta.annotations(pod).get(DELETION_COST, "")
    restarts = max((each.get("restartCount", 0) for each in pod["status"].get("containerStatuses", ())), default=0)
    return (
        bool(pods.node_name(pod)),
        _PHASE_ORDER.get(pods.phase(pod), 0),
        ready,
        int(cost) if re.fullmatch("-?[0-9]{1,10}", cost) else 0,
        -neighbours,
        _magnitude(now - ready_since(pod)) if ready else 0,
        -restarts,
        _magnitude(now - created_at(pod)),
        meta.name(pod),
    )


def _magnitude(seconds: float) -> int:
    """Ages count as equal within a power of two."""
    return int(max(seconds, 0) * 1e9).bit_length()
