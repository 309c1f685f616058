"""Validation of a PodSpec."""

from fakecp.api import field, names, quantity
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import metadata

RESTART_POLICIES = ("Always", "OnFailure", "Never")


def validate_template(path: str, template: Object) -> Errors:
    yield from metadata.validate_labels(f"{path}.labels", template["metadata"].get("labels"))
    yield from metadata.validate_annotations(f"{path}.annotations", template["metadata"].get("annotations"))
    yield from validate_spec(f"{path}.spec", template["spec"])


def validate_spec(path: str, spec: Object) -> Errors:
    if not spec["containers"]:
        yield field.required(f"{path}.containers")
    seen: set[str] = set()
    for group in ("containers", "initContainers"):
        for index, container in enumerate(spec.get(group) or ()):
            yield from _validate_container(f"{path}.{group}[{index}]", container)
            if container["name"] in seen:
                yield field.duplicate(f"{path}.{group}[{index}].name", container["name"])
            seen.add(container["name"])
    if spec["restartPolicy"] not in RESTART_POLICIES:
        yield field.not_supported(f"{path}.restartPolicy", spec["restartPolicy"], RESTART_POLICIES)
    yield from metadata.validate_labels(f"{path}.nodeSelector", spec.get("nodeSelector"))


def _validate_container(path: str, container: Object) -> Errors:
    if container["name"]:
        yield from field.each_invalid(f"{path}.name", container["name"], names.dns_label(container["name"]))
    else:
        yield field.required(f"{path}.name")
    if "image" not in container:
        yield field.required(f"{path}.image")
    limits = container["resources"].get("limits", {})
    for name, text in container["resources"].get("requests", {}).items():
        if quantity.parse(text).nanos < 0:
            yield field.invalid(f"{path}.resources.requests[{name}]", text, "must be greater than or equal to 0")
        if name in limits and quantity.parse(text).nanos > quantity.parse(limits[name]).nanos:
            detail = f"must be less than or equal to {name} limit of {limits[name]}"
            yield field.invalid(f"{path}.resources.requests", text, detail)
