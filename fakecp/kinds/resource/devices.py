"""What claims, classes and slices check alike: bounded lists, names, selectors and drivers' configuration."""

import re
from typing import Any

import orjson

from fakecp.api import field, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks

MAX_ITEMS, MAX_TEXT_BYTES = 32, 10 * 1024
_IDENTIFIER = "[A-Za-z_][A-Za-z0-9_]*"
_IDENTIFIER_RULE = (
    "a valid C identifier must start with alphabetic character or '_', followed by a string of alphanumeric "
    "characters or '_'"
)


def items(path: str, parent: Object, name: str, check: checks.Check, limit: int | None = MAX_ITEMS) -> Errors:
    for at, item in checks.each(path, parent, name):
        yield from check(at, item)
    if limit and len(parent.get(name) or ()) > limit:
        yield field.too_many(f"{path}.{name}", len(parent[name]), limit)


def unique(path: str, parent: Object, name: str, key: str = "") -> Errors:
    """The items are told apart by their field `key`, or without one by themselves."""
    seen: set[str] = set()
    for at, item in checks.each(path, parent, name):
        yield from checks.repeated(f"{at}.{key}", item[key], seen) if key else checks.repeated(at, item, seen)


def at_most(path: str, text: str, limit: int) -> Errors:
    if len(text.encode()) > limit:
        yield field.too_long(path, limit)


def pool_name(path: str, name: str) -> Errors:
    if not name:
        yield field.required(path)
        return
    yield from at_most(path, name, 253)
    for part in name.split("/"):
        yield from field.each_invalid(path, part, names.dns_subdomain(part))


def attribute_name(path: str, name: str) -> Errors:
    *domains, identifier = name.split("/")
    if not name:
        yield field.required(path, "name required")
    elif len(domains) < 2:
        for domain in domains:
            yield from (
                checks.driver_name(path, domain) if domain else [field.required(path, "the domain must not be empty")]
            )
        if not identifier:
            yield field.required(path, "the name must not be empty")
            return
        yield from at_most(path, identifier, 32)
        if not re.fullmatch(_IDENTIFIER, identifier):
            detail = names.regex_message(_IDENTIFIER_RULE, _IDENTIFIER, "my_name", "MY_NAME", "MyName")
            yield field.invalid(path, identifier, detail)


def selector(path: str, entry: Object) -> Errors:
    if "cel" not in entry:
        yield field.required(f"{path}.cel")
        return
    at, text = f"{path}.cel.expression", entry["cel"]["expression"]
    yield from list(at_most(at, text, MAX_TEXT_BYTES)) or field.each_invalid(at, text, _expression_problems(text))


def _expression_problems(text: str) -> list[str]:
    from fakecp.cel import devices, syntax, types

    try:
        found = devices.compiled(text).type
    except syntax.CompileError as error:
        return [f"compilation failed: {error}"]
    return [] if found in (types.BOOL, types.DYN) else [f"must evaluate to bool or the unknown type, not {found}"]


def configuration(path: str, entry: Object) -> Errors:
    if opaque := entry.get("opaque"):
        yield from checks.driver_name(f"{path}.opaque.driver", opaque["driver"])
        yield from driver_data(f"{path}.opaque.parameters", opaque["parameters"])
    else:
        yield field.required(f"{path}.opaque")


def driver_data(path: str, value: Any) -> Errors:
    if value is None:
        yield field.required(path)
    elif len(orjson.dumps(value)) > MAX_TEXT_BYTES:
        yield field.too_long(path, MAX_TEXT_BYTES)
    elif not isinstance(value, dict):
        yield field.invalid(path, "<value omitted>", "parameters must be a valid JSON object")
