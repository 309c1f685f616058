import posixpath
from collections.abc import Iterable, Iterator
from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values, metadata
from fakecp.kinds.core import persistent_volume_claim as claims
from fakecp.kinds.core import volume_sources
from fakecp.kinds.pod_spec import claim_spec, defaults, disabled, node_selector
from fakecp.kinds.strategy import Strategy, age

_ATTRIBUTES = "volumeAttributesClassName"
_DEAD_SOURCES = {
    "cephfs": "deprecated in v1.28, non-functional in v1.31+",
    "photonPersistentDisk": "deprecated in v1.11, non-functional in v1.16+",
    "scaleIO": "deprecated in v1.16, non-functional in v1.22+",
    "storageos": "deprecated in v1.22, non-functional in v1.25+",
    "glusterfs": "deprecated in v1.25, non-functional in v1.26+",
    "rbd": "deprecated in v1.28, non-functional in v1.31+",
}
_SUCCESSORS = {
    **{f"failure-domain.beta.kubernetes.io/{name}": f"topology.kubernetes.io/{name}" for name in ("zone", "region")},
    **{f"beta.kubernetes.io/{name}": f"kubernetes.io/{name}" for name in ("os", "arch")},
    "beta.kubernetes.io/instance-type": "node.kubernetes.io/instance-type",
}
_INLINE = "in the context of inline volumes"


def label_warnings(path: str, key: str) -> Iterator[str]:
    if advice := node_selector.DEPRECATED_LABELS.get(key):
        yield f"{path}: {advice}"


def default_source(spec: Object) -> None:
    defaults.round_up(spec.get("capacity"))
    if "hostPath" in spec:
        spec["hostPath"].setdefault("type", "")
    if "azureDisk" in spec:
        spec["azureDisk"].setdefault("readOnly", False)


def validate_inline(path: str, spec: Object) -> Errors:
    """The spec that a VolumeAttachment carries for a pod's own volume."""
    for name in ("claimRef", "capacity"):
        if name in spec:
            yield field.forbidden(f"{path}.{name}", f"may not be specified {_INLINE}")
    if "csi" not in spec:
        yield field.required(f"{path}.csi", f"has to be specified {_INLINE}")
    yield from _validate_access(path, spec)
    if spec.get("persistentVolumeReclaimPolicy", "Retain") != "Retain":
        yield field.forbidden(f"{path}.persistentVolumeReclaimPolicy", f"may only be Retain {_INLINE}")
    if "nodeAffinity" in spec:
        yield field.forbidden(f"{path}.nodeAffinity", f"may not be specified {_INLINE}")
    yield from _validate_source(path, spec)
    if "storageClassName" in spec:
        yield field.forbidden(f"{path}.storageClassName", f"may not be specified {_INLINE}")
    if spec.get("volumeMode", "Filesystem") != "Filesystem":
        yield field.forbidden(f"{path}.volumeMode", f"may not specify volumeMode other than Filesystem {_INLINE}")


def _validate_source(path: str, spec: Object) -> Errors:
    errors = list(volume_sources.validate(path, spec))
    if list(_source(spec))[:1] == ["local"] and "nodeAffinity" not in spec:
        own = sum(error.path.startswith(f"{path}.local") for error in errors)
        errors.insert(own, field.required(f"{path}.nodeAffinity", "Local volume requires node affinity"))
    yield from errors


def _validate_access(path: str, spec: Object) -> Errors:
    yield from checks.present(path, spec, "accessModes")
    yield from claim_spec.validate_access_modes(f"{path}.accessModes", spec.get("accessModes", []))


def _validate_attributes(path: str, spec: Object) -> Errors:
    if _ATTRIBUTES not in spec:
        return
    if spec[_ATTRIBUTES]:
        yield from checks.syntax(path, spec, _ATTRIBUTES, names.dns_subdomain)
    else:
        yield field.required(f"{path}.{_ATTRIBUTES}", "an empty string is disallowed")
    if "csi" not in spec:
        yield field.required(f"{path}.csi", f"has to be specified when using {_ATTRIBUTES}")


def _validate_spec(spec: Object) -> Errors:
    yield from _validate_access("spec", spec)
    capacity = spec.get("capacity", {})
    yield from checks.present("spec", spec, "capacity")
    if list(capacity) != ["storage"]:
        yield field.not_supported("spec.capacity", go_values.in_order(spec.get("capacity")), ("storage",))
    for name, text in capacity.items():
        yield from claim_spec.validate_amount(f"spec.capacity[{name}]", text)
        yield from checks.positive_quantity(f"spec.capacity[{name}]", text)
    yield from checks.one_of("spec", spec, "persistentVolumeReclaimPolicy", ("Delete", "Recycle", "Retain"))
    if required := meta.dig(spec, "nodeAffinity", "required"):
        yield from node_selector.validate("spec.nodeAffinity.required", required)
    elif "nodeAffinity" in spec:
        yield field.required("spec.nodeAffinity.required", "must specify required node constraints")
    yield from _validate_source("spec", spec)
    recycled = spec["persistentVolumeReclaimPolicy"] == "Recycle"
    if recycled and posixpath.normpath(meta.dig(spec, "hostPath", "path") or ".") in ("/", "//"):
        detail = "may not be 'recycle' for a hostPath mount of '/'"
        yield field.forbidden("spec.persistentVolumeReclaimPolicy", detail)
    yield from checks.syntax("spec", spec, "storageClassName", names.dns_subdomain)
    yield from checks.one_of("spec", spec, "volumeMode", claim_spec.VOLUME_MODES)
    yield from _validate_attributes("spec", spec)


