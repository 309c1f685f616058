"""Functions on lists, and on lists taken as sets."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

from fakecp.cel import values
from fakecp.cel.library import operators
from fakecp.cel.library.overloads import Library, same_size
from fakecp.cel.values import Duration, EvalError

LIBRARY = Library()
_function, _method = LIBRARY.function, LIBRARY.method
_TOTALS: dict[str, Callable[[Any], Any]] = {
    "int": operators.checked_int,
    "uint": operators.checked_uint,
    "double": float,
    "duration": Duration,
}


def _comparable(items: list[Any]) -> list[Any]:
    kinds = set(map(values.type_name, items))
    if not kinds <= {"int", "uint", "double"} and (len(kinds) > 1 or not kinds <= set(operators.ORDERED)):
        values.no_overload()
    return items


def _is_sorted(items: list[Any]) -> bool:
    return all(first <= second for first, second in itertools.pairwise(_comparable(items)))


def _extreme(choose: Callable[[list[Any]], Any], items: list[Any]) -> Any:
    if not items:
        raise EvalError(f"{choose.__name__} called on empty list")
    return choose(_comparable(items))


def _sum(declared: str, items: list[Any]) -> Any:
    kinds = set(map(values.type_name, items)) or {declared}
    if len(kinds) > 1 or not kinds <= _TOTALS.keys():
        values.no_overload()
    return _TOTALS[kinds.pop()](sum(items))


def _positions(items: list[Any], wanted: Any) -> list[int]:
    return [position for position, item in enumerate(items) if values.equal(item, wanted)] or [-1]


def _includes(items: list[Any], wanted: list[Any]) -> bool:
    return all(operators.contains(items, item) for item in wanted)


def _pairs(first: int, second: int) -> int:
    return first * second + 1


for _kind in operators.ORDERED:
    _method("isSorted", f"list({_kind}) -> bool", _is_sorted, same_size)
    _method("min", f"list({_kind}) -> {_kind}", functools.partial(_extreme, min), same_size)
    _method("max", f"list({_kind}) -> {_kind}", functools.partial(_extreme, max), same_size)
for _kind in _TOTALS:
    _method("sum", f"list({_kind}) -> {_kind}", functools.partial(_sum, _kind), same_size)
_method("indexOf", "list(A), A -> int", lambda items, wanted: _positions(items, wanted)[0], same_size)
_method("lastIndexOf", "list(A), A -> int", lambda items, wanted: _positions(items, wanted)[-1], same_size)

_TWO_LISTS = "list(A), list(A) -> bool"
_function("sets.contains", _TWO_LISTS, _includes, _pairs)
_function(
    "sets.equivalent", _TWO_LISTS, lambda a, b: _includes(a, b) and _includes(b, a), lambda a, b: _pairs(2 * a, b)
)
_function("sets.intersects", _TWO_LISTS, lambda a, b: any(operators.contains(b, item) for item in a), _pairs)
