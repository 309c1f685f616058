"""Turn a checked tree into closures, which count their cost as they run."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fakecp.cel import cost, values
from fakecp.cel.library import operators
from fakecp.cel.library.overloads import Overload, unit
from fakecp.cel.syntax import Expr
from fakecp.cel.values import NONE, CostLimitExceeded, EvalError, Maybe

COST_LIMIT = 1_000_000
"""Of one evaluation."""
ITEMS_PER_COST = 100
"""Joining lists costs next to nothing upstream, where it copies nothing. Here it copies, so a long result counts."""


class Frame:
    __slots__ = ("cost", "variables")

    def __init__(self, variables: dict[str, Any]) -> None:
        self.variables, self.cost = variables, 0

    def charge(self, amount: int) -> None:
        self.cost += amount
        if self.cost > COST_LIMIT:
            raise CostLimitExceeded


Closure = Callable[[Frame], Any]


def build(node: Expr) -> Closure:
    args = [build(arg) for arg in node.args]
    special = _LAZY_CALLS.get(node.name) if node.kind in ("call", "method") else None
    return (special or _BUILDERS[node.kind])(node, args)


def _literal(node: Expr, args: list[Closure]) -> Closure:
    return lambda frame: node.value


def _variable(node: Expr, args: list[Closure]) -> Closure:
    def run(frame: Frame) -> Any:
        frame.cost += 1
        try:
            value = frame.variables[node.name]
        except KeyError:
            raise EvalError(f"no such attribute(s): {node.name}") from None
        return value() if callable(value) else value

    return run


def _select(node: Expr, args: list[Closure]) -> Closure:
    (operand,), name, general = args, node.name, operators.lookup if node.optional else operators.index

    def run(frame: Frame) -> Any:
        holder = operand(frame)
        frame.cost += 1
        return holder[name] if type(holder) is dict and name in holder and not node.optional else general(holder, name)

    return run


def _has(node: Expr, args: list[Closure]) -> Closure:
    return lambda frame: operators.lookup(args[0](frame), node.name).present


def _call(node: Expr, args: list[Closure]) -> Closure:
    chosen: dict[tuple[type, ...], Overload] = {}

    def run(frame: Frame) -> Any:
        given = [arg(frame) for arg in args]
        classes = tuple(map(type, given))
        overload = chosen.get(classes) or chosen.setdefault(classes, _choose(node, given))
        frame.charge(1 if overload.cost is unit else overload.cost(*map(values.size, given)))
        result = overload.run(*given)
        if type(result) is list:
            frame.charge(len(result) // ITEMS_PER_COST)
        return result

    return run


def _choose(node: Expr, given: list[Any]) -> Overload:
    for overload in node.overloads:
        if overload.accepts(given) or node.name.startswith("_["):
            return overload
    if node.name in ("_<_", "_<=_", "_>_", "_>=_") and values.type_name(given[0]) not in operators.ORDERED:
        values.no_overload(node.name)
    built_in = not node.name[0].isalpha() or node.name in ("contains", "startsWith", "endsWith", "matches", "size")
    call = f"{node.name}({', '.join(values.type_of(arg).name for arg in given)})"
    return values.no_overload("size" if node.name == "size" else "" if built_in else call)


def _truth(value: Any) -> bool:
    return value if type(value) is bool else values.no_overload()


def _decide(decisive: bool, tests: Iterable[Closure], frame: Frame) -> bool:
    """`||` or `&&`. An error counts only if no other term settles the matter."""
    failure = None
    for test in tests:
        try:
            if _truth(test(frame)) is decisive:
                return decisive
        except EvalError as error:
            failure = failure or error
    if failure:
        raise failure
    return not decisive


def _logic(node: Expr, args: list[Closure]) -> Closure:
    decisive = node.name == "_||_"
    return lambda frame: _decide(decisive, args, frame)


def _conditional(node: Expr, args: list[Closure]) -> Closure:
    return lambda frame: args[1 if _truth(args[0](frame)) else 2](frame)


def _optional(value: Any) -> Maybe:
    return value if isinstance(value, Maybe) else values.no_overload()


def _fallback(node: Expr, args: list[Closure]) -> Closure:
    def run(frame: Frame) -> Any:
        first = _optional(args[0](frame))
        return node.overloads[0].run(first, None if first.present else args[1](frame))

    return run


def _entry(node: Expr, value: Any) -> Maybe:
    return _optional(value) if node.if_present else Maybe(True, value)


def _list(node: Expr, args: list[Closure]) -> Closure:
    if all(arg.kind == "literal" for arg in node.args):
        constant = [arg.value for arg in node.args]
        return lambda frame: constant

    def run(frame: Frame) -> list[Any]:
        frame.charge(cost.LIST_COST)
        entries = (_entry(source, arg(frame)) for source, arg in zip(node.args, args, strict=True))
        return [entry.value for entry in entries if entry.present]

    return run


def _key(value: Any) -> Any:
    if not isinstance(value, int | str | float):
        raise EvalError(f"unsupported key type: {values.type_of(value).name}")
    return value


def _map(node: Expr, args: list[Closure]) -> Closure:
    def run(frame: Frame) -> dict[Any, Any]:
        frame.charge(cost.MAP_COST)
        parts = zip(args[::2], node.args[1::2], args[1::2], strict=True)
        entries = ((_key(key(frame)), _entry(source, value(frame))) for key, source, value in parts)
        return {key: entry.value for key, entry in entries if entry.present}

    return run


def _rounds(node: Expr, source: Any, frame: Frame) -> Iterator[Any]:
    """Bind a macro's variables to each item in turn, and yield the first of them."""
    if not isinstance(source, list | dict):
        raise EvalError(f"got 'types.{values.type_name(source).title()}', expected iterable type")
    names, (once, each) = node.variables, cost.MACRO_COSTS[node.name]
    frame.charge(once)
    pairs = enumerate(source) if isinstance(source, list) else source.items()
    for key, item in pairs:
        frame.charge(each)
        first = frame.variables[names[0]] = item if len(names) == 1 and isinstance(source, list) else key
        if len(names) == 2:
            frame.variables[names[1]] = item
        yield first


