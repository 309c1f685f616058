"""The most that an expression can cost, by upstream's arithmetic, which decides whether a CRD is accepted."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from fakecp.cel import values
from fakecp.cel.library.overloads import Overload, traversal
from fakecp.cel.syntax import Expr
from fakecp.cel.types import DYN, OPTIONAL, Type

UNBOUNDED = 2**64 - 1
LIST_COST, MAP_COST = 10, 30
MACRO_COSTS = {
    "all": (1, 3),
    "exists": (1, 4),
    "exists_one": (2, 2),
    "map": (11, 12),
    "filter": (11, 13),
    "transformMap": (31, 3),
    "transformMapEntry": (31, 2),
}
"""Once, and for each item: what the loop costs that upstream makes of a macro."""

_SCALARS = ("bool", "double", "duration", "int", "timestamp", "uint")
_LIST_SCANS = ("isSorted", "sum", "max", "min", "indexOf", "lastIndexOf")


class _Estimate(NamedTuple):
    cost: int
    size: int | None = None
    path: tuple[str, ...] = ()
    """From a variable to the value, by which its size is looked up in the schema."""
    entry_sizes: tuple[int, int] | None = None
    """Of the keys and values of what the expression itself builds."""

    @property
    def largest(self) -> int:
        return UNBOUNDED if self.size is None else self.size


_Scope = Mapping[str, _Estimate]


def estimate(tree: Expr, root: Type) -> int:
    """`root` is the type of every variable."""
    return _Estimator(root).visit(tree, {}).cost


def _widest(*estimates: _Estimate) -> tuple[int, int] | None:
    known = [each.entry_sizes for each in estimates if each.entry_sizes]
    return (max(key for key, _ in known), max(value for _, value in known)) if len(known) == len(estimates) else None


class _Estimator:
    def __init__(self, root: Type) -> None:
        self._root = root

    def visit(self, node: Expr, scope: _Scope) -> _Estimate:
        found: _Estimate = getattr(self, f"_{node.kind}")(node, scope)
        size = self._size(found.path, node.type) if found.size is None else min(found.size, UNBOUNDED)
        return found._replace(cost=min(found.cost, UNBOUNDED), size=size)

    def _size(self, path: tuple[str, ...], kind: Type) -> int | None:
        found = self._root if path else None
        for step in path[1:]:
            if found and step in ("@items", "@values", "@keys"):
                found = found.params[0 if step == "@keys" else -1] if found.params else None
            elif found:
                found = (found.fields or {}).get(step)
        if found:
            return found.max_size
        return 1 if (kind.params[0] if kind.name == OPTIONAL else kind).name in _SCALARS else None

    def _literal(self, node: Expr, scope: _Scope) -> _Estimate:
        if isinstance(node.value, values.TypeValue):
            return _Estimate(1, path=(node.value.name,))
        return _Estimate(0, values.size(node.value))

    def _variable(self, node: Expr, scope: _Scope) -> _Estimate:
        local = scope.get(node.name, _Estimate(1, path=(node.name,)))
        from_schema = self._size(local.path, node.type)
        return local._replace(cost=1, size=local.size if from_schema is None else from_schema)

    def _has(self, node: Expr, scope: _Scope) -> _Estimate:
        return _Estimate(self.visit(node.args[0], scope).cost)

    def _select(self, node: Expr, scope: _Scope) -> _Estimate:
        operand, holder = self.visit(node.args[0], scope), node.args[0].type
        if node.optional:
            return _Estimate(operand.cost + 1)
        return _Estimate(
            operand.cost + (holder.name == "map" or holder.fields is not None), path=(*operand.path, node.name)
        )

    def _list(self, node: Expr, scope: _Scope) -> _Estimate:
        items = [self.visit(arg, scope) for arg in node.args]
        widest = max((item.largest for item in items), default=0)
        return _Estimate(LIST_COST + sum(item.cost for item in items), len(items), entry_sizes=(1, widest))

    def _map(self, node: Expr, scope: _Scope) -> _Estimate:
        parts = [self.visit(arg, scope) for arg in node.args]
        keys, items = (max((part.largest for part in parts[start::2]), default=0) for start in (0, 1))
        return _Estimate(MAP_COST + sum(part.cost for part in parts), len(parts) // 2, entry_sizes=(keys, items))

    def _call(self, node: Expr, scope: _Scope) -> _Estimate:
        args = [self.visit(arg, scope) for arg in node.args]
        before = sum(arg.cost for arg in args)
        if node.name in ("_&&_", "_||_"):
            return _Estimate(before)
        if node.name == "_?_:_":
            test, *branches = args
            cost, size = max(branch.cost for branch in branches), max(branch.largest for branch in branches)
            return _Estimate(test.cost + cost, size, entry_sizes=_widest(*branches))
        if node.name == "_[_]" and node.args[0].type.name != OPTIONAL:
            return _Estimate(before + 1, args[0].entry_sizes and args[0].entry_sizes[1], (*args[0].path, "@values"))
        if node.name == "dyn":
            return args[0]._replace(cost=before + 1, path=())
        outcomes = [self._overload(node, overload, args) for overload in node.overloads]
        size_of_result = max((size for _, size in outcomes if size is not None), default=None)
        entries = _widest(*args) if node.name == "_+_" else None
        return _Estimate(before + max(cost for cost, _ in outcomes), size_of_result, entry_sizes=entries)

    _method = _call

    def _overload(self, node: Expr, overload: Overload, args: list[_Estimate]) -> tuple[int, int | None]:
        sizes = [arg.largest for arg in args]
        first = node.args[0].type if args else DYN
        if node.name == "_==_" and first.name.startswith(("kubernetes.", "net.")):
            return 1, None
        if node.name in _LIST_SCANS and not first.params:
            return traversal(sizes[0]), None
        if node.name in (*_LIST_SCANS, "join"):
            item = self._size((*args[0].path, "@items"), DYN) if args[0].path else None
            item = (UNBOUNDED if item is None else item) if first.params else 0
            if node.name != "join":
                return sizes[0] * (1 + traversal(item) * (first.params[0].name in ("string", "bytes"))), None
            joined = min(sizes[0] * item + sum(sizes[1:]) * max(sizes[0] - 1, 0), UNBOUNDED)
            return traversal(joined), joined
        cost = overload.cost(*sizes)
        if node.name == "replace":
            return cost, _replaced_size(sizes[0], len(node.args[1].value or ""), sizes[2])
        if node.name == "split" and type(node.args[-1].value) is int:
            return cost, node.args[-1].value % (UNBOUNDED + 1)
        return cost, overload.result_size(*sizes) if overload.result_size else None

    def _macro(self, node: Expr, scope: _Scope) -> _Estimate:
        source = self.visit(node.args[0], scope)
        steps = ("@indices", "@items") if node.args[0].type.name == "list" else ("@keys", "@values")
        known = source.entry_sizes or (None, None)
        bound = [_Estimate(1, size, (*source.path, step)) for step, size in zip(steps, known, strict=True)]
        if node.name == "bind":
            body = self.visit(node.args[1], {**scope, node.variables[0]: source._replace(cost=1)})
            return body._replace(cost=source.cost + body.cost + LIST_COST + 1)
        if node.name not in MACRO_COSTS:
            body = self.visit(node.args[1], {**scope, node.variables[0]: _Estimate(1)})
            return _Estimate(2 * source.cost + body.cost + LIST_COST + 2 + (node.name == "optMap"))
        if len(node.variables) == 1:
            bound = [bound[steps[1] == "@items"]]
        inner = {**scope, **dict(zip(node.variables, bound, strict=True))}
        parts = [self.visit(part, inner) for part in node.args[1:]]
        once, each = MACRO_COSTS[node.name]
        cost = source.cost + once + source.largest * (each + sum(part.cost for part in parts))
        return _Estimate(cost, None if node.type.name == "bool" else source.largest)


def _replaced_size(text: int, shortest_old: int, new: int) -> int:
    if shortest_old == 0:
        return (text + 1) * new + text
    return text if new <= shortest_old else math.ceil(text / shortest_old) * new
