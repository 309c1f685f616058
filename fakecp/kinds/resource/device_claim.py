"""The devices that a ResourceClaim or a template asks for."""

from collections.abc import Iterator

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks

MAX_ITEMS = 32


def _alternatives(spec: Object) -> Iterator[Object]:
    for request in spec["devices"]["requests"] or ():
        yield from filter(None, (request.get("exactly"), *request.get("firstAvailable", ())))


def default(spec: Object) -> None:
    for wanted in _alternatives(spec):
        if wanted.setdefault("allocationMode", "ExactCount") == "ExactCount":
            wanted.setdefault("count", 1)


def drop_disabled(spec: Object) -> None:
    for wanted in _alternatives(spec):
        meta.carry_over({}, wanted, "tolerations", "capacity")
    for constraint in spec["devices"].get("constraints", ()):
        constraint.pop("distinctAttribute", None)


def bounded(path: str, parent: Object, name: str, limit: int = MAX_ITEMS) -> Errors:
    if len(parent.get(name) or ()) > limit:
        yield field.too_many(f"{path}.{name}", len(parent[name]), limit)


def validate_selectors(path: str, parent: Object) -> Errors:
    for at, selector in checks.each(path, parent, "selectors"):
        yield from checks.present(at, selector, "cel")
        if "cel" in selector:
            yield from checks.present(f"{at}.cel", selector["cel"], "expression")
    yield from bounded(path, parent, "selectors")


def validate_configuration(path: str, configuration: Object) -> Errors:
    yield from checks.present(path, configuration, "opaque")
    if opaque := configuration.get("opaque"):
        yield from checks.driver_name(f"{path}.opaque.driver", opaque["driver"])
        if opaque["parameters"] is None:
            yield field.required(f"{path}.opaque.parameters")
        elif not isinstance(opaque["parameters"], dict):
            yield field.invalid(
                f"{path}.opaque.parameters", "<value omitted>", "parameters must be a valid JSON object"
            )


def _validate_wanted(path: str, wanted: Object) -> Errors:
    yield from checks.required_syntax(path, wanted, "deviceClassName", names.dns_subdomain)
    yield from validate_selectors(path, wanted)
    mode, count = wanted["allocationMode"], wanted.get("count", 0)
    yield from checks.one_of(path, wanted, "allocationMode", ("All", "ExactCount"))
    if mode == "All" and count:
        yield field.invalid(f"{path}.count", count, "must not be specified when allocationMode is 'All'")
    elif mode == "ExactCount" and count <= 0:
        yield field.invalid(f"{path}.count", count, "must be greater than zero")


def _validate_request(path: str, request: Object) -> Errors:
    yield from checks.syntax(path, request, "name", names.dns_label)
    if "exactly" in request and "firstAvailable" in request:
        yield field.invalid(
            path, None, "exactly one of `exactly` or `firstAvailable` is required, but multiple fields are set"
        )
    elif "exactly" in request:
        yield from _validate_wanted(f"{path}.exactly", request["exactly"])
    elif "firstAvailable" in request:
        for at, option in checks.each(path, request, "firstAvailable"):
            yield from checks.syntax(at, option, "name", names.dns_label)
            yield from _validate_wanted(at, option)
        yield from bounded(path, request, "firstAvailable", 8)
        yield from _unique_names(path, request, "firstAvailable")
    else:
        yield field.required(path, "exactly one of `exactly` or `firstAvailable` is required")


def _unique_names(path: str, parent: Object, name: str) -> Errors:
    seen: set[str] = set()
    for at, item in checks.each(path, parent, name):
        yield from checks.repeated(f"{at}.name", item["name"], seen)


def _validate_references(path: str, holder: Object, known: set[str]) -> Errors:
    forms = "must be the name of a request in the claim or the name of a request and a subrequest separated by '/'"
    for at, name in checks.each(path, holder, "requests"):
        if name.count("/") < 2:
            for part in name.split("/"):
                yield from field.each_invalid(at, part, names.dns_label(part))
        if name not in known:
            yield field.invalid(at, name, forms)
    seen: set[str] = set()
    for at, name in checks.each(path, holder, "requests"):
        yield from checks.repeated(at, name, seen)


def validate(path: str, spec: Object) -> Errors:
    path, devices = f"{path}.devices", spec["devices"]
    known = set()
    for at, request in checks.each(path, devices, "requests"):
        yield from _validate_request(at, request)
        known |= {
            request["name"],
            *(f"{request['name']}/{option['name']}" for option in request.get("firstAvailable", ())),
        }
    yield from bounded(path, devices, "requests")
    yield from _unique_names(path, devices, "requests")
    for at, constraint in checks.each(path, devices, "constraints"):
        yield from _validate_references(at, constraint, known)
        if "matchAttribute" not in constraint:
            yield field.required(f"{at}.matchAttribute")
        elif "/" not in constraint["matchAttribute"]:
            yield field.invalid(f"{at}.matchAttribute", constraint["matchAttribute"], "must include a domain")
    yield from bounded(path, devices, "constraints")
    for at, configuration in checks.each(path, devices, "config"):
        yield from _validate_references(at, configuration, known)
        yield from validate_configuration(at, configuration)
    yield from bounded(path, devices, "config")
