"""The devices that a ResourceClaim or a template asks for."""

from collections.abc import Iterator

from fakecp.api import field, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks
from fakecp.kinds.resource import devices

_ATTRIBUTES = {"matchAttribute", "distinctAttribute"}


def _alternatives(spec: Object) -> Iterator[Object]:
    for request in spec["devices"]["requests"] or ():
        yield from filter(None, (request.get("exactly"), *request.get("firstAvailable", ())))


def default(spec: Object) -> None:
    for wanted in _alternatives(spec):
        if wanted.setdefault("allocationMode", "ExactCount") == "ExactCount":
            wanted.setdefault("count", 1)


def drop_disabled(spec: Object) -> None:
    for wanted in _alternatives(spec):
        wanted.pop("capacity", None)


def _validate_toleration(path: str, toleration: Object) -> Errors:
    yield from checks.syntax(path, toleration, "key", names.qualified_name)
    yield from checks.one_of(path, toleration, "operator", ("Equal", "Exists"))
    if toleration["operator"] == "Equal":
        yield from checks.syntax(path, toleration, "value", names.label_value)
    elif toleration["operator"] == "Exists" and "value" in toleration:
        yield field.invalid(f"{path}.value", toleration["value"], "must be empty for operator `Exists`")
    yield from checks.one_of(path, toleration, "effect", ("NoExecute", "NoSchedule"))


def _validate_wanted(path: str, wanted: Object) -> Errors:
    yield from checks.required_syntax(path, wanted, "deviceClassName", names.dns_subdomain)
    yield from devices.items(path, wanted, "selectors", devices.selector)
    mode, count = wanted["allocationMode"], wanted.get("count", 0)
    yield from checks.one_of(path, wanted, "allocationMode", ("All", "ExactCount"))
    if mode == "All" and count:
        yield field.invalid(f"{path}.count", count, "must not be specified when allocationMode is 'All'")
    elif mode == "ExactCount" and count <= 0:
        yield field.invalid(f"{path}.count", count, "must be greater than zero")
    yield from devices.items(path, wanted, "tolerations", _validate_toleration, None)


def _validate_option(path: str, option: Object) -> Errors:
    yield from checks.syntax(path, option, "name", names.dns_label)
    yield from _validate_wanted(path, option)


def _validate_request(path: str, request: Object) -> Errors:
    yield from checks.syntax(path, request, "name", names.dns_label)
    yield from devices.items(path, request, "firstAvailable", _validate_option, 8)
    yield from devices.unique(path, request, "firstAvailable", "name")
    if "exactly" in request:
        yield from _validate_wanted(f"{path}.exactly", request["exactly"])
    if "exactly" in request and "firstAvailable" in request:
        yield field.invalid(
            path, None, "exactly one of `exactly` or `firstAvailable` is required, but multiple fields are set"
        )
    elif "exactly" not in request and "firstAvailable" not in request:
        yield field.required(path, "exactly one of `exactly` or `firstAvailable` is required")


class Requests:
    """Checks what refers to the requests of a claim."""

    def __init__(self, spec: Object) -> None:
        options = {request["name"]: request.get("firstAvailable", ()) for request in spec["devices"]["requests"] or ()}
        self._known = {(name, option["name"]) for name in options for option in options[name]} | set(zip(options))

    def validate_name(self, path: str, name: str) -> Errors:
        parts = tuple(name.split("/"))
        for part in parts if len(parts) <= 2 else ():
            yield from field.each_invalid(path, part, names.dns_label(part))
        if parts not in self._known:
            forms = "the name of a request in the claim or the name of a request and a subrequest separated by '/'"
            yield field.invalid(path, name, f"must be {forms}")

    def _validate_names(self, path: str, holder: Object) -> Errors:
        yield from devices.items(path, holder, "requests", self.validate_name)
        yield from devices.unique(path, holder, "requests")

    def validate_constraint(self, path: str, constraint: Object) -> Errors:
        yield from self._validate_names(path, constraint)
        # Upstream keeps `distinctAttribute` although its feature is off.
        key = "distinctAttribute" if constraint.keys() & _ATTRIBUTES == {"distinctAttribute"} else "matchAttribute"
        at, name = f"{path}.{key}", constraint.get(key)
        yield from [field.required(at)] if name is None else devices.attribute_name(at, name)
        if name and "/" not in name:
            yield field.invalid(at, name, "must include a domain")

    def validate_configuration(self, path: str, entry: Object) -> Errors:
        yield from self._validate_names(path, entry)
        yield from devices.configuration(path, entry)


def validate(path: str, spec: Object) -> Errors:
    path, wanted, requests = f"{path}.devices", spec["devices"], Requests(spec)
    yield from devices.items(path, wanted, "requests", _validate_request)
    yield from devices.unique(path, wanted, "requests", "name")
    yield from devices.items(path, wanted, "constraints", requests.validate_constraint)
    yield from devices.items(path, wanted, "config", requests.validate_configuration)
