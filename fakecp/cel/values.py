"""Values at run time. JSON's own types stand for themselves; these are the others."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn

from fakecp.cel.types import PUBLIC_NAMES

MIN_INT, MAX_INT, MAX_UINT = -(2**63), 2**63 - 1, 2**64 - 1
NANOS = 10**9


class EvalError(Exception):
    """An error as a value: `true || error` is true."""


class CostLimitExceeded(Exception):
    def __init__(self) -> None:
        super().__init__("operation cancelled: actual cost limit exceeded")


class Uint(int):
    pass


class Duration(int):
    """In nanoseconds."""


class Timestamp(int):
    """In nanoseconds since 1970."""


@dataclass(frozen=True)
class TypeValue:
    name: str


@dataclass(frozen=True)
class Maybe:
    """CEL's optional."""

    present: bool
    value: Any = None


NONE = Maybe(False)


class Opaque:
    """A value that only its library's functions can look into."""

    type_name: ClassVar[str]


class KeyedList(list[Any]):
    """A set (without `keys`) or a list map of a CRD: order does not count, and `+` merges."""

    keys: tuple[str, ...] = ()

    def identity(self, item: Any) -> str:
        return repr([item.get(key) for key in self.keys] if self.keys and isinstance(item, dict) else _ordered(item))


def _ordered(value: Any) -> Any:
    return sorted((key, _ordered(item)) for key, item in value.items()) if isinstance(value, dict) else value


_TYPE_NAMES = {
    bool: "bool",
    int: "int",
    Uint: "uint",
    float: "double",
    str: "string",
    bytes: "bytes",
    list: "list",
    KeyedList: "list",
    type(None): "null",
    Duration: "duration",
    Timestamp: "timestamp",
    TypeValue: "type",
    Maybe: "optional_type",
}
_NUMBERS = (int, Uint, float)


def type_name(value: Any) -> str:
    """As the checker names it."""
    return _TYPE_NAMES.get(type(value)) or (value.type_name if isinstance(value, Opaque) else "map")


def type_of(value: Any) -> TypeValue:
    return TypeValue(PUBLIC_NAMES.get(name := type_name(value), name))


def size(value: Any) -> int:
    return len(value) if isinstance(value, str | bytes | list | dict) else 1


def no_overload(detail: str = "") -> NoReturn:
    raise EvalError(f"no such overload: {detail}" if detail else "no such overload")


def equal(left: Any, right: Any) -> bool:
    if isinstance(left, list) and isinstance(right, list):
        if len(left) != len(right):
            return False
        if isinstance(left, KeyedList):
            left, right = sorted(left, key=left.identity), sorted(right, key=left.identity)
        return all(map(equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(equal(item, right[key]) for key, item in left.items())
    if isinstance(left, Maybe) and isinstance(right, Maybe):
        return left.present == right.present and equal(left.value, right.value)
    if float in (type(left), type(right)) and type(left) in _NUMBERS and type(right) in _NUMBERS:
        return float(left) == float(right)
    comparable = type(left) is type(right) or (type(left) in _NUMBERS and type(right) in _NUMBERS)
    return comparable and bool(left == right)
