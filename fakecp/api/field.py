"""Errors about one field of an object, worded as upstream words them. A path is text: `spec.containers[0].name`."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

NO_VALUE: Any = object()
IMMUTABLE = "field is immutable"


@dataclass(frozen=True, slots=True)
class FieldError:
    reason: str
    path: str
    message: str

    def __str__(self) -> str:
        return f"{self.path or '<nil>'}: {self.message}"


Errors = Iterator[FieldError]


def quote(text: str) -> str:
    """Go's %q."""
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(character: str) -> str:
    if character in '"\\\n\r\t\f\b':
        return json.dumps(character)[1:-1]
    if character.isprintable():
        return character
    code = ord(character)
    named = {7: "\\a", 11: "\\v"}.get(code)
    return named or (f"\\x{code:02x}" if code < 0x80 else f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}")


def render(value: Any) -> str:
    if isinstance(value, str):
        return quote(value)
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return text.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")


def _error(reason: str, title: str, path: str, value: Any, detail: str) -> FieldError:
    parts = [title] if value is NO_VALUE else [title, render(value)]
    return FieldError(reason, path, ": ".join([*parts, detail] if detail else parts))


def required(path: str, detail: str = "") -> FieldError:
    return _error("FieldValueRequired", "Required value", path, NO_VALUE, detail)


def invalid(path: str, value: Any, detail: str) -> FieldError:
    return _error("FieldValueInvalid", "Invalid value", path, value, detail)


def type_invalid(path: str, value: Any, detail: str) -> FieldError:
    return _error("FieldValueTypeInvalid", "Invalid value", path, value, detail)


def forbidden(path: str, detail: str) -> FieldError:
    return _error("FieldValueForbidden", "Forbidden", path, NO_VALUE, detail)


def duplicate(path: str, value: Any, detail: str = "") -> FieldError:
    return _error("FieldValueDuplicate", "Duplicate value", path, value, detail)


def not_found(path: str, value: Any) -> FieldError:
    return _error("FieldValueNotFound", "Not found", path, value, "")


def not_supported(path: str, value: Any, supported: Iterable[str]) -> FieldError:
    listed = ", ".join(map(quote, supported))
    return _error("FieldValueNotSupported", "Unsupported value", path, value, listed and f"supported values: {listed}")


def too_long(path: str, limit: int) -> FieldError:
    detail = f"may not be more than {limit} byte{'' if limit == 1 else 's'}"
    return _error("FieldValueTooLong", "Too long", path, NO_VALUE, detail)


def too_many(path: str, count: int, limit: int) -> FieldError:
    detail = f"must have at most {limit} item{'' if limit == 1 else 's'}"
    return _error("FieldValueTooMany", "Too many", path, count, detail)


def each_invalid(path: str, value: Any, details: Iterable[str]) -> Errors:
    for detail in details:
        yield invalid(path, value, detail)


def immutable(path: str, new: Any, old: Any) -> Errors:
    if new != old:
        yield invalid(path, new, IMMUTABLE)


def non_negative(path: str, value: int | None) -> Errors:
    if value is not None and value < 0:
        yield invalid(path, value, "must be greater than or equal to 0")


def aggregate(problems: Iterable[object]) -> str:
    """Several errors as one message, repeats left out."""
    messages = list(dict.fromkeys(map(str, problems)))
    return messages[0] if len(messages) == 1 else f"[{', '.join(messages)}]"
