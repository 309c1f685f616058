"""Pass a JSON value through a built-in type, as the real server passes it through Go structs.

That checks types, drops unknown fields and what omitempty drops, adds what is always sent, and spells quantities
and times canonically. The result is a fresh copy, which defaulting and admission may change in place.
"""

import base64
import functools
from collections.abc import Callable, Iterator
from types import NoneType
from typing import Any

from fakecp.api import quantity
from fakecp.api.meta import Object
from fakecp.gocompat import times
from fakecp.schema import builtin, go_base64
from fakecp.schema.node import Node

Decoder = Callable[[Any, list[str]], Any]
"""Takes a value that is not null, and a list to which it adds the names of unknown fields."""

_ZERO_TIME = times.parse_timestamp("0001-01-01T00:00:00Z")
_ZEROS = {"string": "", "bool": False, "int32": 0, "int64": 0, "float64": 0, "Quantity": "0", "IntOrString": 0}
_JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "bool"}
_GO_NAMES = {"bytes": "[]uint8", "IntOrString": "int32", "Time": "string", "MicroTime": "string"}
_PLAIN = {"string": str, "bool": bool}
_REFUSED_IF_EMPTY = {("io.k8s.api.autoscaling.v2.HPAScalingRules", "policies")}
"""These stay for validation to see: absent, they would get a default."""
_compiled: dict[Node, Decoder] = {}


class DecodeError(ValueError):
    pass


class TypeMismatch(DecodeError):
    def __init__(self, message: str, value: Any, node: Node) -> None:
        super().__init__(message)
        self.value, self.node = value, node


class _WrongType(Exception):
    """Collects its path on the way out, so that the fast path keeps none."""

    def __init__(self, value: Any, node: Node) -> None:
        numeric = node.type.startswith(("int", "Int"))
        self.found = _JSON_TYPES.get(type(value), f"number {value}" if numeric else "number")
        self.value, self.node = value, node
        self.struct = ""
        self.path: list[str] = []


def decode(node: Node, value: Any) -> tuple[Object, list[str]]:
    """The decoded object and the paths of its unknown fields."""
    unknown: list[str] = []
    try:
        decoded = _decoder(node)(value, unknown)
    except _WrongType as wrong:
        target = f"struct field {'.'.join([wrong.struct, *wrong.path])}" if wrong.path else "value"
        message = f"json: cannot unmarshal {wrong.found} into Go {target} of type {_go_type(wrong.node)}"
        raise TypeMismatch(message, wrong.value, wrong.node) from None
    except ValueError as error:
        raise DecodeError(str(error)) from None
    return decoded, list(_unknown_paths(node, value, "")) if unknown else unknown


def mismatch(value: Any, target: str) -> str:
    return f"json: cannot unmarshal {_JSON_TYPES.get(type(value), 'number')} into Go {target}"


def type_meta(value: Any) -> tuple[str, str]:
    """The apiVersion and the kind that a body states. Raises DecodeError."""
    if type(value) is not dict:
        names = r'APIVersion string "json:\"apiVersion,omitempty\""; Kind string "json:\"kind,omitempty\""'
        raise DecodeError(mismatch(value, f"value of type struct {{ {names} }}"))
    for name in ("apiVersion", "kind"):
        if not isinstance(value.get(name), (str, NoneType)):
            raise DecodeError(mismatch(value[name], f"struct field .{name} of type string"))
    return value.get("apiVersion") or "", value.get("kind") or ""


def empty(node: Node) -> Object:
    """A struct as Go makes it, before any default."""
    return {
        name: None if field.pointer else empty(field.node) if field.node.type == "object" else _zero(field.node)
        for name, field in node.fields.items()
        if field.always
    }


def _go_type(node: Node) -> str:
    if node.items:
        return ("[]" if node.type == "array" else "map[string]") + _go_type(node.items)
    return ".".join(node.name.split(".")[-2:]) or _GO_NAMES.get(node.type, node.type)


def _unknown_paths(node: Node, value: Any, path: str) -> Iterator[str]:
    if node.type == "array" and value:
        for index, item in enumerate(value):
            yield from _unknown_paths(node.element, item, f"{path}[{index}]")
    elif node.type in ("object", "map") and value:
        for name, item in value.items():
            inner = f"{path}.{name}" if path else name
            if node.type == "object" and name not in node.fields:
                yield inner
            else:
                yield from _unknown_paths(node.child(name), item, inner)


def _decoder(node: Node) -> Decoder:
    if node not in _compiled:
        _compiled[node] = _COMPILERS.get(node.type, _verbatim)(node)
    return _compiled[node]


def _zero(node: Node) -> Any:
    return _decoder(node)({}, []) if node.type == "object" else _ZEROS.get(node.type)


