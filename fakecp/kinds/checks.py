"""Small checks that many kinds share. Those that take an object and a field's name find the path themselves."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from fakecp.api import field, names, quantity
from fakecp.api.field import Errors
from fakecp.api.meta import Object

Check = Callable[[str, Any], Errors]

MAX_INT32 = 2**31 - 1
NOWHERE = "[]"
"""How upstream spells a path with one empty step."""
PROTOCOLS = ("SCTP", "TCP", "UDP")
CONDITION_REASON = "[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?"
HTTP_PATH = r"[A-Za-z0-9/\-._~%!$&'()*+,;=:]+"


def child(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def each(path: str, parent: Object, name: str) -> Iterator[tuple[str, Any]]:
    """The items of a list, with their paths."""
    for index, item in enumerate(parent.get(name) or ()):
        yield f"{child(path, name)}[{index}]", item


def indexed(path: str, items: Iterable[Any] | None) -> Iterator[tuple[str, Any]]:
    for index, item in enumerate(items or ()):
        yield f"{path}[{index}]", item


def present(path: str, parent: Object, *required: str, detail: str = "") -> Errors:
    for name in required:
        if not parent.get(name):
            yield field.required(child(path, name), detail)


def syntax(path: str, parent: Object, name: str, rule: names.Rule) -> Errors:
    """For a field that may be absent."""
    if (value := parent.get(name)) is not None:
        for problem in rule(value):
            yield field.invalid(child(path, name), value, problem)


def required_syntax(path: str, parent: Object, name: str, rule: names.Rule) -> Errors:
    yield from syntax(path, parent, name, rule) if parent.get(name) else present(path, parent, name)


def one_of(path: str, parent: Object, name: str, supported: Sequence[str]) -> Errors:
    """For a field that may be absent."""
    if (value := parent.get(name)) is not None and value not in supported:
        yield field.not_supported(child(path, name), value, supported)


def required_one_of(path: str, parent: Object, name: str, supported: Sequence[str], detail: str = "") -> Errors:
    yield from one_of(path, parent, name, supported) if parent.get(name) else present(path, parent, name, detail=detail)


def repeated(path: str, value: Any, seen: set[Any]) -> Errors:
    if value in seen:
        yield field.duplicate(path, value)
    seen.add(value)


def port(path: str, value: int | str) -> Errors:
    yield from field.each_invalid(
        path, value, names.port_name(value) if isinstance(value, str) else names.port_number(value)
    )


def non_negative(path: str, parent: Object, *keys: str) -> Errors:
    for key in keys:
        if (parent.get(key) or 0) < 0:
            yield from field.non_negative(f"{path}.{key}", parent[key])


def between(path: str, value: int | None, low: int, high: int) -> Errors:
    if value is not None and not low <= value <= high:
        yield field.invalid(path, value, f"must be between {low} and {high}, inclusive")


def no_backsteps(path: str, value: str) -> Errors:
    if ".." in value.split("/"):
        yield field.invalid(path, value, "must not contain '..'")


def descending_path(path: str, value: str) -> Errors:
    if value.startswith("/"):
        yield field.invalid(path, value, "must be a relative path")
    yield from no_backsteps(path, value)


def as_prefix(rule: names.Rule) -> names.Rule:
    """A prefix may end in a dash."""
    return lambda value: rule(value[:-2] + "a" if len(value) > 1 and value.endswith("-") else value)


def non_negative_quantity(path: str, text: str) -> Errors:
    if quantity.parse(text).nanos < 0:
        yield field.invalid(path, text, "must be greater than or equal to 0")


def positive_quantity(path: str, text: str) -> Errors:
    if quantity.parse(text).nanos <= 0:
        yield field.invalid(path, text, "must be greater than zero")


def driver_name(path: str, name: str) -> Errors:
    if not name:
        yield field.required(path)
    if len(name.encode()) > 63:
        yield field.too_long(path, 63)
    yield from field.each_invalid(path, name, names.dns_subdomain(name.lower()))


def domain_name(path: str, text: str) -> Errors:
    """Fully qualified, with or without the final dot."""
    name = text.removesuffix(".")
    if not text:
        yield field.required(path)
    elif problems := names.dns_subdomain(name):
        yield field.invalid(path, name, ",".join(problems))
    elif "." not in name:
        yield field.invalid(path, name, "should be a domain with at least two segments separated by dots")
    elif label := next(filter(names.dns_label, name.split(".")), None):
        yield field.invalid(path, label, ",".join(names.dns_label(label)))


def domain_prefixed_path(path: str, text: str) -> Errors:
    host, _, rest = text.partition("/")
    if not text:
        yield field.required(path)
    elif not host or not rest:
        yield field.invalid(path, text, 'must be a domain-prefixed path (such as "acme.io/foo")')
    else:
        yield from field.each_invalid(path, host, names.dns_subdomain(host))
        if not re.fullmatch(HTTP_PATH, rest):
            yield field.invalid(path, rest, f"Invalid path (regex used for validation is '{HTTP_PATH}')")


def conditions(path: str, status: Object) -> Errors:
    """The standard form, metav1.Condition."""
    seen: set[str] = set()
    for at, condition in each(path, status, "conditions"):
        yield from repeated(f"{at}.type", condition["type"], seen)
        yield from syntax(at, condition, "type", names.qualified_name)
        yield from one_of(at, condition, "status", ("False", "True", "Unknown"))
        if (generation := condition.get("observedGeneration", 0)) < 0:
            yield field.invalid(f"{at}.observedGeneration", generation, "must be greater than or equal to zero")
        yield from present(at, condition, "lastTransitionTime")
        yield from required_syntax(at, condition, "reason", _condition_reason)
        for name, limit in (("reason", 1024), ("message", 32768)):
            if len(condition[name].encode()) > limit:
                yield field.too_long(f"{at}.{name}", limit)


def _condition_reason(value: str) -> list[str]:
    text = (
        "a condition reason must start with alphabetic character, optionally followed by a string of alphanumeric "
        "characters or '_,:', and must end with an alphanumeric character or '_'"
    )
    examples = ("my_name", "MY_NAME", "MyName", "ReasonA,ReasonB", "ReasonA:ReasonB")
    return [] if re.fullmatch(CONDITION_REASON, value) else [names.regex_message(text, CONDITION_REASON, *examples)]


def abridged(items: Iterable[str], limit: int = 3, empty: str = "") -> str:
    """A table cell that names the first few and counts the rest."""
    listed = list(items)
    more = f" + {len(listed) - limit} more..." if len(listed) > limit else ""
    return ",".join(listed[:limit]) + more or empty
