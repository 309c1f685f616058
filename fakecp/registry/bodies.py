"""From a parsed request body to a checked, pruned and defaulted object."""

from typing import Any

from fakecp.api import field
from fakecp.api.errors import BadRequest
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.registry.request import Request
from fakecp.registry.served import Served
from fakecp.schema.decode import DecodeError
from fakecp.schema.shape import BuiltinShape, Shape


def normalized(served: Served, value: Any) -> tuple[Object, list[str]]:
    """A pruned and defaulted copy, and the paths of its unknown fields. Raises DecodeError."""
    obj, unknown = served.shape.decode(value)
    obj["kind"], obj["apiVersion"] = served.resource.kind, served.resource.api_version
    served.strategy.default(obj)
    return obj, unknown


def resource_body(request: Request) -> Object:
    obj = _typed_body(request, request.served.shape, request.resource.api_version, request.resource.kind)
    request.served.strategy.default(obj)
    return obj


def subresource_body(request: Request) -> Object:
    """For a subresource with a kind of its own, such as Binding or Eviction."""
    entry = request.served.subresources[request.subresource]
    api_version = f"{entry['group']}/{entry['version']}" if "group" in entry else request.resource.api_version
    return _typed_body(request, BuiltinShape(entry["type"]), api_version, entry["kind"])


def _typed_body(request: Request, shape: Shape, api_version: str, kind: str) -> Object:
    body = {} if request.body is None else request.body
    if not isinstance(body, dict):
        raise BadRequest(f"the object provided is unrecognized (must be of type {kind}): it is not a JSON object")
    given_version, given_kind = body.get("apiVersion") or api_version, body.get("kind") or kind
    if given_version != api_version:
        expected = f"does not match the expected API version ({api_version})"
        raise BadRequest(f"the API version in the data ({given_version}) {expected}")
    try:
        if given_kind != kind:
            raise DecodeError(f"converting ({given_kind}) to ({kind}): unknown conversion")
        obj, unknown = shape.decode(body)
        report_unknown(request, unknown)
    except DecodeError as error:
        version = quote(api_version.rpartition("/")[2])
        raise BadRequest(f"{given_kind} in version {version} cannot be handled as a {kind}: {error}") from None
    obj["kind"], obj["apiVersion"] = kind, api_version
    place_in_namespace(request, obj)
    return obj


def report_unknown(request: Request, paths: list[str]) -> None:
    """Warn, or raise DecodeError, as `fieldValidation` asks."""
    directive = request.query.get("fieldValidation")
    complaints = [f"unknown field {field.quote(path)}" for path in paths]
    if complaints and directive == "Strict":
        raise DecodeError(f"strict decoding error: {', '.join(complaints)}")
    if directive != "Ignore":
        request.warnings += complaints


def place_in_namespace(request: Request, obj: Object) -> None:
    metadata = obj["metadata"]
    if not request.resource.namespaced:
        metadata.pop("namespace", None)
    elif metadata.setdefault("namespace", request.namespace) != request.namespace:
        raise BadRequest("the namespace of the provided object does not match the namespace sent on the request")


def check_name(request: Request, obj: Object) -> None:
    if (name := obj["metadata"].get("name", "")) != request.name:
        raise BadRequest(f"the name of the object ({name}) does not match the name on the URL ({request.name})")
