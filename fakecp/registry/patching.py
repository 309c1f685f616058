"""Apply the patch of a request to an object."""

from typing import Any

import orjson

from fakecp.api import field
from fakecp.api.errors import BadRequest, Invalid, StatusError
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.gocompat import go_values
from fakecp.registry import bodies, options
from fakecp.registry.bodies import Kind
from fakecp.registry.managed import ownership
from fakecp.registry.managed.ownership import Ownership
from fakecp.registry.request import Request
from fakecp.registry.served import Served
from fakecp.schema import decode, patches, strategic, structural, unstructured
from fakecp.schema.decode import DecodeError
from fakecp.schema.node import Node
from fakecp.sdk.protocols import PatchType

_OPERATION_FIELDS = ("op", "path", "from", "value")


def supported_types(served: Served) -> list[PatchType]:
    return [PatchType.JSON, PatchType.MERGE, *([] if served.definition else [PatchType.STRATEGIC]), PatchType.APPLY]


def patched(request: Request, kind: Kind, old: Object) -> Object:
    """The decoded result of a JSON, merge or strategic patch."""
    result, complaints = _patch(request, kind, old)
    request.patched = result
    complaints[:0] = bodies.duplicates(request)
    is_strategic = request.patch_type is PatchType.STRATEGIC
    try:
        given_version, given_kind = decode.type_meta(result)
        is_another = (given_version or kind.api_version, given_kind or kind.name) != kind[:2]
        if is_another and not (is_strategic or kind.is_custom):
            bodies.check_convertible(given_version or kind.api_version, given_kind or kind.name, kind, result)
            raise DecodeError(f"converting ({given_version}, Kind={given_kind}) to ({kind.name}): unknown conversion")
        new, unknown = unstructured.convert(kind.decode, result) if is_strategic else kind.decode(result)
        prefix = "json patch " if request.patch_type is PatchType.JSON else ""
        in_order = unknown if request.served.definition else sorted(unknown)
        strays = [f"unknown field {quote(path)}" for path in in_order]
        bodies.complain(request, [*(prefix + complaint for complaint in complaints), *strays])
    except DecodeError as error:
        if is_strategic:
            shown = go_values.text(request.body)
        else:
            ordered = go_values.sorted_keys(result) if kind.is_custom else _as_patched(kind.shape.node, result, old)
            shown = orjson.dumps(ordered).decode()
        raise Invalid.of("", "", "", [field.invalid("patch", shown, str(error))]) from None
    return new


def _as_patched(node: Node, new: Any, old: Any) -> Any:
    """In upstream's order: what a patch has reached into is sorted, and the rest is as Go wrote its structs."""
    if isinstance(new, list):
        before = old if isinstance(old, list) and len(old) == len(new) else [None] * len(new)
        return [_as_patched(node.element, item, earlier) for item, earlier in zip(new, before, strict=True)]
    if not isinstance(new, dict):
        return new
    keys = [name for name in node.fields if name in new] if node.fields and new == old else sorted(new)
    return {
        key: _as_patched(node.child(key), new[key], old.get(key) if isinstance(old, dict) else None) for key in keys
    }


def _patch(request: Request, kind: Kind, old: Object) -> tuple[Any, list[str]]:
    body, is_json_patch = request.body, request.patch_type is PatchType.JSON
    if problem := request.source.error or (_misshapen_operations(body) if is_json_patch else _misshapen(body)):
        if request.patch_type is PatchType.STRATEGIC:
            raise BadRequest(problem)
        if request.query.get("fieldValidation") != "Ignore":
            raise BadRequest(f"error decoding patch: {problem}")
        # Without the look for unknown fields, the library that patches is the first to read the body.
        problem = problem.replace("[]handlers.jsonPatchOp", "jsonpatch.Patch")
        raise BadRequest(
            problem.replace("handlers.jsonPatchOp", "jsonpatch.Operation") if is_json_patch else "Invalid JSON Patch"
        )
    if is_json_patch:
        operations = [operation or {} for operation in body or ()]
        strays = [
            f"unknown field {quote(f'[{index}].{name}')}"
            for index, operation in enumerate(operations)
            for name in operation
            if name not in _OPERATION_FIELDS
        ]
        return patches.json_patch(old, operations), strays
    if request.patch_type is PatchType.STRATEGIC:
        return strategic.merge(kind.shape.node, old, body or {}), []
    if body is None:
        raise BadRequest("Invalid JSON Patch")
    return patches.merge(old, body), []


def _misshapen(body: Any) -> str | None:
    return None if isinstance(body, dict | None) else decode.mismatch(body, "value of type map[string]interface {}")


def _misshapen_operations(body: Any) -> str | None:
    if not isinstance(body, list | None):
        return decode.mismatch(body, "value of type []handlers.jsonPatchOp")
    for operation in body or ():
        if not isinstance(operation, dict | None):
            return decode.mismatch(operation, "value of type handlers.jsonPatchOp")
        for name in _OPERATION_FIELDS[:3]:
            if not isinstance(value := (operation or {}).get(name), str | None):
                return decode.mismatch(value, f"struct field jsonPatchOp.{name} of type string")
    return None


def applied(request: Request, kind: Kind, owners: Ownership, live: Object | None, now: str) -> Object:
    """The decoded result of a server-side apply."""
    if request.source.error:
        raise BadRequest(f"error decoding YAML: error converting YAML to JSON: {request.source.error}")
    if problem := _misshapen(request.body):
        raise BadRequest(f"error decoding YAML: error unmarshaling JSON: while decoding JSON: {problem}")
    force = bool(options.flag(request.query, "force"))
    request.patched = merged = owners.apply(live, request.body or {}, options.manager(request), now, force=force)
    if isinstance(kind.shape, structural.CustomShape):
        kind = kind._replace(shape=kind.shape.applied)
    try:
        new, _ = unstructured.convert(kind.decode, merged)
    except DecodeError as error:
        cause = f"error decoding from json: {error}" if str(error).startswith("illegal base64") else error
        problem = f"unable to convert unstructured object to {ownership.full_kind(merged)}: {cause}"
        subject = f"new object ({ownership.describe(request.body)})"
        raise StatusError(f"failed to convert {subject} to proper version: {problem}") from None
    try:
        bodies.complain(request, ())
    except DecodeError:
        problem = f"error converting YAML to JSON: {bodies.yaml_errors(request)[0]}"
        raise BadRequest(f"error strict decoding YAML: {problem}") from None
    return new