def _struct(node: Node) -> Decoder:
    # Fields are compiled when first met, which keeps start-up short and lets a type contain itself.
    plans: dict[str, tuple[type | None, Decoder, bool]] = {}
    filled = [(name, field) for name, field in node.fields.items() if field.always or field.default]

    def run(value: Any, unknown: list[str]) -> Object:
        if type(value) is not dict:
            raise _WrongType(value, node)
        decoded = {}
        try:
            for name, item in value.items():
                if name not in plans:
                    if name not in node.fields:
                        unknown.append(name)
                        continue
                    plans[name] = _plan(node, name)
                plain, decoder, stays = plans[name]
                if type(item) is not plain and item is not None:
                    item = decoder(item, unknown)
                if item or (stays and item is not None):
                    decoded[name] = item
        except _WrongType as wrong:
            wrong.struct = wrong.struct or node.name.rpartition(".")[2]
            wrong.path.insert(0, name)
            raise
        for name, field in filled:
            if name not in decoded:
                decoded[name] = field.default or (None if field.pointer else _zero(field.node))
        return decoded

    return run


def _plan(node: Node, name: str) -> tuple[type | None, Decoder, bool]:
    """The type that needs no decoding, how to decode any other, and whether an empty value stays."""
    field = node.fields[name]
    stays = field.pointer or field.node.type in ("object", "IntOrString", "RawExtension")
    return _PLAIN.get(field.node.type), _decoder(field.node), stays or (node.name, name) in _REFUSED_IF_EMPTY


def _array(node: Node) -> Decoder:
    element = _decoder(node.element)

    def run(value: Any, unknown: list[str]) -> list[Any]:
        if type(value) is not list:
            raise _WrongType(value, node)
        return [_zero(node.element) if item is None else element(item, unknown) for item in value]

    return run


def _map(node: Node) -> Decoder:
    element = _decoder(node.element)
    # Null bytes come back from upstream's storage as empty ones.
    zero = (lambda _: "") if node.element.type == "bytes" else _zero

    def run(value: Any, unknown: list[str]) -> Object:
        if type(value) is not dict:
            raise _WrongType(value, node)
        # Go writes a map's keys in order.
        entries = sorted(value.items())
        return {key: zero(node.element) if item is None else element(item, unknown) for key, item in entries}

    return run


def _scalar(*types: type, convert: Callable[[Any], Any] | None = None) -> Callable[[Node], Decoder]:
    def compile_for(node: Node) -> Decoder:
        def run(value: Any, unknown: list[str]) -> Any:
            if type(value) not in types:
                raise _WrongType(value, node)
            return convert(value) if convert else value

        return run

    return compile_for


def _integer(node: Node) -> Decoder:
    limit = 2**63 if node.type == "int64" else 2**31
    text_too = node.type == "IntOrString"

    def run(value: Any, unknown: list[str]) -> Any:
        if (type(value) is int and -limit <= value < limit) or (text_too and type(value) is str):
            return value
        raise _WrongType(value, node)

    return run


def _verbatim(node: Node) -> Decoder:
    return lambda value, unknown: value


def _quantity(node: Node) -> Decoder:
    return lambda value, unknown: quantity.canonical(str(value).strip())


def _base64(text: str) -> str:
    return base64.b64encode(go_base64.decode(text)).decode()


def _time(parse: Callable[[str], float], spell: Callable[[float], str]) -> Callable[[str], str | None]:
    return functools.lru_cache(256)(lambda text: None if (seconds := parse(text)) == _ZERO_TIME else spell(seconds))


def _schema_or(other: type) -> Callable[[Node], Decoder]:
    """Part of a CRD's schema. Go reads it with a decoder of its own, which reports no unknown fields."""

    def run(value: Any, unknown: list[str]) -> Any:
        if type(value) is other:
            return value
        schema = builtin.struct("io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSONSchemaProps")
        if type(value) is not dict and other is bool:
            raise ValueError("boolean or JSON schema expected")
        return _decoder(schema)(value, []) if type(value) is dict else None

    return lambda node: run


_COMPILERS: dict[str, Callable[[Node], Decoder]] = {
    "JSONSchemaPropsOrArray": _schema_or(list),
    "JSONSchemaPropsOrBool": _schema_or(bool),
    "object": _struct,
    "array": _array,
    "map": _map,
    "string": _scalar(str),
    "bool": _scalar(bool),
    "float64": _scalar(int, float),
    "int32": _integer,
    "int64": _integer,
    "IntOrString": _integer,
    "bytes": _scalar(str, convert=_base64),
    "Quantity": _quantity,
    "Time": _scalar(str, convert=_time(times.parse_timestamp, times.timestamp)),
    "MicroTime": _scalar(str, convert=_time(times.parse_micro_timestamp, times.micro_timestamp)),
}
