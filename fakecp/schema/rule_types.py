"""A CRD's schema as CEL types, and its objects as CEL values."""

import base64
from typing import Any, NamedTuple

from fakecp.api.meta import Object
from fakecp.cel import types
from fakecp.cel.library import times
from fakecp.cel.types import Type
from fakecp.cel.values import Duration, EvalError, KeyedList
from fakecp.gocompat import formats
from fakecp.schema import structural
from fakecp.schema.structural import EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE

MAX_REQUEST_BYTES = 3 * 2**20
_ROOM = MAX_REQUEST_BYTES - 2
_TEXT = {"type": "string"}
_NAMES = {"name": _TEXT, "generateName": _TEXT}
_RESOURCE_FIELDS = {"kind": _TEXT, "apiVersion": _TEXT, "metadata": {"type": "object", "properties": _NAMES}}


class Declared(NamedTuple):
    type: Type
    min_bytes: int
    """Of a value in JSON. It bounds how many fit into a request."""


_SCALARS = {
    "boolean": Declared(types.BOOL, 4),
    "integer": Declared(types.INT, 1),
    "number": Declared(Type("double"), 1),
}
_FORMATTED = {
    "duration": Declared(Type("duration", max_size=32), 3),
    "date": Declared(Type("timestamp", max_size=12), 12),
    "date-time": Declared(Type("timestamp", max_size=32), 21),
}


def declare(schema: Object, name: str = "selfType") -> Declared | None:
    """None for a value without a type, which rules cannot see."""
    kind = schema.get("type", "")
    if kind == "string" or INT_OR_STRING in schema:
        return _text(schema)
    if kind == "object" and not isinstance(schema.get("additionalProperties"), dict):
        return _object(schema, name)
    if kind == "array" and (item := declare(schema["items"], f"{name}.@idx")):
        count = schema.get("maxItems", _ROOM // (item.min_bytes + 1))
        return Declared(Type("list", (item.type,), max_size=max(count, 0)), 2)
    if kind == "object" and (item := declare(schema["additionalProperties"], f"{name}.@elem")):
        count = schema.get("maxProperties", _ROOM // (item.min_bytes + 6))
        return Declared(Type("map", (types.STRING, item.type), max_size=max(count, 0)), 2)
    return _SCALARS.get(kind)


def _text(schema: Object) -> Declared:
    length = max(schema["maxLength"], 0) if "maxLength" in schema else None
    size = _ROOM if length is None else length * 4
    if INT_OR_STRING in schema:
        return Declared(Type("dyn", max_size=size), 1)
    if schema.get("format") == "byte":
        return Declared(Type("bytes", max_size=_ROOM if length is None else length), 2)
    if length is None and "enum" in schema:
        size = max((len(value.encode()) for value in schema["enum"] if isinstance(value, str)), default=0)
    return _FORMATTED.get(schema.get("format", "")) or Declared(Type("string", max_size=size), 2)


def _object(schema: Object, name: str) -> Declared:
    properties = schema.get("properties", {})
    if EMBEDDED in schema:
        metadata = properties.get("metadata", {}).get("properties", {})
        if not (_RESOURCE_FIELDS.keys() <= properties.keys() and _NAMES.keys() <= metadata.keys()):
            properties = properties | _RESOURCE_FIELDS
    fields, min_bytes = {}, 2
    for key, inner in properties.items():
        if declared := declare(inner, f"{name}.{key}"):
            fields[key] = declared.type
            if key in schema.get("required", ()) and "default" not in inner:
                min_bytes += len(key) + declared.min_bytes + 4
    return Declared(Type(name, fields=fields), min_bytes)


def value_of(schema: Object, value: Any) -> Any:
    """A null field is an absent one; numbers are doubles; some formats are types of their own."""
    kind = type(value)
    if kind is dict:
        skips_null = "properties" in schema
        return {
            name: value_of(inner, item) if (inner := structural.child(schema, name)) else item
            for name, item in value.items()
            if item is not None or not skips_null
        }
    if kind is list and "items" in schema:
        items = [value_of(schema["items"], item) for item in value]
        if schema.get(LIST_TYPE, "atomic") == "atomic":
            return items
        keyed = KeyedList(items)
        keyed.keys = tuple(schema.get(LIST_KEYS, ()))
        return keyed
    if kind is int and schema.get("type") == "number":
        return float(value)
    return _formatted(schema["format"], value) if kind is str and "format" in schema and "type" in schema else value


def _formatted(name: str, text: str) -> Any:
    """Text that does not fit its format stays text, and no rule's function will take it."""
    try:
        if name == "duration":
            return Duration(formats.parse_nanoseconds(text))
        if name in ("date", "date-time"):
            return times.parse_timestamp(f"{text}T00:00:00Z" if name == "date" else text)
        return base64.b64decode(text) if name == "byte" else text
    except (ValueError, EvalError):
        return text
