"""Validation of the CEL rules in a CRD: their form, their types and what they may cost. Importing it imports CEL."""

import re

from fakecp.api import field
from fakecp.api.field import Errors, FieldError
from fakecp.api.meta import Object
from fakecp.cel import cost
from fakecp.cel.syntax import CompileError
from fakecp.kinds.apiextensions import internal
from fakecp.schema import json_path, rule_types
from fakecp.schema.rules import Rule
from fakecp.schema.structural import RULES

RULE_LIMIT = 10_000_000
SCHEMA_LIMIT = 100_000_000
_REASONS = ("FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired")
_LINE_BREAK = re.compile("[\n\r]")


def validate_form(path: str, schema: Object) -> Errors:
    for index, rule in enumerate(schema[RULES]):
        at, message = f"{path}.{RULES}[{index}]", rule.get("message", "")
        if not rule["rule"].strip():
            yield field.required(f"{at}.rule", "rule is not specified")
        elif message.isspace():
            yield field.invalid(f"{at}.message", message, "must be non-empty if specified")
        elif _LINE_BREAK.search(message.strip()):
            yield field.invalid(f"{at}.message", message, "must not contain line breaks")
        elif _LINE_BREAK.search(rule["rule"].strip()) and not message:
            yield field.required(f"{at}.message", "message must be specified if rule contains line breaks")
        if rule.get("messageExpression", "").isspace():
            yield field.required(f"{at}.messageExpression", "messageExpression must be non-empty if specified")
        if rule.get("reason", "FieldValueInvalid") not in _REASONS:
            yield field.not_supported(f"{at}.reason", rule["reason"], _REASONS)
        if "fieldPath" in rule:
            yield from _validate_field_path(f"{at}.fieldPath", rule["fieldPath"], schema)


def _validate_field_path(path: str, text: str, schema: Object) -> Errors:
    if text.isspace():
        yield field.invalid(path, text, "must be non-empty if specified")
    if _LINE_BREAK.search(text):
        yield field.invalid(path, text, "must not contain line breaks")
    try:
        json_path.follow(schema, text)
    except ValueError:
        yield field.invalid(path, text, "must be a valid path")


class Compilation:
    """Of all the rules in one schema."""

    def __init__(self, *, limits_each_rule: bool) -> None:
        self._limits_each_rule = limits_each_rule
        self._costs: list[tuple[int, str]] = []

    def validate(self, path: str, schema: Object, repeats: int | None, uncorrelatable: str) -> Errors:
        if (declared := rule_types.declare(schema)) is None:
            why = f"failed to construct type information for {RULES} rules: "
            why += "unable to convert structural schema to CEL declarations"
            yield FieldError("InternalError", f"{path}.{RULES}", f"Internal error: internal error: {why}")
            return
        if repeats is None:
            repeats = rule_types.MAX_REQUEST_BYTES // (declared.min_bytes + 1)
        for index, source in enumerate(schema[RULES]):
            at, rule, part, is_transition = f"{path}.{RULES}[{index}]", Rule(source, declared.type), "rule", False
            try:
                is_transition = rule.is_transition
                yield from self._count(at, part, rule.test.estimated_cost(declared.type) * repeats)
                if (part := "messageExpression") in source:
                    yield from self._count(at, part, rule.message.estimated_cost(declared.type))
            except CompileError as error:
                yield field.invalid(f"{at}.{part}", internal.rule(source), str(error))
            if is_transition and uncorrelatable:
                detail = f"oldSelf cannot be used on the uncorrelatable portion of the schema within {uncorrelatable}"
                yield field.invalid(f"{at}.rule", source["rule"], detail)
            elif not is_transition and "optionalOldSelf" in source:
                detail = "may not be set if oldSelf is not used in rule"
                yield field.invalid(f"{at}.optionalOldSelf", source["optionalOldSelf"], detail)

    def validate_total(self, path: str) -> Errors:
        total = sum(estimate for estimate, _ in self._costs)
        if total <= SCHEMA_LIMIT:
            return
        whole = "for entire OpenAPIv3 schema"
        for estimate, at in sorted(self._costs, key=lambda entry: -entry[0])[:4]:
            if estimate >= SCHEMA_LIMIT // 100:
                yield field.forbidden(at, f"contributed to estimated rule cost total exceeding cost limit {whole}")
        yield field.forbidden(path, _over_budget(f"{RULES} estimated rule cost total {whole}", total / SCHEMA_LIMIT))

    def _count(self, path: str, part: str, estimate: int) -> Errors:
        self._costs.append((min(estimate, cost.UNBOUNDED), f"{path}.{part}"))
        if self._limits_each_rule and estimate > RULE_LIMIT:
            yield field.forbidden(f"{path}.{part}", _over_budget(f"estimated {part} cost", estimate / RULE_LIMIT))


def _over_budget(what: str, factor: float) -> str:
    shown = "more than 100" if factor > 100 else f"{factor:.{6 if factor < 1.5 else 1}f}"
    advice = (
        "try simplifying the rule, or adding maxItems, maxProperties, and maxLength "
        "where arrays, maps, and strings are declared"
    )
    return f"{what} exceeds budget by factor of {shown}x ({advice})"