def _source(spec: Object) -> Object:
    return {name: spec[name] for name in volume_sources.CHECKS if name in spec}


def _shown(source: Object) -> Object:
    """The struct of sources, which a spec inlines after its capacity."""
    _capacity, *rest = go_values.internal("core.v1.PersistentVolumeSpec", source).items()
    return dict(rest[: len(volume_sources.CHECKS)])


def _same_affinity(new: Any, old: Any, name: str = "") -> bool:
    """A deprecated label may give way to its successor."""
    if isinstance(new, dict) and isinstance(old, dict):
        return new.keys() == old.keys() and all(_same_affinity(new[key], old[key], key) for key in old)
    if isinstance(new, list) and isinstance(old, list):
        return len(new) == len(old) and all(map(_same_affinity, new, old))
    return bool(new == old or (name == "key" and new == _SUCCESSORS.get(old, "")))


def _validate_change(new: Object, old: Object) -> Errors:
    after, before = _source(new), _source(old)
    if "csi" in after and "csi" in before and "controllerExpandSecretRef" not in before["csi"]:
        after["csi"] = {name: value for name, value in after["csi"].items() if name != "controllerExpandSecretRef"}
    if after != before:
        difference = go_values.shown_difference(_shown(before), _shown(after))
        detail = f"spec.persistentvolumesource is immutable after creation\n{difference}"
        yield field.forbidden("spec.persistentvolumesource", detail)
    yield from field.immutable("volumeMode", new["volumeMode"], old["volumeMode"])
    if "nodeAffinity" in old and not _same_affinity(new.get("nodeAffinity"), old["nodeAffinity"]):
        shown = go_values.internal("core.v1.VolumeNodeAffinity", new.get("nodeAffinity"))
        yield field.invalid("nodeAffinity", shown, f"{field.IMMUTABLE}, except for updating from beta label to GA")
    if _ATTRIBUTES in old and _ATTRIBUTES not in new:
        yield field.forbidden(f"spec.{_ATTRIBUTES}", "update from non-nil value to nil is forbidden")


class PersistentVolumeStrategy(Strategy):
    returns_deleted = True

    def default(self, obj: Object) -> None:
        obj["status"].setdefault("phase", "Pending")
        obj["spec"].setdefault("persistentVolumeReclaimPolicy", "Retain")
        obj["spec"].setdefault("volumeMode", "Filesystem")
        default_source(obj["spec"])

    def prepare_create(self, obj: Object) -> None:
        disabled.drop(obj["spec"], _ATTRIBUTES, "VolumeAttributesClass")

    def prepare_update(self, new: Object, old: Object) -> None:
        self.prepare_create(new)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from metadata.validate(new, self.name_rule)
        yield from _validate_spec(new["spec"])
        yield from _validate_change(new["spec"], old["spec"])

    def create_warnings(self, obj: Object) -> Iterable[str]:
        spec = obj["spec"]
        if claims.CLASS_ANNOTATION in meta.annotations(obj):
            yield claims.CLASS_WARNING
        if spec["persistentVolumeReclaimPolicy"] == "Recycle":
            advice = "Instead, the recommended approach is to use dynamic provisioning."
            yield f"spec.persistentVolumeReclaimPolicy: The Recycle reclaim policy is deprecated. {advice}"
        required = meta.dig(spec, "nodeAffinity", "required") or {}
        for at, term in checks.each("spec.nodeAffinity.required", required, "nodeSelectorTerms"):
            yield from node_selector.term_warnings(at, term)
        for name in spec.keys() & _DEAD_SOURCES:
            yield f"spec.{name.replace('storageos', 'storageOS')}: {_DEAD_SOURCES[name]}"

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        return self.create_warnings(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, claim = obj["spec"], obj["spec"].get("claimRef")
        return [
            meta.name(obj),
            spec["capacity"]["storage"],
            claim_spec.modes_cell(spec),
            spec["persistentVolumeReclaimPolicy"],
            "Terminating" if meta.is_deleting(obj) else obj["status"]["phase"],
            "" if claim is None else f"{claim.get('namespace', '')}/{claim.get('name', '')}",
            claims.class_cell(obj),
            spec.get(_ATTRIBUTES, "<unset>"),
            obj["status"].get("reason", ""),
            age(obj, now),
            spec["volumeMode"],
        ]


STRATEGY = PersistentVolumeStrategy()
