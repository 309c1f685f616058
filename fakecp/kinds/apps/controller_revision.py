from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import metadata
from fakecp.kinds.strategy import Strategy, age


class ControllerRevisionStrategy(Strategy):
    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from field.non_negative("revision", obj["revision"])
        if obj["data"] is None:
            yield field.required("data", "data is mandatory")
        elif not isinstance(obj["data"], dict):
            yield field.required("data", "data must be a valid JSON object")

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from super().validate(new)
        yield from field.non_negative("revision", new["revision"])
        yield from field.immutable("data", new["data"], old["data"])

    def cells(self, obj: Object, now: float) -> list[Any]:
        controller = "<none>"
        if owner := meta.controller_of(obj):
            group = owner["apiVersion"].rpartition("/")[0]
            controller = f"{owner['kind'].lower()}{group and '.'}{group}/{owner['name']}"
        return [meta.name(obj), controller, obj["revision"], age(obj, now)]


STRATEGY = ControllerRevisionStrategy()
