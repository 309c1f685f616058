from typing import Any

from fakecp.api import meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks
from fakecp.kinds.resource import device_claim
from fakecp.kinds.strategy import Strategy, age


class DeviceClassStrategy(Strategy):
    returns_deleted = True
    generation_follows = ("spec",)

    def prepare_create(self, obj: Object) -> None:
        obj["spec"].pop("extendedResourceName", None)

    def prepare_update(self, new: Object, old: Object) -> None:
        self.prepare_create(new)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from device_claim.validate_selectors("spec", obj["spec"])
        for at, configuration in checks.each("spec", obj["spec"], "config"):
            yield from device_claim.validate_configuration(at, configuration)
        yield from device_claim.bounded("spec", obj["spec"], "config")

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), age(obj, now)]


STRATEGY = DeviceClassStrategy()
