"""From a parsed request body to a checked, pruned and defaulted object."""

import functools
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import orjson

from fakecp.api import meta
from fakecp.api.errors import BadRequest
from fakecp.api.field import quote
from fakecp.api.meta import Object, OwnerReference
from fakecp.registry.managed import ownership
from fakecp.registry.request import Request
from fakecp.registry.served import Served
from fakecp.schema import builtin, decode
from fakecp.schema.decode import DecodeError
from fakecp.schema.shape import BuiltinShape, Shape

MAX_COMPLAINTS = 100


class Kind(NamedTuple):
    """What a route takes as its body."""

    api_version: str
    name: str
    shape: Shape
    default: Callable[[Object], None] = lambda obj: None
    is_custom: bool = False
    """Such an object keeps the type that it states, for validation to judge."""

    def decode(self, value: Any) -> tuple[Object, list[str]]:
        """A pruned and defaulted copy, and the paths of its unknown fields. Raises DecodeError."""
        obj, unknown = self.shape.decode(value)
        for name, own in (("kind", self.name), ("apiVersion", self.api_version)):
            obj[name] = (self.is_custom and obj.get(name)) or own
        if meta.dig(value, "metadata", "managedFields") == []:
            obj["metadata"]["managedFields"] = ownership.RESET
        self.default(obj)
        return obj, unknown


@functools.lru_cache(maxsize=512)
def kind_of(served: Served) -> Kind:
    resource, is_custom = served.resource, served.definition is not None
    return Kind(resource.api_version, resource.kind, served.shape, served.strategy.default, is_custom)


def subresource_kind(request: Request) -> Kind:
    entry = request.served.subresources[request.subresource]
    api_version = f"{entry['group']}/{entry['version']}" if "group" in entry else request.resource.api_version
    return Kind(api_version, entry["kind"], BuiltinShape(request.served.body_type(request.subresource)))


def normalized(served: Served, value: Any) -> tuple[Object, list[str]]:
    return kind_of(served).decode(value)


def resource_body(request: Request) -> Object:
    return _typed_body(request, kind_of(request.served))


def subresource_body(request: Request) -> Object:
    """For a subresource with a kind of its own, such as Binding or Eviction."""
    return _typed_body(request, subresource_kind(request))


def _typed_body(request: Request, kind: Kind) -> Object:
    body = {} if request.body is None else request.body
    try:
        given_version, given_kind = decode.type_meta(body)
    except DecodeError as error:
        problem = f"couldn't get version/kind; json parse error: {error}"
        raise unrecognized(kind.name, problem, request.source.start or orjson.dumps(body)) from None
    if given_version.count("/") > 1:
        problem = f"unexpected GroupVersion string: {given_version}"
        raise unrecognized(kind.name, problem, request.source.start or orjson.dumps(body))
    given_version, given_kind = given_version or kind.api_version, given_kind or kind.name
    try:
        if (given_version, given_kind) != kind[:2] and not kind.is_custom:
            check_convertible(given_version, given_kind, kind, body)
        obj, unknown = kind.decode(body)
        if unknown or request.source.keys or request.source.repeats:
            report_unknown(request, unknown)
    except DecodeError as error:
        version = quote(given_version.rpartition("/")[2])
        raise BadRequest(f"{given_kind} in version {version} cannot be handled as a {kind.name}: {error}") from None
    if given_version != kind.api_version:
        raise wrong_version(given_version, kind.api_version)
    place_in_namespace(request, obj)
    return obj


def check_convertible(api_version: str, name: str, kind: Kind, value: Any) -> None:
    """Raises DecodeError, unless the type is the route's own in another version."""
    entries = builtin.table("resources").get(api_version, ())
    # Upstream still knows the types of the alpha and beta versions that it no longer serves.
    if not re.search("alpha|beta", api_version) and all(
        name.removesuffix("List") != each["kind"] or "group" in each for each in entries
    ):
        scheme = "pkg/api/legacyscheme/scheme.go:30"
        raise DecodeError(f'no kind {quote(name)} is registered for version {quote(api_version)} in scheme "{scheme}"')
    if name != kind.name:
        for stated in (each["type"] for each in entries if each["kind"] == name and "type" in each):
            decode.decode(builtin.struct(stated), value)  # Upstream reads it as what it says it is.
        given = f"{api_version.rpartition('/')[2]}.{name}"
        raise DecodeError(f"converting ({given}) to ({internal_type(kind.api_version, kind.name)}): unknown conversion")


