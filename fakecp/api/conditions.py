"""Status conditions."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from fakecp.api.meta import Object


class _Stated(TypedDict):
    type: str
    status: str


class Condition(_Stated, total=False):
    reason: str
    message: str
    observedGeneration: int
    lastTransitionTime: str | None
    lastProbeTime: str | None
    lastHeartbeatTime: str | None
    lastUpdateTime: str | None


def of(obj: Object) -> list[Condition]:
    return (obj.get("status") or {}).get("conditions") or []


def find(conditions: Iterable[Condition], condition_type: str) -> Condition | None:
    for condition in conditions:
        if condition.get("type") == condition_type:
            return condition
    return None


def named(obj: Object, condition_type: str) -> Condition:
    """One that the object lacks has an empty status."""
    return find(of(obj), condition_type) or {"type": condition_type, "status": ""}


def is_true(obj: Object, condition_type: str) -> bool:
    condition = find(of(obj), condition_type)
    return condition is not None and condition.get("status") == "True"


def stamped(previous: Sequence[Condition], condition: Condition, now: str) -> Condition:
    """The condition with its lastTransitionTime, which moves only when the status does."""
    before = find(previous, condition["type"])
    unchanged = before is not None and before.get("status") == condition["status"]
    return {**condition, "lastTransitionTime": before.get("lastTransitionTime") if before and unchanged else now}


def updated(previous: Sequence[Condition], condition: Condition, now: str) -> list[Condition]:
    """A new list with the condition in the place of its namesake, or at the end."""
    condition = stamped(previous, condition, now)
    if find(previous, condition["type"]) is None:
        return [*previous, condition]
    return [condition if other["type"] == condition["type"] else other for other in previous]
