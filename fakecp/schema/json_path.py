"""The JSONPath of printer columns, and the plainer paths of selectable fields and of a rule's `fieldPath`."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

from fakecp.api.meta import Object
from fakecp.gocompat import go_values
from fakecp.schema import structural

Step = Callable[[Any], list[Any]]

_STEP = re.compile(r"""\.\.|\.?((?:\\.|[^.,\[\]$@{}\s\\])+)|\[\?\((.*?)\)\]|\[([^\]]*)\]|[.$@\s]""")
_COMPARISON = re.compile(r"([^!<>=]+)([!<>=]+)(.+)")
_OPERATORS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt}
_OPERATORS |= {"<=": operator.le, ">=": operator.ge}


class JsonPath:
    def __init__(self, text: str) -> None:
        """Raises ValueError."""
        self._steps: list[Step] = []
        position = 0
        while position < len(text):
            if (match := _STEP.match(text, position)) is None:
                raise ValueError(f"cannot read {text[position:]!r}")
            name, condition, subscript = match.groups()
            if match[0] == "..":
                self._steps.append(lambda value: list(_descendants(value)))
            elif name:
                self._steps.append(_members if name == "*" else _field(name.replace("\\", "")))
            elif condition is not None:
                self._steps.append(_filter(condition))
            elif subscript is not None:
                self._steps.append(_union([_subscript(part.strip()) for part in subscript.split(",")]))
            position = match.end()

    def find(self, value: Any) -> list[Any]:
        """Nothing where the path does not fit the value."""
        found = [value]
        try:
            for step in self._steps:
                found = [inner for each in found for inner in step(each)]
        except (TypeError, IndexError, ValueError):
            return []
        return found


def _members(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []


def _descendants(value: Any) -> Iterator[Any]:
    if members := _members(value):
        yield value
        for member in members:
            yield from _descendants(member)


def _field(name: str) -> Step:
    return lambda value: [value[name]] if isinstance(value, dict) and name in value else []


def _union(steps: list[Step]) -> Step:
    return lambda value: [found for step in steps for found in step(value)]


def _subscript(text: str) -> Step:
    if re.fullmatch(r"'[^']*'", text):
        return JsonPath("." + text[1:-1]).find
    bounds = [int(part) if part else None for part in (":" if text == "*" else text).split(":")]
    if len(bounds) > 3:
        raise ValueError(f"invalid array index {text}")

    def pick(value: Any) -> list[Any]:
        if not isinstance(value, list):
            raise TypeError
        return value[slice(*bounds)] if len(bounds) > 1 else [value[bounds[0] or 0]]

    return pick


def _operand(text: str) -> Step:
    text = text.strip()
    if text[:1] in ("'", '"'):
        return lambda _: [text[1:-1]]
    if text in ("true", "false"):
        return lambda _: [text == "true"]
    if re.fullmatch(r"[-+]?[0-9.]+", text):
        return lambda _: [float(text)]
    return JsonPath(text).find


def _filter(text: str) -> Step:
    match = _COMPARISON.fullmatch(text)
    left, right = _operand(match[1] if match else text), _operand(match[3] if match else text)

    def holds(item: Any) -> bool:
        first, second = left(item), right(item)
        if match is None or not first or not second:
            return bool(first and second)
        if match[2] not in _OPERATORS:
            raise ValueError(match[2])
        return bool(_OPERATORS[match[2]](first[0], second[0]))

    return lambda value: [item for item in value if holds(item)] if isinstance(value, list) else []


def printed(value: Any) -> str:
    if isinstance(value, dict | list):
        return go_values.canonical(value).replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")
    return "<no value>" if value is None else go_values.text(value)


def follow(schema: Object, text: str, *, brackets: bool = True) -> tuple[str, Object]:
    """Where a path of `.name` and `['name']` leads: as a field path, and in the schema. Raises ValueError."""
    tokens = re.findall(r"'(?:\\.|[^'\\])*'?|[.\[\]]|[^.\[\]]+", text)[::-1]
    path = ""
    while tokens:
        opening = tokens.pop()
        if opening not in ("[", "."):
            raise ValueError(f"expected [ or . but got: {opening}")
        if opening == "[" and not brackets:
            raise ValueError("array notation is not allowed")
        if not tokens:
            raise ValueError("unexpected end of JSON path")
        name = tokens.pop()
        if opening == "[":
            if len(name) < 2 or name[0] != "'" or name[-1] != "'" or not tokens or tokens.pop() != "]":
                raise ValueError(f"expected single quoted string but got {name}")
            name = re.sub(r"\\(.)", r"\1", name[1:-1])
        if (inner := structural.child(schema, name)) is None:
            raise ValueError("does not refer to a valid field")
        path = structural.join(path, name) if "properties" in schema else f"{path}[{name}]"
        schema = inner
    return path, schema
