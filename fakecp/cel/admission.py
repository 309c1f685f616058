"""The expressions of webhooks and admission policies: what they can see, and how they fail."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from fakecp.api import field
from fakecp.api.meta import Object
from fakecp.cel import types
from fakecp.cel.program import Budget, InstantiationError, Program
from fakecp.cel.syntax import CompileError
from fakecp.cel.types import DYN, STRING, Type
from fakecp.cel.values import CostLimitExceeded, EvalError

MATCH_BUDGET = 2_500_000


def _object(type_name: str, texts: str, /, **others: Type | str) -> Type:
    typed = {name: types.parse(each) if isinstance(each, str) else each for name, each in others.items()}
    return Type(f"kubernetes.{type_name}", fields=dict.fromkeys(texts.split(), STRING) | typed)


_KIND = _object("GroupVersionKind", "group version kind")
_RESOURCE = _object("GroupVersionResource", "group version resource")
_REQUEST = _object(
    "AdmissionRequest",
    "subResource requestSubResource name namespace operation",
    kind=_KIND,
    requestKind=_KIND,
    resource=_RESOURCE,
    requestResource=_RESOURCE,
    userInfo=_object("UserInfo", "username uid", groups="list(string)", extra="map(string, list(string))"),
    dryRun="bool",
    options=DYN,
)
_CONDITION = _object("NamespaceCondition", "status type message reason", lastTransitionTime="timestamp")
_NAMESPACE = _object(
    "Namespace",
    "",
    metadata=_object(
        "NamespaceMetadata",
        "name generateName namespace UID resourceVersion",
        labels="map(string, string)",
        annotations="map(string, string)",
        creationTimestamp="timestamp",
        deletionTimestamp="timestamp",
        deletionGracePeriodSeconds="int",
        generation="int",
        finalizers="list(string)",
    ),
    spec=_object("NamespaceSpec", "", finalizers="list(string)"),
    status=_object("NamespaceStatus", "phase", conditions=types.list_of(_CONDITION)),
)
_AUTHORIZER = {"authorizer": types.parse("Authorizer"), "authorizer.requestResource": types.parse("ResourceCheck")}
_PLAIN_TYPES = (*types.PRIMITIVES, "duration", "timestamp", "null")


class OutOfBudget(Exception):
    def __init__(self) -> None:
        super().__init__("validation failed due to running out of cost budget, no further validation rules will be run")


@dataclass(frozen=True)
class Scope:
    has_params: bool = False
    has_authorizer: bool = True
    variables: tuple[tuple[str, Type], ...] | None = None
    """Those of a policy that come before the expression."""

    def with_variable(self, name: str, found: Type) -> Scope:
        return Scope(self.has_params, self.has_authorizer, (*(self.variables or ()), (name, _remembered(found))))

    def declarations(self) -> dict[str, Type]:
        declared = {"object": DYN, "oldObject": DYN, "request": _REQUEST, "namespaceObject": _NAMESPACE}
        if self.variables is not None:
            declared["variables"] = Type("kubernetes.variables", fields=dict(self.variables))
        return declared | ({"params": DYN} if self.has_params else {}) | (_AUTHORIZER if self.has_authorizer else {})


def _remembered(found: Type) -> Type:
    """A variable keeps only a plain type, or a list or map of one."""
    if found.name in ("list", "map"):
        return Type(found.name, tuple(map(_remembered, found.params)))
    return found if found.name in _PLAIN_TYPES else DYN


@functools.lru_cache(maxsize=4096)
def compiled(text: str, scope: Scope, *results: str) -> Program:
    """`results` are the types that it may have; without any, every type will do. Raises CompileError."""
    try:
        program = Program(text, scope.declarations())
    except InstantiationError as error:
        raise InstantiationError(f"program instantiation failed: {error}") from None
    except CompileError as error:
        raise CompileError(f"compilation failed: {error}") from None
    if results and (found := types.public_name(program.type)) not in results:
        wanted = results[0] if len(results) == 1 else f"one of [{' '.join(results)}]"
        raise CompileError(f"must evaluate to {wanted} but got {found}")
    return program


class Evaluation:
    """Runs expressions on the same inputs, out of one budget."""

    def __init__(self, scope: Scope, inputs: dict[str, Any], budget: Budget, variables: Iterable[Object] = ()) -> None:
        programs = {}
        for variable in variables:
            program = programs[variable["name"]] = compiled(variable["expression"], scope)
            scope = scope.with_variable(variable["name"], program.type)
        self._scope, self._budget = scope, budget
        self._inputs = dict(inputs)
        self._inputs["variables"] = _Variables(programs, self._inputs, budget)

    def result(self, text: str) -> Any:
        """The value, or an EvalError in its place. Raises OutOfBudget."""
        try:
            result = compiled(text, self._scope).run(self._inputs, self._budget)
        except (EvalError, CostLimitExceeded) as error:
            result = EvalError(f"expression '{text}' resulted in error: {error}")
        if self._budget.is_spent:
            raise OutOfBudget
        return result


class _Variables(dict[str, Any]):
    """Each is worked out when it is first read, and only once."""

    def __init__(self, programs: dict[str, Program], inputs: dict[str, Any], budget: Budget) -> None:
        self._programs, self._inputs, self._budget = programs, inputs, budget
        self._failures: dict[str, str] = {}

    def __missing__(self, name: str) -> Any:
        if name not in self._failures:
            try:
                return self.setdefault(name, self._programs[name].run(self._inputs, self._budget))
            except (EvalError, CostLimitExceeded) as error:
                self._failures[name] = f"composited variable {field.quote(name)} fails to evaluate: {error}"
        raise EvalError(self._failures[name])


def conditions_hold(conditions: list[Object], inputs: dict[str, Any]) -> bool:
    """For `matchConditions`. An error counts, as an EvalError, only if none of them is false."""
    evaluation = Evaluation(Scope("params" in inputs), inputs | {"namespaceObject": None}, Budget(MATCH_BUDGET))
    try:
        results = [evaluation.result(condition["expression"]) for condition in conditions]
    except OutOfBudget as error:
        raise EvalError(error) from None
    if any(result is False for result in results):
        return False
    if errors := [result for result in results if isinstance(result, EvalError)]:
        raise EvalError(field.aggregate(errors))
    return True
