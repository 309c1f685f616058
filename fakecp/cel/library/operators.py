"""Arithmetic, comparison, indexing and optionals. `&&`, `||` and `?:` are the evaluator's, since they may skip."""

import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

from fakecp.cel import values
from fakecp.cel.library import overloads
from fakecp.cel.library.overloads import Library
from fakecp.cel.values import MAX_INT, MAX_UINT, MIN_INT, NONE, EvalError, KeyedList, Maybe, Uint
from fakecp.gocompat import go_values

LIBRARY = Library()
ORDERED = ("bool", "int", "uint", "double", "string", "bytes", "timestamp", "duration")
_function, _method = LIBRARY.function, LIBRARY.method


def checked_int(number: int) -> int:
    if not MIN_INT <= number <= MAX_INT:
        raise EvalError("integer overflow")
    return int(number)


def checked_uint(number: int) -> Uint:
    if not 0 <= number <= MAX_UINT:
        raise EvalError("unsigned integer overflow")
    return Uint(number)


def then(first: Callable[..., Any], second: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda *args: second(first(*args))


def quotient(left: int, right: int) -> int:
    if right == 0:
        raise EvalError("division by zero")
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _remainder(left: int, right: int) -> int:
    if right == 0:
        raise EvalError("modulus by zero")
    return left - right * quotient(left, right)


def _divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _concatenate(left: list[Any], right: list[Any]) -> list[Any]:
    if not isinstance(left, KeyedList):
        return [*left, *right]
    merged = KeyedList({left.identity(item): item for item in (*left, *right)}.values())
    merged.keys = left.keys
    return merged


def lookup(container: Any, key: Any) -> Maybe:
    if isinstance(container, Maybe):
        return lookup(container.value, key) if container.present else NONE
    if isinstance(container, list) and type(key) in (int, Uint, float) and key % 1 == 0:
        return Maybe(True, container[int(key)]) if 0 <= key < len(container) else NONE
    if isinstance(container, list) and isinstance(key, float):
        raise EvalError(f"unsupported index value {go_values.text(key)} in list")
    if isinstance(container, list) and isinstance(key, str):
        raise EvalError("unsupported index type 'string' in list")
    try:
        return Maybe(True, container[key]) if isinstance(container, dict) else NONE
    except (KeyError, TypeError):
        return NONE


def index(container: Any, key: Any) -> Any:
    found = lookup(container, key)
    if isinstance(container, Maybe):
        return found
    if not found.present:
        raise EvalError(
            f"{'index out of bounds' if isinstance(container, list) else 'no such key'}: {go_values.text(key)}"
        )
    return found.value


def contains(items: list[Any], wanted: Any) -> bool:
    return any(values.equal(wanted, item) for item in items)


def _as_doubles(compare: Callable[[float, float], bool]) -> Callable[[float, float], bool]:
    """Python would compare an integer with a double exactly."""
    return lambda left, right: compare(float(left), float(right))


def _shorter(left: int, right: int) -> int:
    return overloads.traversal(min(left, right))


def _value(optional: Maybe) -> Any:
    if not optional.present:
        raise EvalError("optional.none() dereference")
    return optional.value


def _present(optionals: list[Any]) -> list[Any]:
    return [item.value for item in optionals if isinstance(item, Maybe) and item.present]


for _name, _exact, _inexact in (
    ("_+_", operator.add, operator.add),
    ("_-_", operator.sub, operator.sub),
    ("_*_", operator.mul, operator.mul),
    ("_/_", quotient, _divide),
    ("_%_", _remainder, None),
):
    _function(_name, "int, int -> int", then(_exact, checked_int))
    _function(_name, "uint, uint -> uint", then(_exact, checked_uint))
    if _inexact:
        _function(_name, "double, double -> double", _inexact)
for _text in ("string", "bytes"):
    _function(
        "_+_", f"{_text}, {_text} -> {_text}", operator.add, then(operator.add, overloads.traversal), operator.add
    )
_function("_+_", "list(A), list(A) -> list(A)", _concatenate, size=operator.add)
_function("-_", "int -> int", then(operator.neg, checked_int))
_function("-_", "double -> double", operator.neg)
_function("!_", "bool -> bool", operator.not_)
_function("_?_:_", "bool, A, A -> A", lambda condition, chosen, other: chosen if condition else other)

_function("_==_", "A, A -> bool", values.equal, _shorter)
_function("_!=_", "A, A -> bool", then(values.equal, operator.not_), _shorter)
for _name, _compare in (("_<_", operator.lt), ("_<=_", operator.le), ("_>_", operator.gt), ("_>=_", operator.ge)):
    for _left, _right in (*zip(ORDERED, ORDERED, strict=True), *itertools.permutations(("int", "uint", "double"), 2)):
        _cost = _shorter if _left in ("string", "bytes") else overloads.unit
        _function(
            _name,
            f"{_left}, {_right} -> bool",
            _as_doubles(_compare) if "double" in (_left, _right) else _compare,
            _cost,
        )

_function("@in", "A, list(A) -> bool", lambda wanted, items: contains(items, wanted), lambda _, items: items)
_function("@in", "K, map(K, V) -> bool", lambda key, entries: lookup(entries, key).present)
for _container in ("list(V), int", "map(K, V), K"):
    _function("_[_]", f"{_container} -> V", index)
    _function("_[?_]", f"{_container} -> optional(V)", lookup)
for _container in ("optional(list(V)), int", "optional(map(K, V)), K"):
    _function("_[_]", f"{_container} -> optional(V)", lookup)
    _function("_[?_]", f"{_container} -> optional(V)", lookup)
for _sized in ("string", "bytes", "list(A)", "map(K, V)"):
    _function("size", f"{_sized} -> int", len)
    _method("size", f"{_sized} -> int", len)

_function("optional.of", "V -> optional(V)", lambda value: Maybe(True, value))
_function("optional.ofNonZeroValue", "V -> optional(V)", lambda value: Maybe(True, value) if value else NONE)
_function("optional.none", "-> optional(V)", lambda: NONE)
_function("optional.unwrap", "list(optional(V)) -> list(V)", _present)
_method("unwrapOpt", "list(optional(V)) -> list(V)", _present)
_method("value", "optional(V) -> V", _value)
_method("hasValue", "optional(V) -> bool", lambda optional: optional.present)
_method("or", "optional(V), optional(V) -> optional(V)", lambda first, other: first if first.present else other)
_method("orValue", "optional(V), V -> V", lambda first, other: first.value if first.present else other)
_method("first", "list(V) -> optional(V)", lambda items: lookup(items, 0))
_method("last", "list(V) -> optional(V)", lambda items: lookup(items, len(items) - 1))
