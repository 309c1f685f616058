from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata
from fakecp.kinds.storage import parameters
from fakecp.kinds.strategy import Strategy, age


class VolumeAttributesClassStrategy(Strategy):
    returns_deleted = True

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from checks.required_syntax(
            "", {"driverName": obj["driverName"].lower()}, "driverName", names.qualified_name
        )
        if "parameters" not in obj:
            yield field.required("parameters", "must contain at least one key/value pair")
        yield from parameters.validate(obj.get("parameters", {}))

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from metadata.validate_update(new, old)
        for name in ("driverName", "parameters"):
            if new.get(name) != old.get(name):
                yield field.forbidden(name, f"updates to {name} are forbidden.")
        yield from self.validate(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), obj["driverName"], age(obj, now)]


STRATEGY = VolumeAttributesClassStrategy()
