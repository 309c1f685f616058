from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values, metadata
from fakecp.kinds.core import persistent_volume
from fakecp.kinds.status_only import StatusOnlyRules
from fakecp.kinds.strategy import Strategy, age

_ERRORS = ("attachError", "detachError")
_MAX_BYTES = 256 * 1024


def _validate_spec(spec: Object) -> Errors:
    source, exactly_one = spec["source"], "must specify exactly one of inlineVolumeSpec and persistentVolumeName"
    if not spec["attacher"]:
        yield field.required("spec.attacher")
    if not source:
        yield field.required("spec.source", exactly_one)
    elif len(source) > 1:
        yield field.forbidden("spec.source", exactly_one)
    elif source.get("persistentVolumeName") == "":
        yield field.required("spec.source.persistentVolumeName", "must specify non empty persistentVolumeName")
    elif "inlineVolumeSpec" in source:
        yield from persistent_volume.validate_inline("spec.source.inlineVolumeSpec", source["inlineVolumeSpec"])
    yield from checks.syntax("spec", spec, "nodeName", names.dns_subdomain)


class AttachmentStatusRules(StatusOnlyRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        super().prepare_update(new, old)
        for name in _ERRORS:
            new["status"].get(name, {}).pop("errorCode", None)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate(new, names.dns_subdomain)
        status = new["status"]
        if (
            sum(len(text.encode()) for pair in status.get("attachmentMetadata", {}).items() for text in pair)
            > _MAX_BYTES
        ):
            yield field.too_long("status.attachmentMetadata", _MAX_BYTES)
        for name in _ERRORS * 2:
            # Upstream checks this twice, and the limit that it names is not the one that it checks.
            if len(status.get(name, {}).get("message", "").encode()) > 1024:
                yield field.too_long(f"status.{name}.message", _MAX_BYTES)


class VolumeAttachmentStrategy(Strategy):
    returns_deleted = True
    unconditional_update = False
    subresources = {"status": AttachmentStatusRules()}

    def default(self, obj: Object) -> None:
        if (inline := obj["spec"]["source"].get("inlineVolumeSpec")) is not None:
            persistent_volume.default_source(inline)

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from super().validate(obj)
        yield from _validate_spec(spec)
        yield from checks.driver_name("spec.attacher", spec["attacher"])
        if (name := spec["source"].get("persistentVolumeName")) is not None:
            yield from field.each_invalid("spec.source.persistentVolumeName", name, names.dns_subdomain(name))

    def validate_update(self, new: Object, old: Object) -> Errors:
        for _ in range(2):
            yield from metadata.validate(new, self.name_rule)
            yield from _validate_spec(new["spec"])
        yield from field.immutable(
            "spec", *(go_values.internal("storage.v1.VolumeAttachmentSpec", o["spec"]) for o in (new, old))
        )

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        volume = spec["source"].get("persistentVolumeName", "")
        return [meta.name(obj), spec["attacher"], volume, spec["nodeName"], obj["status"]["attached"], age(obj, now)]


STRATEGY = VolumeAttachmentStrategy()
