from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata
from fakecp.kinds.strategy import Strategy, age

HIGHEST_FOR_USERS = 1_000_000_000
SYSTEM_CLASSES = {"system-node-critical": 2_000_001_000, "system-cluster-critical": 2_000_000_000}


def _system_problem(obj: Object) -> str:
    name = meta.name(obj)
    if name not in SYSTEM_CLASSES:
        return f"{name} is not a known system priority class"
    if obj["value"] != SYSTEM_CLASSES[name]:
        return f"value of {name} PriorityClass must be {SYSTEM_CLASSES[name]}"
    return f"globalDefault of {name} PriorityClass must be false" if obj.get("globalDefault") else ""


class PriorityClassStrategy(Strategy):
    def default(self, obj: Object) -> None:
        obj.setdefault("preemptionPolicy", "PreemptLowerPriority")

    def prepare_create(self, obj: Object) -> None:
        obj["metadata"]["generation"] = 1

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        if not meta.name(obj).startswith("system-"):
            if obj["value"] > HIGHEST_FOR_USERS:
                yield field.forbidden(
                    "value", f"maximum allowed value of a user defined priority is {HIGHEST_FOR_USERS}"
                )
        elif problem := _system_problem(obj):
            reserved = "priority class names with 'system-' prefix are reserved for system use only"
            yield field.forbidden("metadata.name", f"{reserved}. error: {problem}")
        yield from checks.required_one_of("", obj, "preemptionPolicy", ("PreemptLowerPriority", "Never"))

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        if new["value"] != old["value"]:
            yield field.forbidden("value", "may not be changed in an update.")
        yield from field.immutable("preemptionPolicy", new["preemptionPolicy"], old["preemptionPolicy"])

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), obj["value"], obj.get("globalDefault", False), age(obj, now), obj["preemptionPolicy"]]


STRATEGY = PriorityClassStrategy()
