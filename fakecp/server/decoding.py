"""From the bytes of a request to a JSON value."""

from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import Receive

from fakecp.api.errors import RequestEntityTooLarge, StatusError, UnsupportedMediaType
from fakecp.registry import bodies, options, patching
from fakecp.registry.request import Request, Source
from fakecp.schema import builtin
from fakecp.sdk.protocols import PatchType
from fakecp.server import documents, protobuf
from fakecp.server.negotiation import JSON, PROTOBUF, YAML

MAX_BODY_BYTES = 3 * 1024 * 1024
UNKNOWN_FORMAT = "the body of the request was in an unknown format - accepted media types include: "


async def read_body(receive: Receive) -> bytes:
    body = bytearray()
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        body += message.get("body", b"")
        if len(body) > MAX_BODY_BYTES:
            raise RequestEntityTooLarge(f"Request entity too large: limit is {MAX_BODY_BYTES}")
        if not message.get("more_body"):
            return bytes(body)


def attach_body(request: Request, content_type: str, body: bytes) -> None:
    media = content_type.partition(";")[0].strip().lower()
    if request.verb == "patch":
        request.patch_type = _patch_type(request, media)
        read = documents.read_applied if request.patch_type is PatchType.APPLY else documents.read_json
        try:
            request.body, request.source = read(body)
        except ValueError as error:
            request.source = Source(error=str(error))
    elif body or not request.verb.startswith("delete"):
        try:
            request.body, request.source = _parse(request, media or JSON, body)
        except ValueError as error:
            raise _unreadable(request, media or JSON, str(error), body) from None
        if request.served.definition and request.verb in ("create", "update") and request.subresource != "scale":
            _require_type(request, body)


def _require_type(request: Request, body: bytes) -> None:
    """Only a built-in kind can be told from its route."""
    if isinstance(request.body, dict) and request.body.get("kind") in (None, ""):
        problem = f"Object 'Kind' is missing in '{body.decode(errors='replace')}'"
        raise bodies.unrecognized(request.resource.kind, problem, body)
    if isinstance(request.body, dict) and request.body.get("apiVersion") in (None, ""):
        raise bodies.wrong_version("", request.resource.api_version)


def _unreadable(request: Request, media: str, problem: str, body: bytes) -> StatusError:
    if media == JSON:
        problem = f"couldn't get version/kind; json parse error: {problem}"
    if request.verb.startswith("delete"):
        return StatusError(problem)
    options.check_write(request)
    served = request.served
    kind = served.subresources[request.subresource]["kind"] if request.subresource else served.resource.kind
    return bodies.unrecognized(kind, problem, body)


def _patch_type(request: Request, media: str) -> PatchType:
    supported = patching.supported_types(request.served)
    for patch_type in supported:
        if patch_type.value == media:
            return patch_type
    if request.served.definition:
        raise UnsupportedMediaType(UNKNOWN_FORMAT + ", ".join(patch_type.value for patch_type in supported))
    raise UnsupportedMediaType("415: Unsupported Media Type", {})


def _parse(request: Request, media: str, body: bytes) -> tuple[Any, Source]:
    served, is_delete = request.served, request.verb.startswith("delete")
    is_typed = is_delete or served.definition is None or request.subresource == "scale"
    if media == JSON:
        return documents.read_json(body, merges_repeats=is_typed)
    if media == YAML:
        return documents.read_yaml(body)
    if media == PROTOBUF and is_typed:
        name = f"{builtin.META}.DeleteOptions" if is_delete else served.body_type(request.subresource)
        return protobuf.decode(builtin.struct(name), body), Source(len(body))
    raise UnsupportedMediaType(UNKNOWN_FORMAT + ", ".join([JSON, YAML, PROTOBUF] if is_typed else [JSON, YAML]))
