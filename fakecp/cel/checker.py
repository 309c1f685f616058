"""Give every node of a tree its type, and every call its overloads."""

import itertools
from collections.abc import Callable, Iterator, Mapping

from fakecp.cel import environment, types, values
from fakecp.cel.library import FUNCTIONS, strings, times
from fakecp.cel.syntax import Expr, Problem
from fakecp.cel.types import BOOL, DYN, ERROR, OPTIONAL, Type
from fakecp.cel.values import EvalError, TypeValue
from fakecp.gocompat import patterns

Scope = Mapping[str, Type]

_TYPE_CONSTANTS = {
    **{name: Type(name) for name in (*types.PRIMITIVES, "type", "net.IP", "net.CIDR")},
    "list": types.list_of(DYN),
    "map": Type("map", (DYN, DYN)),
    "null_type": types.NULL,
    OPTIONAL: types.optional_of(DYN),
    "google.protobuf.Duration": Type("duration"),
    "google.protobuf.Timestamp": Type("timestamp"),
}
_TIMESTAMP_SECONDS = range(-62_135_596_800, 253_402_300_800)
"""From the year 1 to the year 9999."""
_LITERAL_CHECKS: dict[str, Callable[[str], object]] = {
    "duration": times.parse_duration,
    "timestamp": times.parse_timestamp,
    "matches": patterns.compiled,
}


def check(tree: Expr, variables: Scope) -> list[Problem]:
    """A variable's name may have dots."""
    checker = _Checker()
    checker.visit(tree, variables)
    for node in tree.walk():
        node.type = checker.resolved(node.type, DYN)
    return checker.problems or list(_literal_problems(tree, mixed_allowed=False))


def _dotted(node: Expr) -> str:
    if node.kind == "select" and not node.optional and (prefix := _dotted(node.args[0])):
        return f"{prefix}.{node.name}"
    return node.name if node.kind == "variable" else ""


def _mismatch(node: Expr, expected: Type, found: Type) -> Problem:
    return node.at, f"expected type '{expected}' but found '{found}'"


