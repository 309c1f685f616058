import re
from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values, metadata
from fakecp.kinds.pod_spec import node_selector
from fakecp.kinds.resource import devices
from fakecp.kinds.strategy import Strategy, age, text_at

_PLACES = ("nodeName", "nodeSelector", "allNodes")
_ONE_PLACE = "exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required"
_DISABLED_IN_DEVICES = (
    *("consumesCounters", "taints", "bindsToNode", "bindingConditions", "bindingFailureConditions"),
    *("allowMultipleAllocations", *_PLACES),
)
_NUMBER, _WORD = "(0|[1-9][0-9]*)", "[0-9a-zA-Z-]+"
_PRERELEASE = f"(?!0[0-9]+([.+]|$)){_WORD}"
_VERSION = rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(-{_PRERELEASE}(\.{_PRERELEASE})*)?(\+{_WORD}(\.{_WORD})*)?"
_MAX_KEY = 96


def _validate_pool(pool: Object) -> Errors:
    yield from devices.pool_name("spec.pool.name", pool["name"])
    if pool["resourceSliceCount"] <= 0:
        yield field.invalid("spec.pool.resourceSliceCount", pool["resourceSliceCount"], "must be greater than zero")
    if pool["generation"] < 0:
        yield field.invalid("spec.pool.generation", pool["generation"], "must be greater than or equal to zero")


def _validate_place(spec: Object) -> Errors:
    if spec.get("nodeName") == "":
        yield field.invalid("spec.nodeName", "", "must be either unset or set to a non-empty string")
    else:
        yield from checks.syntax("spec", spec, "nodeName", names.dns_subdomain)
    if selector := spec.get("nodeSelector"):
        yield from node_selector.validate("spec.nodeSelector", selector)
        if len(selector["nodeSelectorTerms"] or ()) != 1:
            shown = go_values.internal("core.v1.NodeSelectorTerm", selector["nodeSelectorTerms"])
            yield field.invalid(
                "spec.nodeSelector.nodeSelectorTerms", shown, "must have exactly one node selector term"
            )
    if spec.get("allNodes") is False:
        yield field.invalid("spec.allNodes", False, "must be either unset or set to true")
    if not (places := [f"`{name}`" for name in _PLACES if spec.get(name)]):
        yield field.required("spec", _ONE_PLACE)
    elif len(places) > 1:
        yield field.invalid("spec", f"{{{', '.join(places)}}}", f"{_ONE_PLACE}, but multiple fields are set")


def _validate_attribute(path: str, attribute: Object) -> Errors:
    yield from devices.at_most(f"{path}.string", attribute.get("string", ""), 64)
    if (version := attribute.get("version")) is not None:
        if not re.fullmatch(_VERSION, version):
            yield field.invalid(f"{path}.version", version, "must be a string compatible with semver.org spec 2.0.0")
        yield from devices.at_most(f"{path}.version", version, 64)
    if not attribute:
        yield field.required(path, "exactly one value must be specified")
    elif len(attribute) > 1:
        shown = {f"{name.title()}Value": attribute.get(name) for name in ("int", "bool", "string", "version")}
        yield field.invalid(path, shown, "exactly one value must be specified")


def _validate_device(path: str, device: Object) -> Errors:
    yield from checks.syntax(path, device, "name", names.dns_label)
    if (count := len(device.get("attributes", ())) + len(device.get("capacity", ()))) > devices.MAX_ITEMS:
        yield field.invalid(
            path, count, f"the total number of attributes and capacities must not exceed {devices.MAX_ITEMS}"
        )
    for section in ("attributes", "capacity"):
        for name, value in device.get(section, {}).items():
            at = f"{path}.{section}[{name if len(name) <= _MAX_KEY else f'{name[:47]}...{name[-46:]}'}]"
            yield from devices.attribute_name(at, name)
            yield from _validate_attribute(at, value) if section == "attributes" else ()


def _validate_spec(spec: Object, old: Object) -> Errors:
    yield from checks.driver_name("spec.driver", spec["driver"])
    yield from _validate_pool(spec["pool"])
    for path in ("pool.name", "driver", "nodeName"):
        yield from field.immutable(f"spec.{path}", *(meta.dig(one, *path.split(".")) for one in (spec, old)))
    yield from _validate_place(spec)
    yield from devices.items("spec", spec, "devices", _validate_device, 128)
    yield from devices.unique("spec", spec, "devices", "name")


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
        # Upstream counts the generation before it drops the fields of features that are off.
        if new["spec"] != old["spec"]:
            new["metadata"]["generation"] = old["metadata"]["generation"] + 1
        self.prepare_create(new)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"], obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from _validate_spec(new["spec"], old["spec"])

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        return [meta.name(obj), spec.get("nodeName", ""), spec["driver"], spec["pool"]["name"], age(obj, now)]


STRATEGY = ResourceSliceStrategy()