def internal_type(api_version: str, kind: str) -> str:
    """As Go names the type that upstream works with."""
    return f"{api_version.rpartition('/')[0].partition('.')[0] or 'core'}.{kind}"


def wrong_version(given: str, expected: str) -> BadRequest:
    return BadRequest(f"the API version in the data ({given}) does not match the expected API version ({expected})")


def unrecognized(kind: str, problem: str, body: bytes) -> BadRequest:
    start = body[:30].decode(errors="replace") if body.startswith(b"{") else body[:30].hex() or "<empty>"
    summary = start + (" ..." if len(body) > 30 else "")
    return BadRequest(f"the object provided is unrecognized (must be of type {kind}): {problem} ({summary})")


def report_unknown(request: Request, unknown: list[str]) -> None:
    """Complain of unknown and repeated fields: in the order of the body, where one pass finds both."""
    if not request.source.keys or request.served.definition:
        complain(request, [*duplicates(request), *(f"unknown field {quote(path)}" for path in unknown)])
        return
    strays, below_strays = set(unknown), tuple(path + mark for path in unknown for mark in ".[")
    complain(
        request,
        [
            f"{'unknown' if path in strays else 'duplicate'} field {quote(path)}"
            for path, repeated in request.source.keys
            if path in strays or (repeated and not path.startswith(below_strays))
        ],
    )


def duplicates(request: Request) -> list[str]:
    return [f"duplicate field {quote(path)}" for path, repeated in request.source.keys if repeated]


def complain(request: Request, about_fields: Iterable[str]) -> None:
    """Warn, or raise DecodeError, as `fieldValidation` asks."""
    complaints, repeats = list(dict.fromkeys(about_fields))[:MAX_COMPLAINTS], request.source.repeats
    directive = request.query.get("fieldValidation")
    if directive == "Strict" and (complaints or repeats):
        raise DecodeError(f"strict decoding error: {', '.join([*yaml_errors(request), *complaints])}")
    if directive != "Ignore":
        request.warnings += [*repeats, *complaints]


def yaml_errors(request: Request) -> list[str]:
    return ["\n  ".join(["yaml: unmarshal errors:", *request.source.repeats])] if request.source.repeats else []


def place_in_namespace(request: Request, obj: Object) -> None:
    metadata = obj["metadata"]
    if not request.resource.namespaced:
        metadata.pop("namespace", None)
    elif metadata.setdefault("namespace", request.namespace) != request.namespace:
        raise BadRequest("the namespace of the provided object does not match the namespace sent on the request")


def check_name(request: Request, obj: Object) -> None:
    if not (name := meta.name(obj)):
        problem = "was undeterminable: name must be provided"
        raise BadRequest(f"the name of the object ({request.name} based on URL) {problem}")
    if name != request.name:
        raise BadRequest(f"the name of the object ({name}) does not match the name on the URL ({request.name})")


def drop_repeated_owners(request: Request, obj: Object, when: str = "") -> None:
    owners = meta.owners(obj)
    if len(owners) < 2:
        return
    distinct: dict[bytes, OwnerReference] = {}
    keyed = ((orjson.dumps(owner, option=orjson.OPT_SORT_KEYS), owner) for owner in owners)
    if repeats := [owner["uid"] for key, owner in keyed if distinct.setdefault(key, owner) is not owner]:
        obj["metadata"]["ownerReferences"] = list(distinct.values())
        request.warnings.append(
            f".metadata.ownerReferences contains duplicate entries{when}; API server dedups owner references in 1.20+, "
            "and may reject such requests as early as 1.24; please fix your requests; "
            f"duplicate UID(s) observed: {', '.join(repeats)}"
        )