class _Checker:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._bindings: types.Bindings = {}
        self._serials = itertools.count()

    def resolved(self, found: Type, unbound: Type | None = None) -> Type:
        return types.substitute(found, self._bindings, unbound)

    def visit(self, node: Expr, scope: Scope) -> Type:
        name = _dotted(node)
        if name in scope:
            node.kind, node.name, node.args, node.type = "variable", name, [], scope[name]
        elif name in _TYPE_CONSTANTS:
            node.kind, node.value, node.args = "literal", TypeValue(name), []
            node.type = Type("type", (_TYPE_CONSTANTS[name],))
        else:
            node.type = self.resolved(getattr(self, f"_{node.kind}")(node, scope))
        return node.type

    def _report(self, node: Expr, message: str) -> Type:
        self.problems.append((node.at, message))
        return ERROR

    def _fresh(self) -> Type:
        return Type(f"_var{next(self._serials)}")

    def _fit(self, found: list[Type], wanted: list[Type]) -> bool:
        trial = dict(self._bindings)
        if all(types.unify(first, second, trial) for first, second in zip(found, wanted, strict=True)):
            self._bindings = trial
            return True
        return False

    def _require(self, node: Expr, wanted: Type) -> bool:
        if not (fits := self._fit([node.type], [wanted])):
            self.problems.append(_mismatch(node, self.resolved(wanted, DYN), node.type))
        return fits

    def _literal(self, node: Expr, scope: Scope) -> Type:
        return Type(values.type_name(node.value))

    def _variable(self, node: Expr, scope: Scope) -> Type:
        return self._report(node, f"undeclared reference to '{node.name}' (in container '')")

    def _has(self, node: Expr, scope: Scope) -> Type:
        self._select(node, scope)
        return BOOL

    def _select(self, node: Expr, scope: Scope) -> Type:
        operand = self.visit(node.args[0], scope)
        holder, found = operand.params[0] if operand.name == OPTIONAL else operand, DYN
        if holder.name == "map":
            found = holder.params[1]
        elif holder.fields is not None:
            written, node.name = node.name, types.unescape(node.name)
            found = holder.fields.get(node.name) or self._report(node, f"undefined field '{written}'")
        elif not (holder.is_variable or holder in (DYN, ERROR)):
            self._report(node, f"type '{holder}' does not support field selection")
        return types.optional_of(found) if node.optional or operand.name == OPTIONAL else found

    def _method(self, node: Expr, scope: Scope) -> Type:
        if (qualified := f"{_dotted(node.args[0])}.{node.name}") in FUNCTIONS:
            node.kind, node.name, node.args = "call", qualified, node.args[1:]
        return self._call(node, scope)

    def _call(self, node: Expr, scope: Scope) -> Type:
        given = [self.visit(arg, scope) for arg in node.args]
        if node.name in ("_&&_", "_||_"):
            return BOOL if all([self._require(arg, BOOL) for arg in node.args]) else ERROR  # noqa: C419
        if node.name not in FUNCTIONS or node.name in environment.withheld:
            return self._variable(node, scope)
        results = []
        for overload in FUNCTIONS[node.name]:
            if overload.is_method == (node.kind == "method") and len(overload.params) == len(given):
                serial = next(self._serials)
                if self._fit(given, [types.renamed(param, serial) for param in overload.params]):
                    node.overloads += (overload,)
                    results.append(self.resolved(types.renamed(overload.result, serial)))
        if results:
            return results[0] if len(set(results)) == 1 else DYN
        shown = [str(self.resolved(each, DYN)) for each in given]
        receiver = f"{shown.pop(0)}." if node.kind == "method" else ""
        return self._report(
            node, f"found no matching overload for '{node.name}' applied to '{receiver}({', '.join(shown)})'"
        )

    def _joined(self, nodes: list[Expr], scope: Scope) -> Type:
        common = None
        for node in nodes:
            found = self.visit(node, scope)
            if node.if_present:
                found = self._fresh()
                self._require(node, types.optional_of(found))
            found = self.resolved(found)
            common = types.most_general(common or found, found) if self._fit([common or found], [found]) else DYN
        return common or self._fresh()

    def _list(self, node: Expr, scope: Scope) -> Type:
        return types.list_of(self._joined(node.args, scope))

    def _map(self, node: Expr, scope: Scope) -> Type:
        return Type("map", (self._joined(node.args[::2], scope), self._joined(node.args[1::2], scope)))

    def _macro(self, node: Expr, scope: Scope) -> Type:
        source, *parts = node.args
        self.visit(source, scope)
        if node.name == "bind":
            return self.visit(parts[0], {**scope, node.variables[0]: source.type})
        bound = self._bound(node, source)
        inner = {**scope, **dict(zip(node.variables, bound, strict=True))}
        last = [self.visit(part, inner) for part in parts][-1]
        results = {
            "filter": types.list_of(bound[0]),
            "map": types.list_of(last),
            "transformMap": Type("map", (bound[0], last)),
            "optMap": types.optional_of(last),
            "optFlatMap": types.optional_of(self._fresh()),
            "transformMapEntry": Type("map", (self._fresh(), self._fresh())),
        }
        if node.name in ("all", "exists"):
            self._require(parts[0], BOOL)
        elif (len(parts) == 2 or node.name in ("exists_one", "filter")) and not self._fit([parts[0].type], [BOOL]):
            # Upstream has turned the macro into a conditional by now.
            total = results.get(node.name, types.INT)
            self._report(
                node, f"found no matching overload for '_?_:_' applied to '({parts[0].type}, {total}, {total})'"
            )
        if node.name in ("optFlatMap", "transformMapEntry"):
            self._require(parts[-1], results[node.name])
        return results.get(node.name, BOOL)

    def _bound(self, node: Expr, source: Expr) -> tuple[Type, ...]:
        """The types of a macro's variables."""
        count, found = len(node.variables), source.type
        if node.name.startswith("opt"):
            value = DYN if found == DYN else self._fresh()
            self._require(source, types.optional_of(value))
            return (self.resolved(value),)
        if found.name == "list":
            return (types.INT, *found.params)[-count:]
        if found.name == "map":
            return found.params[:count]
        if found.is_variable or found in (DYN, ERROR):
            return (DYN,) * count
        must = "cannot be range of a comprehension (must be list, map, or dynamic)"
        return (self._report(source, f"expression of type '{found}' {must}"),) * count


def _literal_problems(node: Expr, *, mixed_allowed: bool) -> Iterator[Problem]:
    """What can be seen to fail before it runs, and lists or maps of several types."""
    if node.kind in ("call", "method") and node.name in _LITERAL_CHECKS:
        argument = node.args[node.kind == "method"]
        try:
            if isinstance(argument.value, str):
                _LITERAL_CHECKS[node.name](argument.value)
        except (ValueError, EvalError):
            yield argument.at, f"invalid {node.name} argument"
        if node.name == "timestamp" and type(argument.value) is int and argument.value not in _TIMESTAMP_SECONDS:
            yield argument.at, "invalid timestamp argument"
    if (
        node.name == "format"
        and node.kind == "method"
        and node.args[0].kind == "literal"
        and node.args[1].kind == "list"
    ):
        given = node.args[1].args
        for position, complaint in strings.format_problems(node.args[0].value, [arg.type.name for arg in given]):
            yield (node if position is None else given[position]).at, complaint
    if node.kind in ("list", "map") and not mixed_allowed:
        for group in [node.args] if node.kind == "list" else [node.args[::2], node.args[1::2]]:
            found = [(arg, arg.type.params[0] if arg.if_present and arg.type.params else arg.type) for arg in group]
            odd = (_mismatch(arg, found[0][1], kind) for arg, kind in found if kind != found[0][1])
            yield from itertools.islice(odd, 1 if node.kind == "list" else None)
    for arg in node.args:
        yield from _literal_problems(arg, mixed_allowed=mixed_allowed or (node.kind, node.name) == ("method", "format"))
