from collections.abc import Iterable
from typing import Any

from fakecp.api import field, meta, names, quantity
from fakecp.api.field import Errors, quote
from fakecp.api.meta import Object
from fakecp.kinds import go_values
from fakecp.kinds.pod_spec import claim_spec, defaults, disabled
from fakecp.kinds.strategy import StatusRules, Strategy, age
from fakecp.schema import equality

CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class"
CLASS_WARNING = (
    f'metadata.annotations[{CLASS_ANNOTATION}]: deprecated since v1.8; use "storageClassName" attribute instead'
)
_ATTRIBUTES = "volumeAttributesClassName"
_RESIZE_STATES = (
    "ControllerResizeInProgress",
    "ControllerResizeInfeasible",
    "NodeResizeInProgress",
    "NodeResizeInfeasible",
    "NodeResizePending",
)
_FROZEN = "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims"


def class_cell(obj: Object) -> str:
    return meta.annotations(obj).get(CLASS_ANNOTATION, obj["spec"].get("storageClassName", ""))


def _request(claim: Object) -> int:
    return quantity.parse(claim["spec"]["resources"].get("requests", {}).get("storage", "0")).nanos


def _align_sources(spec: Object, old: Object) -> None:
    """`dataSource` alone may name only a claim or a snapshot; each of the two fields fills in the other."""
    if "dataSourceRef" not in old and spec.get("dataSourceRef", {}).get("namespace"):
        del spec["dataSourceRef"]
    source, reference = spec.get("dataSource"), spec.get("dataSourceRef")
    if source and not reference:
        known = (("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot"))
        if "dataSource" in old or (source["apiGroup"] or "", source["kind"]) in known:
            spec["dataSourceRef"] = dict(source)
        else:
            del spec["dataSource"]
    elif reference and not source and not reference.get("namespace"):
        spec["dataSource"] = {name: reference[name] for name in ("apiGroup", "kind", "name")}


def _validate_frozen(new: Object, old: Object) -> Errors:
    """What may change is made alike in two copies, whose difference the error shows."""
    after, before = meta.clone(new["spec"]), dict(old["spec"])
    if "volumeName" not in before:
        meta.carry_over(after, before, "volumeName")
    annotated, now_annotated = (meta.annotations(claim).get(CLASS_ANNOTATION) for claim in (old, new))
    first_class = None if "storageClassName" in before else after.get("storageClassName")
    if annotated is not None and annotated == first_class and now_annotated in (None, annotated):
        del after["storageClassName"]
    else:
        yield from field.immutable(f"metadata.annotations.{CLASS_ANNOTATION}", now_annotated or "", annotated or "")
        if first_class is not None and annotated in (None, first_class):
            before["storageClassName"] = first_class
    if new["status"]["phase"] == "Bound":
        meta.carry_over(before, after, _ATTRIBUTES)
        if "requests" in after["resources"]:
            after["resources"]["requests"]["storage"] = before["resources"]["requests"]["storage"]
    if not equality.same("core.v1.PersistentVolumeClaimSpec", after, before):
        difference = go_values.difference("core.v1.PersistentVolumeClaimSpec", before, after)
        yield field.forbidden("spec", f"{_FROZEN}\n{difference}")


def _validate_change(new: Object, old: Object) -> Errors:
    after, before = new["spec"], old["spec"]
    yield from _validate_frozen(new, old)
    capacity = quantity.parse(old["status"].get("capacity", {}).get("storage", "0")).nanos
    if _request(new) < _request(old) and _request(new) <= capacity:
        yield field.forbidden("spec.resources.requests.storage", "field can not be less than status.capacity")
    yield from field.immutable("volumeMode", after["volumeMode"], before["volumeMode"])
    cleared = before.get(_ATTRIBUTES) != after.get(_ATTRIBUTES) and not after.get(_ATTRIBUTES)
    if cleared and "currentVolumeAttributesClassName" in old["status"]:
        to = "empty string" if _ATTRIBUTES in after else "nil"
        detail = f"update to {to} is forbidden when status.currentVolumeAttributesClassName is not nil"
        yield field.forbidden(f"spec.{_ATTRIBUTES}", detail)


def _validate_resource_key(path: str, name: str) -> Errors:
    yield from field.each_invalid(path, name, problems := names.qualified_name(name))
    if not problems and name != "storage" and ("/" not in name or "kubernetes.io/" in name):
        yield field.not_supported(path, name, ("storage",))


class ClaimStatusRules(StatusRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        super().prepare_update(new, old)
        for name in ("currentVolumeAttributesClassName", "modifyVolumeStatus"):
            disabled.drop(new["status"], name, "VolumeAttributesClass")

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        status = new["status"]
        for name, text in status.get("capacity", {}).items():
            yield from claim_spec.validate_amount(f"status.capacity[{name}]", text)
        for name, state in status.get("allocatedResourceStatuses", {}).items():
            yield from _validate_resource_key("status.allocatedResourceStatuses", name)
            if state not in _RESIZE_STATES:
                yield field.not_supported("status.allocatedResourceStatuses", name, _RESIZE_STATES)
        for name, text in status.get("allocatedResources", {}).items():
            misnamed = list(_validate_resource_key("status.allocatedResources", name))
            yield from misnamed or claim_spec.validate_amount(f"status.allocatedResources[{name}]", text)


class PersistentVolumeClaimStrategy(Strategy):
    returns_deleted = True
    subresources = {"status": ClaimStatusRules()}

    def default(self, obj: Object) -> None:
        claim_spec.default(obj["spec"])
        status = obj["status"]
        status.setdefault("phase", "Pending")
        for resources in (*obj["spec"]["resources"].values(), status.get("capacity"), status.get("allocatedResources")):
            defaults.round_up(resources)

    def prepare_create(self, obj: Object) -> None:
        obj["status"] = {"phase": "Pending"}
        disabled.drop(obj["spec"], _ATTRIBUTES, "VolumeAttributesClass")
        _align_sources(obj["spec"], {})

    def prepare_update(self, new: Object, old: Object) -> None:
        disabled.drop(new["spec"], _ATTRIBUTES, "VolumeAttributesClass")
        _align_sources(new["spec"], old["spec"])

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from claim_spec.validate("spec", obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from super().validate_update(new, old)
        yield from _validate_change(new, old)

    def create_warnings(self, obj: Object) -> Iterable[str]:
        if CLASS_ANNOTATION in meta.annotations(obj):
            yield CLASS_WARNING
        for side in ("requests", "limits"):
            text = obj["spec"]["resources"].get(side, {}).get("storage", "0")
            if quantity.parse(text).milli % 1000:
                problem = f"fractional byte value {quote(text)} is invalid, must be an integer"
                yield f"spec.resources.{side}[storage]: {problem}"

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        return self.create_warnings(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, status = obj["spec"], obj["status"]
        bound = "volumeName" in spec
        return [
            meta.name(obj),
            "Terminating" if meta.is_deleting(obj) else status["phase"],
            spec.get("volumeName", ""),
            status.get("capacity", {}).get("storage", "0") if bound else "",
            claim_spec.modes_cell(status) if bound else "",
            class_cell(obj),
            spec.get(_ATTRIBUTES, "<unset>"),
            age(obj, now),
            spec["volumeMode"],
        ]


STRATEGY = PersistentVolumeClaimStrategy()
