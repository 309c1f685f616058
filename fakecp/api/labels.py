"""Label selectors, from a query string or from a LabelSelector object."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from fakecp.api import field, names
from fakecp.api.meta import Object

_TOKEN = re.compile(r"!=|==|[=!(),<>]|[^=!(),<>\s]+")
_SYMBOLS = {"!=", "==", "=", "!", "(", ")", ",", "<", ">"}
_OPERATORS = {"in": "In", "notin": "NotIn", "=": "In", "==": "In", "!=": "NotIn", ">": "Gt", "<": "Lt"}
_INTEGER = re.compile(r"[+-]?[0-9]{1,19}")


class Requirement(NamedTuple):
    key: str
    operator: str
    """In, NotIn, Exists, DoesNotExist, Gt or Lt."""
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        value = labels.get(self.key)
        if self.operator in ("In", "NotIn"):
            return (value in self.values) == (self.operator == "In")
        if self.operator in ("Exists", "DoesNotExist"):
            return (value is not None) == (self.operator == "Exists")
        if value is None or len(self.values) != 1 or not all(map(_INTEGER.fullmatch, (value, self.values[0]))):
            return False
        return int(value) > int(self.values[0]) if self.operator == "Gt" else int(value) < int(self.values[0])


class Selector(NamedTuple):
    requirements: tuple[Requirement, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        return all(requirement.matches(labels) for requirement in self.requirements)


EVERYTHING = Selector()
NOTHING = Selector((Requirement("", "In"),))


def requirements(expressions: list[Object] | None) -> tuple[Requirement, ...]:
    return tuple(Requirement(e["key"], e["operator"], tuple(e.get("values") or ())) for e in expressions or ())


def from_map(labels: Mapping[str, str] | None) -> Selector:
    return Selector(tuple(Requirement(key, "In", (value,)) for key, value in (labels or {}).items()))


def from_object(selector: Object | None) -> Selector:
    """A null LabelSelector selects nothing and an empty one everything."""
    if selector is None:
        return NOTHING
    return Selector(from_map(selector.get("matchLabels")).requirements + requirements(selector.get("matchExpressions")))


def to_text(selector: Object | None) -> str:
    """A LabelSelector in query syntax, as in a Scale's status."""
    parts = [(key, f"{key}={value}") for key, value in ((selector or {}).get("matchLabels") or {}).items()]
    for key, operator, values in requirements((selector or {}).get("matchExpressions")):
        bare = {"Exists": key, "DoesNotExist": f"!{key}"}.get(operator)
        parts.append((key, bare or f"{key} {operator.lower()} ({','.join(sorted(values))})"))
    return ",".join(text for _, text in sorted(parts, key=lambda part: part[0]))


def parse(text: str) -> Selector:
    """Raises ValueError with upstream's message."""
    tokens = ["", *reversed(_TOKEN.findall(text))]
    found: list[Requirement] = []
    while tokens[-1]:
        if tokens[-1] in _SYMBOLS - {"!"}:
            expected = "identifier after ','" if found else "!, identifier, or 'end of string'"
            raise ValueError(f"found '{tokens[-1]}', expected: {expected}")
        try:
            found.append(_requirement(tokens))
        except ValueError as error:
            raise ValueError(f"unable to parse requirement: {error}") from None
        if tokens[-1] and (separator := tokens.pop()) != ",":
            raise ValueError(f"found '{separator}', expected: ',' or 'end of string'")
        if not tokens[-1] and text.rstrip().endswith(","):
            raise ValueError("found '', expected: identifier after ','")
    return Selector(tuple(found))


def _requirement(tokens: list[str]) -> Requirement:
    negated = tokens[-1] == "!" and bool(tokens.pop())
    key = _identifier(tokens)
    if problems := names.qualified_name(key):
        raise ValueError(field.invalid("", key, "; ".join(problems)))
    if negated or tokens[-1] in ("", ","):
        return Requirement(key, "DoesNotExist" if negated else "Exists")
    symbol = tokens.pop()
    if symbol not in _OPERATORS:
        raise ValueError(f"found '{symbol}', expected: in, notin, =, ==, !=, gt, lt")
    if symbol in ("in", "notin"):
        values = _value_set(tokens)
    else:
        values = ("" if tokens[-1] in ("", ",") else _identifier(tokens),)
    errors = []
    if symbol in "<>" and not _INTEGER.fullmatch(values[0]):
        errors.append(field.invalid("values[0]", values[0], "for 'Gt', 'Lt' operators, the value must be an integer"))
    for index, value in enumerate(values):
        if problems := names.label_value(value):
            errors.append(field.invalid(f"values[{index}][{key}]", value, "; ".join(problems)))
    if errors:
        raise ValueError(field.aggregate(errors))
    return Requirement(key, _OPERATORS[symbol], values)


def _identifier(tokens: list[str]) -> str:
    if not tokens[-1] or tokens[-1] in _SYMBOLS:
        raise ValueError(f"found '{tokens[-1]}', expected: identifier")
    return tokens.pop()


def _value_set(tokens: list[str]) -> tuple[str, ...]:
    if tokens[-1] != "(":
        raise ValueError(f"found '{tokens[-1]}' expected: '('")
    opening = True
    values = set()
    while tokens.pop() != ")":
        present = bool(tokens[-1]) and tokens[-1] not in _SYMBOLS
        values.add(tokens.pop() if present else "")
        if tokens[-1] not in (",", ")"):
            expected = "',' or ')'" if present else "',', ')' or identifier" if opening else "',', or identifier"
            raise ValueError(f"found '{tokens[-1]}', expected: {expected}")
        opening = False
    return tuple(sorted(values))
