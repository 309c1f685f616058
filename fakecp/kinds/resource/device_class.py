from typing import Any

from fakecp.api import meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import metadata
from fakecp.kinds.resource import devices
from fakecp.kinds.strategy import Strategy, age


def _validate_spec(spec: Object) -> Errors:
    yield from devices.items("spec", spec, "selectors", devices.selector)
    yield from devices.items("spec", spec, "config", devices.configuration)


class DeviceClassStrategy(Strategy):
    returns_deleted = True
    generation_follows = ("spec",)

    def prepare_create(self, obj: Object) -> None:
        obj["spec"].pop("extendedResourceName", None)

    def prepare_update(self, new: Object, old: Object) -> None:
        self.prepare_create(new)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from metadata.validate_update(new, old)
        yield from _validate_spec(new["spec"])

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), age(obj, now)]


STRATEGY = DeviceClassStrategy()
