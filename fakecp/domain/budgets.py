"""PodDisruptionBudgets, as the Eviction API and the disruption controller both see them."""

from fakecp.api import conditions, labels, meta
from fakecp.api.conditions import Condition
from fakecp.api.meta import Object

CONDITION = "DisruptionAllowed"


def covers(budget: Object, pod: Object) -> bool:
    return labels.from_object(budget["spec"].get("selector")).matches(meta.labels(pod))


def with_condition(status: Object, now: str, failure: str = "") -> Object:
    """The status with the condition that goes with its numbers, or with the reason why they are unknown."""
    allowed = status["disruptionsAllowed"] > 0
    reason = "SyncFailed" if failure else "SufficientPods" if allowed else "InsufficientPods"
    condition: Condition = {"type": CONDITION, "status": str(allowed), "reason": reason, "message": failure}
    if generation := status.get("observedGeneration"):
        condition["observedGeneration"] = generation
    return status | {"conditions": conditions.updated(status.get("conditions", []), condition, now)}
