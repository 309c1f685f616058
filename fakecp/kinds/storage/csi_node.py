from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values
from fakecp.kinds.strategy import Strategy, age


def _validate_driver(path: str, driver: Object, seen: set[str]) -> Errors:
    yield from checks.driver_name(f"{path}.name", driver["name"])
    if not driver["nodeID"]:
        yield field.required(f"{path}.nodeID")
    elif len(driver["nodeID"].encode()) > 256:
        yield field.invalid(f"{path}.nodeID", driver["nodeID"], "must be 256 characters or less")
    yield from field.non_negative(f"{path}.allocatable.count", meta.dig(driver, "allocatable", "count"))
    yield from checks.repeated(f"{path}.name", driver["name"], seen)
    keys: set[str] = set()
    for key in driver["topologyKeys"] or ():
        if not key:
            yield field.required(path)
        yield from checks.repeated(path, key, keys)
        yield from field.each_invalid(path, key, names.qualified_name(key))


class CSINodeStrategy(Strategy):
    returns_deleted = True
    unconditional_update = False

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        seen: set[str] = set()
        for at, driver in checks.each("spec", obj["spec"], "drivers"):
            yield from _validate_driver(at, driver, seen)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from self.validate(new)
        for before in old["spec"]["drivers"] or ():
            for after in new["spec"]["drivers"] or ():
                if after["name"] == before["name"] and after != before:
                    shown = go_values.internal("storage.v1.CSINodeDriver", after)
                    yield field.invalid("spec.drivers", shown, field.IMMUTABLE)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), len(obj["spec"]["drivers"] or ()), age(obj, now)]


STRATEGY = CSINodeStrategy()
