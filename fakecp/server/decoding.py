"""From the bytes of a request to a JSON value."""

from typing import Any

import orjson
from starlette.requests import ClientDisconnect
from starlette.types import Receive

from fakecp.api.errors import BadRequest, RequestEntityTooLarge, UnsupportedMediaType
from fakecp.api.protocols import PatchType
from fakecp.registry import patching
from fakecp.registry.request import Request
from fakecp.schema import builtin
from fakecp.server import protobuf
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
        media = YAML if request.patch_type is PatchType.APPLY else JSON
    elif request.verb.startswith("delete") and not body:
        return
    try:
        request.body = _parse(request, media or JSON, body)
    except ValueError as error:
        raise BadRequest(f"the request body cannot be read as {media or JSON}: {error}") from None


def _patch_type(request: Request, media: str) -> PatchType:
    supported = patching.supported_types(request.served)
    for patch_type in supported:
        if patch_type.value == media:
            return patch_type
    if request.served.definition:
        raise UnsupportedMediaType(UNKNOWN_FORMAT + ", ".join(patch_type.value for patch_type in supported))
    raise UnsupportedMediaType("415: Unsupported Media Type", {})


def _parse(request: Request, media: str, body: bytes) -> Any:
    served = request.served
    if media == JSON:
        return orjson.loads(body)
    if media == YAML:
        from fakecp.api import yaml_text

        return yaml_text.load(body)
    if media == PROTOBUF and request.verb.startswith("delete"):
        return protobuf.decode(builtin.struct(f"{builtin.META}.DeleteOptions"), body)
    if media == PROTOBUF and served.definition is None:
        entry = served.subresources[request.subresource] if request.subresource else served.entry
        return protobuf.decode(builtin.struct(entry["type"]), body)
    raise UnsupportedMediaType(
        UNKNOWN_FORMAT + ", ".join([JSON, YAML] if served.definition else [JSON, YAML, PROTOBUF])
    )
