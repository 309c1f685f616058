"""Validation of a container's environment, and of the references to a pod's own fields that volumes use too."""

import re

from fakecp.api import field, names, quantity
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks

VOLUME_FIELDS = ("metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid")
_VARIABLE_FIELDS = (
    *("metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.serviceAccountName"),
    *("status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs"),
)
_KNOWN_FIELDS = {*VOLUME_FIELDS, *_VARIABLE_FIELDS, "spec.restartPolicy", "spec.schedulerName", "status.phase"}
_RESOURCES = [f"{side}.{name}" for side in ("limits", "requests") for name in ("cpu", "ephemeral-storage", "memory")]
_BYTE_DIVISORS = ("1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei")
_SEVERAL = "may not have more than one field specified at a time"


def variable_name(value: str) -> list[str]:
    if re.fullmatch("[ -<>-~]+", value):
        return []
    return ["a valid environment variable name must consist only of printable ASCII characters other than '='"]


def validate_variables(path: str, variables: list[Object]) -> Errors:
    for at, variable in checks.indexed(path, variables):
        yield from checks.required_syntax(at, variable, "name", variable_name)
        if "valueFrom" in variable:
            yield from _validate_value_source(f"{at}.valueFrom", variable["valueFrom"], "value" in variable)


def _validate_value_source(path: str, source: Object, has_value: bool) -> Errors:
    if "fieldRef" in source:
        yield from validate_field_reference(f"{path}.fieldRef", source["fieldRef"], _VARIABLE_FIELDS)
    if "resourceFieldRef" in source:
        yield from validate_resource_reference(f"{path}.resourceFieldRef", source["resourceFieldRef"])
    for kind in ("configMapKeyRef", "secretKeyRef"):
        if kind in source:
            yield from checks.syntax(f"{path}.{kind}", {"name": ""} | source[kind], "name", names.dns_subdomain)
            yield from checks.required_syntax(f"{path}.{kind}", source[kind], "key", names.config_key)
    if not source:
        kinds = "`fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`"
        yield field.invalid(path, "", f"must specify one of: {kinds}")
    elif has_value:
        yield field.invalid(path, "", "may not be specified when `value` is not empty")
    elif len(source) > 1:
        yield field.invalid(path, "", _SEVERAL)


def validate_sources(path: str, sources: list[Object]) -> Errors:
    for at, source in checks.indexed(path, sources):
        yield from checks.syntax(at, source, "prefix", variable_name)
        kinds = [kind for kind in ("configMapRef", "secretRef") if kind in source]
        for kind in kinds:
            yield from checks.required_syntax(
                f"{at}.{kind}", source[kind], "name", checks.as_prefix(names.dns_subdomain)
            )
        if len(kinds) != 1:
            yield field.invalid(path, "", _SEVERAL if kinds else "must specify one of: `configMapRef` or `secretRef`")


def validate_field_reference(path: str, reference: Object, supported: tuple[str, ...]) -> Errors:
    at, given = f"{path}.fieldPath", reference["fieldPath"]
    subscripted = re.fullmatch(r"(.+?)\['(.*)'\]", given, re.DOTALL)
    name = "spec.nodeName" if given == "spec.host" else given
    problem = None
    if not given:
        yield field.required(at)
    elif reference["apiVersion"] != "v1":
        problem = f"unsupported pod version: {reference['apiVersion']}"
    elif subscripted and subscripted[1] in ("metadata.annotations", "metadata.labels"):
        key = subscripted[2] if subscripted[1] == "metadata.labels" else subscripted[2].lower()
        yield from field.each_invalid(path, key, names.qualified_name(key))
    elif subscripted:
        problem = f"field label does not support subscript: {given}"
    elif name not in _KNOWN_FIELDS:
        problem = f"field label not supported: {given}"
    elif name not in supported:
        yield field.not_supported(at, name, supported)
    if problem:
        yield field.invalid(at, given, f"error converting fieldPath: {problem}")


def validate_resource_reference(path: str, reference: Object, *, in_volume: bool = False) -> Errors:
    resource = reference["resource"]
    huge = resource.startswith(("requests.hugepages-", "limits.hugepages-"))
    if in_volume and "containerName" not in reference:
        yield field.required(f"{path}.containerName")
    elif not huge:
        yield from checks.required_one_of(path, reference, "resource", _RESOURCES)
    if not (huge or resource in _RESOURCES) or not quantity.parse(reference["divisor"]).nanos:
        return
    name = "hugepages" if huge else resource.partition(".")[2].replace("ephemeral-", "local ephemeral ")
    divisors, listed = (("1m", "1"), "1m and 1") if name == "cpu" else (_BYTE_DIVISORS, ", ".join(_BYTE_DIVISORS))
    if reference["divisor"] not in divisors:
        detail = f"only divisor's values {listed} are supported with the {name} resource"
        yield field.invalid(f"{path}.divisor", resource, detail)
