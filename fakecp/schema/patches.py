"""JSON Patch and JSON merge patch. Neither changes its input."""

from typing import Any

from fakecp.api.errors import BadRequest, Invalid, RequestEntityTooLarge
from fakecp.api.meta import Object, clone

MAX_OPERATIONS = 10_000


def merge(target: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for name, value in patch.items():
        if value is None:
            merged.pop(name, None)
        else:
            merged[name] = merge(merged.get(name), value)
    return merged


def json_patch(target: Object, operations: Any) -> Any:
    import jsonpatch

    if not isinstance(operations, list) or not all(isinstance(operation, dict) for operation in operations):
        raise BadRequest("error decoding patch: a JSON Patch is an array of operations")
    if len(operations) > MAX_OPERATIONS:
        limit = f"The allowed maximum operations in a JSON patch is {MAX_OPERATIONS}, got {len(operations)}"
        raise RequestEntityTooLarge(f"Request entity too large: {limit}")
    try:
        return jsonpatch.apply_patch(clone(target), clone(operations), in_place=True)
    except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException, TypeError):
        raise Invalid("the server rejected our request due to an error in our request", {}) from None
