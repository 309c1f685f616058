"""The rules for the objects of one version of a CRD."""

from typing import Any

from fakecp.api import meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy, UpdateRules, age
from fakecp.schema import json_schema


def _content(obj: Object) -> Object:
    return {name: value for name, value in obj.items() if name != "metadata"}


class CustomStatusRules(UpdateRules):
    def __init__(self, schema: Object) -> None:
        self._schema = meta.dig(schema, "properties", "status") or {}

    def prepare_update(self, new: Object, old: Object) -> None:
        meta.carry_over(old, new, *((new.keys() | old.keys()) - {"status"}))
        new["metadata"] = dict(old["metadata"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        if "status" in new:
            yield from json_schema.validate(self._schema, new["status"], "status")


class CustomStrategy(Strategy):
    unconditional_update = False

    def __init__(self, schema: Object) -> None:
        self._schema = schema
        self.subresources = {"status": CustomStatusRules(schema)}

    def prepare_create(self, obj: Object) -> None:
        obj["metadata"]["generation"] = 1

    def prepare_update(self, new: Object, old: Object) -> None:
        if _content(new) != _content(old):
            new["metadata"]["generation"] = old["metadata"]["generation"] + 1

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from json_schema.validate(self._schema, obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), age(obj, now)]
