"""Read Kubernetes' protobuf encoding into JSON, by the field numbers in the schema tables.

Go sends every field that is no pointer, zero or not. The zeros stay here; decoding drops them as it does for JSON.
"""

import base64
import functools
import struct
from collections.abc import Callable, Iterator
from typing import Any

import orjson

from fakecp.api.meta import Object
from fakecp.gocompat import times
from fakecp.schema import builtin
from fakecp.schema.node import Node

MAGIC = b"k8s\0"
JSON_SCHEMA = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSONSchemaProps"

Layout = dict[int, "tuple[str, Node] | Layout"]
"""By field number: a JSON field, or the layout of an inlined struct."""


def decode(node: Node, body: bytes) -> Object:
    """Raises ValueError."""
    if not body.startswith(MAGIC):
        raise ValueError("provided data does not appear to be a protobuf message, expected prefix [107 56 115 0]")
    try:
        envelope = dict(_fields(body[len(MAGIC) :]))
        header = dict(_fields(envelope.get(1, b"")))
        names = {"apiVersion": header.get(1, b"").decode(), "kind": header.get(2, b"").decode()}
        return _struct(_layout(node), envelope.get(2, b"")) | names
    except (IndexError, TypeError, AttributeError, OverflowError, OSError, RecursionError, struct.error):
        raise ValueError("the message is cut short or does not fit its kind") from None


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, 70, 7):
        byte = data[at]
        value, at = value | (byte & 0x7F) << shift, at + 1
        if byte < 0x80:
            return value, at
    raise ValueError("proto: integer overflow")


def _fields(data: bytes) -> Iterator[tuple[int, Any]]:
    at = 0
    while at < len(data):
        tag, at = _varint(data, at)
        if tag & 7 == 0:
            number, at = _varint(data, at)
            yield tag >> 3, number - 2**64 if number >= 2**63 else number
            continue
        if tag & 7 not in (1, 2, 5):
            raise ValueError(f"proto: illegal wireType {tag & 7}")
        size, at = _varint(data, at) if tag & 7 == 2 else (8 if tag & 7 == 1 else 4, at)
        if at + size > len(data):
            raise ValueError("unexpected EOF")
        yield tag >> 3, data[at : at + size]
        at += size


@functools.cache
def _layout(node: Node) -> Layout:
    layout: Layout = {}
    for name, field in node.fields.items():
        level: Any = layout
        for number in field.proto[:-1]:
            level = level.setdefault(number, {})
        if field.proto:
            level[field.proto[-1]] = (name, field.node)
    return layout


def _struct(layout: Layout, data: bytes) -> Object:
    decoded: Object = {}
    for number, raw in _fields(data):
        slot = layout.get(number)
        if isinstance(slot, dict):
            decoded |= _struct(slot, raw)
        elif slot is not None:
            name, node = slot
            if node.type == "array":
                decoded.setdefault(name, []).append(_value(node.element, raw))
            elif node.type == "map":
                entry = dict(_fields(raw))
                decoded.setdefault(name, {})[entry.get(1, b"").decode()] = _value(node.element, entry.get(2, b""))
            else:
                decoded[name] = _value(node, raw)
    return decoded


def _value(node: Node, raw: Any) -> Any:
    if node.type == "object":
        return _struct(_layout(node), raw)
    if node.type == "array":
        # A map cannot hold a list, so a message wraps it.
        return [_value(node.element, item) for _, item in _fields(raw)]
    if node.type in _SCALARS:
        return _SCALARS[node.type](raw)
    if node.type.startswith("JSONSchemaPropsOr"):
        return _schema_or_other(node.type, list(_fields(raw)))
    return _MESSAGES[node.type](dict(_fields(raw)))


def _schema_or_other(union: str, parts: list[tuple[int, Any]]) -> Any:
    schema = builtin.struct(JSON_SCHEMA)
    first, second = ([raw for number, raw in parts if number == wanted] for wanted in (1, 2))
    if union == "JSONSchemaPropsOrBool":
        return _value(schema, second[0]) if second else any(first)
    if first:
        return _value(schema, first[0])
    return [_value(schema, raw) if union == "JSONSchemaPropsOrArray" else raw.decode() for raw in second]


def _embedded_json(parts: dict[int, Any]) -> Any:
    return orjson.loads(parts[1]) if parts.get(1) else None


_SCALARS: dict[str, Callable[[Any], Any]] = {
    "string": bytes.decode,
    "bytes": lambda raw: base64.b64encode(raw).decode(),
    "bool": bool,
    "int32": int,
    "int64": int,
    "float64": lambda raw: struct.unpack("<d", raw)[0],
}
_MESSAGES: dict[str, Callable[[dict[int, Any]], Any]] = {
    "Quantity": lambda parts: parts.get(1, b"0").decode(),
    "IntOrString": lambda parts: parts.get(3, b"").decode() if parts.get(1) else parts.get(2, 0),
    "Time": lambda parts: times.timestamp(parts.get(1, 0)) if parts else None,
    "MicroTime": lambda parts: times.micro_timestamp(parts.get(1, 0) + parts.get(2, 0) / 1e9) if parts else None,
    "RawExtension": _embedded_json,
    "FieldsV1": _embedded_json,
    "JSON": _embedded_json,
    "CustomResourceSubresourceStatus": lambda _: {},
}
