"""Apply the patch of a request to an object."""

from typing import Any

import orjson

from fakecp.api import field
from fakecp.api.errors import BadRequest, Invalid
from fakecp.api.meta import Object
from fakecp.api.protocols import PatchType
from fakecp.registry import bodies
from fakecp.registry.request import Request
from fakecp.registry.served import Served
from fakecp.schema import patches, strategic
from fakecp.schema.decode import DecodeError


def supported_types(served: Served) -> list[PatchType]:
    return [PatchType.JSON, PatchType.MERGE] + ([] if served.definition else [PatchType.STRATEGIC])


def patched(request: Request, old: Object) -> Object:
    result = _apply(request, old)
    try:
        new, unknown = bodies.normalized(request.served, result)
        bodies.report_unknown(request, unknown)
    except DecodeError as error:
        raise Invalid.of("", "", "", [field.invalid("patch", orjson.dumps(result).decode(), str(error))]) from None
    bodies.place_in_namespace(request, new)
    bodies.check_name(request, new)
    new["metadata"].setdefault("resourceVersion", old["metadata"]["resourceVersion"])
    return new


def _apply(request: Request, old: Object) -> Any:
    if request.patch_type is PatchType.JSON:
        return patches.json_patch(old, request.body)
    if not isinstance(request.body, dict):
        raise BadRequest("error decoding patch: it is not a JSON object")
    if request.patch_type is PatchType.STRATEGIC:
        return strategic.merge(request.served.shape.node, old, request.body)
    return patches.merge(old, request.body)
