from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks
from fakecp.kinds.resource import device_claim
from fakecp.kinds.strategy import Strategy, age, text_at

_PLACES = ("nodeName", "nodeSelector", "allNodes")
_ONE_PLACE = "exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required"
_DISABLED_IN_DEVICES = (
    *("consumesCounters", "taints", "bindsToNode", "bindingConditions", "bindingFailureConditions"),
    *("allowMultipleAllocations", *_PLACES),
)


def _validate_pool(pool: Object) -> Errors:
    yield from checks.present("spec.pool", pool, "name")
    for part in pool["name"].split("/") if pool["name"] else ():
        yield from field.each_invalid("spec.pool.name", part, names.dns_subdomain(part))
    if pool["resourceSliceCount"] <= 0:
        yield field.invalid("spec.pool.resourceSliceCount", pool["resourceSliceCount"], "must be greater than zero")
    yield from field.non_negative("spec.pool.generation", pool["generation"])


class ResourceSliceStrategy(Strategy):
    returns_deleted = True
    generation_follows = ("spec",)
    selectable_fields = {f"spec.{name}": text_at("spec", name) for name in ("nodeName", "driver")}

    def prepare_create(self, obj: Object) -> None:
        meta.carry_over({}, obj["spec"], "perDeviceNodeSelection", "sharedCounters")
        for device in obj["spec"]["devices"] or ():
            meta.carry_over({}, device, *_DISABLED_IN_DEVICES)
            for capacity in device.get("capacity", {}).values():
                capacity.pop("requestPolicy", None)

    def prepare_update(self, new: Object, old: Object) -> None:
        self.prepare_create(new)

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from super().validate(obj)
        yield from checks.driver_name("spec.driver", spec["driver"])
        yield from _validate_pool(spec["pool"])
        yield from checks.syntax("spec", spec, "nodeName", names.dns_subdomain)
        if not (places := [f"`{name}`" for name in _PLACES if spec.get(name)]):
            yield field.required("spec", _ONE_PLACE)
        elif len(places) > 1:
            yield field.invalid("spec", f"{{{', '.join(places)}}}", f"{_ONE_PLACE}, but multiple fields are set")
        seen: set[str] = set()
        for at, device in checks.each("spec", spec, "devices"):
            yield from checks.syntax(at, device, "name", names.dns_label)
            yield from checks.repeated(f"{at}.name", device["name"], seen)
        yield from device_claim.bounded("spec", spec, "devices", 128)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        for path in ("spec.driver", "spec.pool.name", "spec.nodeName"):
            yield from field.immutable(path, *(meta.dig(obj, *path.split(".")) for obj in (new, old)))

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        return [meta.name(obj), spec.get("nodeName", ""), spec["driver"], spec["pool"]["name"], age(obj, now)]


STRATEGY = ResourceSliceStrategy()
