"""Status conditions."""

from fakecp.api.meta import Object


def of(obj: Object) -> list[Object]:
    return (obj.get("status") or {}).get("conditions") or []


def find(conditions: list[Object], condition_type: str) -> Object | None:
    for condition in conditions:
        if condition.get("type") == condition_type:
            return condition
    return None


def is_true(obj: Object, condition_type: str) -> bool:
    condition = find(of(obj), condition_type)
    return condition is not None and condition.get("status") == "True"


def stamped(previous: list[Object], condition: Object, now: str) -> Object:
    """The condition with its lastTransitionTime, which moves only when the status does."""
    before = find(previous, condition["type"])
    unchanged = before is not None and before.get("status") == condition["status"]
    return condition | {"lastTransitionTime": before.get("lastTransitionTime") if before and unchanged else now}


def updated(previous: list[Object], condition: Object, now: str) -> list[Object]:
    """A new list with the condition in the place of its namesake, or at the end."""
    condition = stamped(previous, condition, now)
    if find(previous, condition["type"]) is None:
        return [*previous, condition]
    return [condition if other["type"] == condition["type"] else other for other in previous]
