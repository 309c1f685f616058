"""Write JSON in Kubernetes' protobuf encoding, by the field numbers in the schema tables.

As Go does, this sends every field that is no pointer, zero or not, in the order of their numbers.
"""

import base64
import functools
import struct
from collections.abc import Callable
from typing import Any

import orjson

from fakecp.api.meta import Object
from fakecp.gocompat import go_json, times
from fakecp.schema import builtin
from fakecp.schema.node import Field, Node
from fakecp.server.protobuf import JSON_SCHEMA, MAGIC

Writer = Callable[[Any], bytes]
"""Gives a whole field, with its tag."""

_BYTES = [bytes([value]) for value in range(0x80)]
_ZEROS = {"string": "", "bool": False, "int32": 0, "int64": 0, "float64": 0, "Quantity": "0", "IntOrString": 0}


def varint(value: int) -> bytes:
    if 0 <= value < 0x80:
        return _BYTES[value]
    value &= 2**64 - 1
    digits = bytearray()
    while value >= 0x80:
        digits.append(value & 0x7F | 0x80)
        value >>= 7
    digits.append(value)
    return bytes(digits)


def whole(number: int, value: int) -> bytes:
    return varint(number << 3) + varint(value)


def double(number: int, value: float) -> bytes:
    return varint(number << 3 | 1) + struct.pack("<d", value)


def sized(number: int, content: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(content)) + content


def envelope(api_version: str, kind: str, *parts: bytes) -> bytes:
    """The parts make up the message. The two empty fields at the end are its encoding and its type."""
    return b"".join((_head(api_version, kind), varint(sum(map(len, parts))), *parts, b"\x1a\x00\x22\x00"))


@functools.lru_cache(maxsize=256)
def _head(api_version: str, kind: str) -> bytes:
    return MAGIC + sized(1, sized(1, api_version.encode()) + sized(2, kind.encode())) + b"\x12"


def message(type_name: str, obj: Object) -> bytes:
    return _message(builtin.struct(type_name))(obj)


def status(obj: Object) -> bytes:
    return envelope("v1", "Status", message(f"{builtin.META}.Status", obj))


@functools.cache
def _message(node: Node) -> Callable[[Object], bytes]:
    return _struct([(field.proto, name, field) for name, field in node.fields.items() if field.proto])


def _struct(fields: list[tuple[tuple[int, ...], str, Field]]) -> Callable[[Object], bytes]:
    """Starts from the zero value's bytes and replaces those of each field that is set."""
    blank: list[bytes] = []
    plans: dict[str, tuple[int, Writer]] = {}
    inlined: list[tuple[int, int, Callable[[Object], bytes]]] = []

    def prepare() -> None:
        """Not before the first use, since a type may contain itself."""
        for place, number in enumerate(sorted({path[0] for path, _, _ in fields})):
            members = [(path[1:], name, field) for path, name, field in fields if path[0] == number]
            deeper, name, field = members[0]
            if deeper:
                inlined.append((place, number, _struct(members)))
            else:
                plans[name] = place, _writer(number, field.node)
            blank.append(b"" if deeper or field.pointer else _zero(number, field.node))

    def write(obj: Object) -> bytes:
        if not blank:
            prepare()
        parts = blank.copy()
        for name, value in obj.items():
            if value is not None and name in plans:
                place, writer = plans[name]
                parts[place] = writer(value)
        for place, number, inner in inlined:
            parts[place] = sized(number, inner(obj))
        return b"".join(parts)

    return write


def _zero(number: int, node: Node) -> bytes:
    if node.type in ("array", "map", "bytes"):
        return b""
    if node.type == "object":
        return _writer(number, node)({})
    return _writer(number, node)(_ZEROS[node.type]) if node.type in _ZEROS else sized(number, b"")


def _writer(number: int, node: Node) -> Writer:
    if node.type in ("bool", "int32", "int64"):
        number_tag = varint(number << 3)
        return lambda value: number_tag + varint(value)
    if node.type == "float64":
        return functools.partial(double, number)
    if node.type == "array":
        item = _writer(number, node.element)
        return lambda items: b"".join(map(item, items))
    if node.type == "map":
        entry = _sized_writer(number, _entry(node.element))
        return lambda entries: b"".join(map(entry, sorted(entries.items())))
    return _sized_writer(number, _message(node) if node.type == "object" else _CONTENTS[node.type])


def _sized_writer(number: int, content_of: Callable[[Any], bytes]) -> Writer:
    heads = _heads(number)

    def write(value: Any) -> bytes:
        content = content_of(value)
        size = len(content)
        return (heads[size] if size < 0x80 else heads[0][:-1] + varint(size)) + content

    return write


@functools.cache
def _heads(number: int) -> list[bytes]:
    """The tag with each size that takes one byte."""
    return [varint(number << 3 | 2) + size for size in _BYTES]


def _entry(element: Node) -> Callable[[tuple[str, Any]], bytes]:
    key = _sized_writer(1, str.encode)
    # A map cannot hold a list, so a message wraps it.
    value = _sized_writer(2, _writer(1, element)) if element.type == "array" else _writer(2, element)
    return lambda pair: key(pair[0]) + (_zero(2, element) if pair[1] is None else value(pair[1]))


@functools.lru_cache(maxsize=256)
def _time(text: str) -> bytes:
    seconds, micros = divmod(round(times.parse_timestamp(text) * 1e6), 10**6)
    return whole(1, seconds) + whole(2, micros * 1000)


def _integer_or_text(value: int | str) -> bytes:
    if isinstance(value, str):
        return b"\x08\x01\x10\x00" + sized(3, value.encode())
    return b"\x08\x00" + whole(2, value) + b"\x1a\x00"


def _embedded_json(value: Any) -> bytes:
    return b"" if value is None else sized(1, go_json.escaped(orjson.dumps(value)))


def _schema_or_list(value: Any) -> bytes:
    if isinstance(value, dict):
        return sized(1, message(JSON_SCHEMA, value))
    return b"".join(sized(2, item.encode() if isinstance(item, str) else message(JSON_SCHEMA, item)) for item in value)


def _schema_or_bool(value: Any) -> bytes:
    return whole(1, True) + sized(2, message(JSON_SCHEMA, value)) if isinstance(value, dict) else whole(1, value)


_CONTENTS: dict[str, Callable[[Any], bytes]] = {
    "string": str.encode,
    "bytes": base64.b64decode,
    "Quantity": lambda value: sized(1, str(value).encode()),
    "IntOrString": _integer_or_text,
    "Time": _time,
    "MicroTime": _time,
    "RawExtension": _embedded_json,
    "FieldsV1": _embedded_json,
    "JSON": _embedded_json,
    "CustomResourceSubresourceStatus": lambda _: b"",
    "JSONSchemaPropsOrArray": _schema_or_list,
    "JSONSchemaPropsOrStringArray": _schema_or_list,
    "JSONSchemaPropsOrBool": _schema_or_bool,
}
