"""The spec of a PersistentVolumeClaim, which pods and StatefulSets embed too."""

from fakecp.api import field, names, quantity
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata

ACCESS_MODES = {"ReadWriteOnce": "RWO", "ReadOnlyMany": "ROX", "ReadWriteMany": "RWX", "ReadWriteOncePod": "RWOP"}
VOLUME_MODES = ("Block", "Filesystem")
_REFERENCE = ("apiGroup", "kind", "name")


def default(spec: Object) -> None:
    spec.setdefault("volumeMode", "Filesystem")


def validate(path: str, spec: Object) -> Errors:
    if "accessModes" not in spec:
        yield field.required(f"{path}.accessModes", "at least 1 access mode is required")
    yield from metadata.validate_selector(f"{path}.selector", spec.get("selector"))
    yield from validate_access_modes(f"{path}.accessModes", spec.get("accessModes", []))
    if (size := spec["resources"].get("requests", {}).get("storage")) is None:
        yield field.required(f"{path}.resources[storage]")
    else:
        yield from checks.positive_quantity(f"{path}.resources[storage]", size)
    if spec.get("storageClassName"):
        yield from checks.syntax(path, spec, "storageClassName", names.dns_subdomain)
    yield from checks.one_of(path, spec, "volumeMode", VOLUME_MODES)
    source, reference = spec.get("dataSource"), spec.get("dataSourceRef")
    yield from _validate_source(f"{path}.dataSource", source)
    yield from _validate_source(f"{path}.dataSourceRef", reference)
    if source and reference and reference.get("namespace"):
        yield field.invalid(path, {}, "may not be specified when dataSourceRef.namespace is specified")
    elif source and reference and any(source[name] != reference[name] for name in _REFERENCE):
        yield field.invalid(path, {}, "must match dataSourceRef")
    if spec.get("volumeAttributesClassName"):
        yield from checks.syntax(path, spec, "volumeAttributesClassName", names.dns_subdomain)


def validate_access_modes(path: str, modes: list[str]) -> Errors:
    for mode in modes:
        if mode not in ACCESS_MODES:
            yield field.not_supported(path, mode, sorted(ACCESS_MODES))
    if "ReadWriteOncePod" in modes and len(ACCESS_MODES.keys() & modes) > 1:
        yield field.forbidden(path, "may not use ReadWriteOncePod with other access modes")


def validate_amount(path: str, text: str) -> Errors:
    if (amount := quantity.parse(text)).nanos < 0:
        yield field.invalid(path, amount.value, "must be a valid resource quantity")


def _validate_source(path: str, source: Object | None) -> Errors:
    if source is None:
        return
    yield from checks.present(path, source, "name", "kind")
    if source["apiGroup"]:
        yield from checks.syntax(path, source, "apiGroup", names.dns_subdomain)
    elif source["kind"] != "PersistentVolumeClaim":
        yield field.invalid(
            path, source["kind"], "must be 'PersistentVolumeClaim' when referencing the default apiGroup"
        )
    if source.get("namespace"):
        yield from checks.syntax(path, source, "namespace", names.dns_label)


def modes_cell(holder: Object) -> str:
    return ",".join(short for mode, short in ACCESS_MODES.items() if mode in holder.get("accessModes", ()))