def _fold(node: Expr, source: Any, parts: list[Closure], frame: Frame) -> Any:
    name, last = node.name, parts[-1]
    if name.startswith("opt"):
        if not _optional(source).present:
            return NONE
        frame.variables[node.variables[0]] = source.value
        return Maybe(True, last(frame)) if name == "optMap" else last(frame)
    rounds = _rounds(node, source, frame)
    if name in ("all", "exists"):
        return _decide(name == "exists", (last for _ in rounds), frame)
    if len(parts) == 2 or name in ("exists_one", "filter"):
        rounds = (first for first in rounds if _truth(parts[0](frame)))
    if name in ("exists_one", "filter"):
        return list(rounds) if name == "filter" else len(list(rounds)) == 1
    if name == "map":
        return [last(frame) for _ in rounds]
    if name == "transformMap":
        return {first: last(frame) for first in rounds}
    merged: dict[Any, Any] = {}
    for entries in (last(frame) for _ in rounds):
        for key, value in entries.items() if isinstance(entries, dict) else values.no_overload():
            if key in merged:
                raise EvalError(f"insert failed: key {key} already exists")
            merged[key] = value
    return merged


def _bind(node: Expr, args: list[Closure]) -> Closure:
    """The value is worked out when it is first used, so an error in it counts only then."""

    def run(frame: Frame) -> Any:
        outer = frame.variables

        def value() -> Any:
            inner, frame.variables = frame.variables, outer
            try:
                return args[0](frame)
            finally:
                frame.variables = inner

        frame.variables = outer | {node.variables[0]: functools.cache(value)}
        try:
            return args[1](frame)
        finally:
            frame.variables = outer

    return run


def _macro(node: Expr, args: list[Closure]) -> Closure:
    if node.name == "bind":
        return _bind(node, args)

    def run(frame: Frame) -> Any:
        source, outer = args[0](frame), frame.variables
        frame.variables = dict(outer)
        try:
            return _fold(node, source, args[1:], frame)
        finally:
            frame.variables = outer

    return run


_LAZY_CALLS = {"_&&_": _logic, "_||_": _logic, "_?_:_": _conditional, "or": _fallback, "orValue": _fallback}
_BUILDERS = {
    "literal": _literal,
    "variable": _variable,
    "select": _select,
    "has": _has,
    "call": _call,
    "method": _call,
    "list": _list,
    "map": _map,
    "macro": _macro,
}
