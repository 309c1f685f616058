"""JSON Patch and JSON merge patch. Neither changes its input.

The JSON Patch is the real server's, which is more lenient than RFC 6902: a missing key can be replaced, copied and
tested as null, and a negative index counts from the end.
"""

import re
from typing import Any

import orjson

from fakecp.api.errors import Invalid, RequestEntityTooLarge
from fakecp.api.meta import Object, clone
from fakecp.files import nesting

MAX_OPERATIONS = 10_000
MAX_COPIED_BYTES = 3 * 1024 * 1024
_INDEX = re.compile("[+-]?[0-9]{1,18}")


def rejected() -> Invalid:
    return Invalid("the server rejected our request due to an error in our request", {})


class Inapplicable(Invalid):
    """A client is not told why. A webhook's patch fails with the reason."""

    def __init__(self, why: str) -> None:
        super().__init__(rejected().message, {})
        self.why = why


def merge(target: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return without_nulls(patch)
    merged = dict(target) if isinstance(target, dict) else {}
    for name, value in patch.items():
        if value is None:
            merged.pop(name, None)
        else:
            merged[name] = merge(merged.get(name), value)
    return merged


def without_nulls(value: Any) -> Any:
    """Drop the null members of every object. Null items of lists stay."""
    if isinstance(value, dict):
        return {name: without_nulls(item) for name, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def json_patch(target: Object, operations: list[Object]) -> Any:
    if len(operations) > MAX_OPERATIONS:
        limit = f"The allowed maximum operations in a JSON patch is {MAX_OPERATIONS}, got {len(operations)}"
        raise RequestEntityTooLarge(f"Request entity too large: {limit}")
    document = _Document(clone(target))
    for operation in clone(operations):
        try:
            document.perform(operation)
        except (LookupError, TypeError, AttributeError, Invalid):
            raise Inapplicable(document.explain(operation)) from None
    nesting.check_object(document.root)
    return document.root


class _Document:
    def __init__(self, root: Any) -> None:
        self.root = root
        self._copied_bytes = 0

    def perform(self, operation: Object) -> None:
        verb, path, value = operation["op"], operation["path"], operation.get("value")
        if verb == "test":
            if not same(self._get(path) if path else self.root, value):
                raise rejected()
        elif verb == "replace" and not path and isinstance(value, dict | list):
            self.root = value
        elif verb == "replace":
            parent, key = self._locate(path)
            parent[key] = value
        elif verb == "remove":
            self._remove(path)
        elif verb == "move":
            self._add(path, self._remove(operation["from"]))
        elif verb == "copy":
            self._add(path, self._copy(operation["from"]))
        elif verb == "add":
            self._add(path, value)
        else:
            raise rejected()

    def explain(self, operation: Object) -> str:
        """Why an operation has failed."""
        verb, path = operation.get("op"), str(operation.get("path"))
        if verb not in ("add", "remove", "replace", "move", "copy", "test"):
            return f"Unexpected kind: {verb}"
        try:
            parent, key = self._locate(path)
        except (LookupError, TypeError, Invalid):
            shown = f'"{path}"' if verb in ("add", "remove") else path
            return f"{verb} operation does not apply: doc is missing path: {shown}: missing value"
        if verb == "test":
            return f"testing value {path} failed: test failed"
        if verb == "remove" and isinstance(parent, dict):
            return f"error in remove for path: '{path}': Unable to remove nonexistent key: {key}: missing value"
        if verb in ("add", "remove"):
            return (
                f"error in {verb} for path: '{path}': Unable to access invalid index: {key}: invalid index referenced"
            )
        return f"{verb} operation does not apply: doc is missing key: {path}: missing value"

    def _locate(self, pointer: str) -> tuple[Any, Any]:
        """The container that a pointer leads into, and the key or index in it."""
        steps = [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]
        parent = self.root
        for step in steps[:-1]:
            parent = parent[_key(parent, step)]
        return parent, _key(parent, steps[-1])

    def _get(self, pointer: str) -> Any:
        parent, key = self._locate(pointer)
        return parent.get(key) if isinstance(parent, dict) else parent[key]

    def _remove(self, pointer: str) -> Any:
        parent, key = self._locate(pointer)
        return parent.pop(key)

    def _copy(self, pointer: str) -> Any:
        value = self._get(pointer)
        self._copied_bytes += len(nesting.encoded(value))
        if self._copied_bytes > MAX_COPIED_BYTES:
            raise rejected()
        return clone(value)

    def _add(self, pointer: str, value: Any) -> None:
        parent, key = self._locate(pointer)
        if isinstance(parent, dict):
            parent[key] = value
        elif -len(parent) - 1 <= key <= len(parent):
            parent.insert(key if key >= 0 else len(parent) + 1 + key, value)
        else:
            raise rejected()


def _key(container: Any, step: str) -> Any:
    if isinstance(container, dict):
        return step
    if isinstance(container, list) and (step == "-" or _INDEX.fullmatch(step)):
        return len(container) if step == "-" else int(step)
    raise rejected()


def same(left: Any, right: Any) -> bool:
    """Python's own comparison takes true for 1."""
    return orjson.dumps(left, option=orjson.OPT_SORT_KEYS) == orjson.dumps(right, option=orjson.OPT_SORT_KEYS)
