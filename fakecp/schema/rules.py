"""The CEL rules in a CRD's schema, run against an object."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from fakecp.api import field
from fakecp.api.field import FieldError
from fakecp.api.meta import Object
from fakecp.cel import program, types
from fakecp.cel.program import Budget, Program
from fakecp.cel.syntax import CompileError
from fakecp.cel.types import Type
from fakecp.cel.values import NONE, CostLimitExceeded, EvalError, Maybe
from fakecp.gocompat import go_values
from fakecp.schema import json_path, rule_types, structural
from fakecp.schema.structural import ABSENT, RULES

_NO_FURTHER = "no further validation rules will be run"
_NO_SIGNATURE = "call arguments did not match a supported operator, function or macro signature"


class Rule:
    """Each expression is compiled on first use, and raises CompileError then."""

    def __init__(self, source: Object, self_type: Type) -> None:
        self.source = source
        old_type = types.optional_of(self_type) if source.get("optionalOldSelf") else self_type
        self._variables = {"self": self_type, "oldSelf": old_type}

    @cached_property
    def test(self) -> Program:
        return self._compiled("rule", "", types.BOOL, "cel expression must evaluate to a bool")

    @cached_property
    def message(self) -> Program:
        name = "messageExpression"
        return self._compiled(name, f"{name} ", types.STRING, f"{name} must evaluate to a string")

    @cached_property
    def is_transition(self) -> bool:
        return self.test.uses("oldSelf")

    @property
    def label(self) -> str:
        text: str = self.source.get("message") or self.source["rule"]
        return text.strip()

    def _compiled(self, part: str, prefix: str, wanted: Type, otherwise: str) -> Program:
        try:
            compiled = Program(self.source[part], self._variables)
        except program.InstantiationError as error:
            raise CompileError(f"{prefix or 'program '}instantiation failed: {error}") from None
        except CompileError as error:
            raise CompileError(f"{prefix}compilation failed: {error}") from None
        if compiled.type != wanted:
            raise CompileError(otherwise)
        return compiled


class Validator:
    """For one schema and all below it."""

    def __init__(self, schema: Object) -> None:
        self.schema = schema
        below = (schema.get("items"), *schema.get("properties", {}).values(), schema.get("additionalProperties"))
        inner = {id(part): Validator(part) for part in below if isinstance(part, dict)}
        self.inner: dict[int, Validator] = {
            identity: each for identity, each in inner.items() if each.inner or RULES in each.schema
        }

    @cached_property
    def rules(self) -> list[Rule]:
        declared = rule_types.declare(self.schema) if RULES in self.schema else None
        return [Rule(source, declared.type) for source in self.schema[RULES]] if declared else []

    def validate(self, value: Any, old: Any = ABSENT, path: str = "", *, ratchet: bool = True) -> Outcome:
        outcome = Outcome()
        try:
            outcome.visit(self, value, old, path, (value, old) if ratchet else None)
        except _Stop as stop:
            outcome.errors.append(stop.args[0])
        return outcome


class _Stop(Exception):
    """Carries the error that ends the validation."""


class Outcome:
    def __init__(self) -> None:
        self.errors: list[FieldError] = []
        self.tolerated: list[FieldError] = []
        """Failures of what the update has not changed."""
        self._budget = Budget()

    def visit(self, validator: Validator, value: Any, old: Any, path: str, nearest: tuple[Any, Any] | None) -> None:
        """`nearest` is the closest value, this or one around it, that has an old state, with that state."""
        if value is None:
            return
        if nearest and old is not ABSENT:
            nearest = (value, old)
        if validator.rules:
            for rule, problem, may_ratchet in self._failures(validator, value, old, path):
                unchanged = nearest and nearest[1] is not ABSENT and len(set(map(go_values.canonical, nearest))) == 1
                (self.tolerated if may_ratchet and unchanged and not rule.is_transition else self.errors).append(
                    problem
                )
        if validator.inner:
            for schema, item, at, before in structural.children(validator.schema, value, path, old):
                if inner := validator.inner.get(id(schema)):
                    self.visit(inner, item, before, at, nearest)

    def _failures(
        self, validator: Validator, value: Any, old: Any, path: str
    ) -> Iterator[tuple[Rule, FieldError, bool]]:
        schema, has_old = validator.schema, old is not ABSENT and old is not None
        kind, plain = schema.get("type", ""), {"self": rule_types.value_of(schema, value)}
        for rule in validator.rules:
            try:
                if rule.is_transition and has_old and "oldSelf" not in plain:
                    plain["oldSelf"] = rule_types.value_of(schema, old)
                variables = plain
                if rule.source.get("optionalOldSelf"):
                    variables = plain | {"oldSelf": Maybe(True, plain.get("oldSelf")) if has_old else NONE}
                elif rule.is_transition and not has_old:
                    continue
                if self._run(rule.test, variables, path, kind, f"rule: {rule.label}") is not True:
                    yield rule, self._refusal(rule, schema, path, plain), True
            except CompileError as error:
                yield rule, field.invalid(path, kind, f"rule compile error: {error}"), False
            except EvalError as error:
                detail = f"{error} evaluating rule"
                if str(error).startswith("no such overload"):
                    detail = f"'{error}': {_NO_SIGNATURE} for rule"
                yield rule, field.invalid(path, kind, f"{detail}: {rule.label}"), False

    def _run(self, compiled: Program, variables: dict[str, Any], path: str, kind: str, subject: str) -> Any:
        try:
            return compiled.run(variables, self._budget)
        except CostLimitExceeded as error:
            detail = f"'{error}': {_NO_FURTHER} due to call cost exceeds limit for {subject}"
            raise _Stop(field.invalid(path, kind, detail)) from None
        finally:
            if self._budget.is_spent:
                detail = f"validation failed due to running out of cost budget, {_NO_FURTHER}"
                raise _Stop(field.invalid(path, kind, detail))

    def _refusal(self, rule: Rule, schema: Object, path: str, variables: dict[str, Any]) -> FieldError:
        source, kind = rule.source, schema.get("type", "")
        message = rule.label if "message" in source else f"failed rule: {rule.label}"
        if "fieldPath" in source:
            below = json_path.follow(schema, source["fieldPath"])[0]
            path = structural.join(path, below)
        if "messageExpression" in source:
            subject = f"messageExpression: {field.quote(source['messageExpression'])}"
            with contextlib.suppress(EvalError):
                message = program.as_message(self._run(rule.message, variables, path, kind, subject)) or message
        refusals = {
            "FieldValueForbidden": field.forbidden(path, message),
            "FieldValueRequired": field.required(path, message),
            "FieldValueDuplicate": field.duplicate(path, kind),
        }
        return refusals.get(source.get("reason", ""), field.invalid(path, kind, message))
