"""Functions on text."""

import math
import re
import string
from typing import Any

from fakecp.api import field
from fakecp.cel import values
from fakecp.cel.library import conversions, overloads, times
from fakecp.cel.library.overloads import Library, same_size, searching, traversal, twice
from fakecp.cel.types import PUBLIC_NAMES
from fakecp.cel.values import CostLimitExceeded, Duration, EvalError, Timestamp, TypeValue
from fakecp.gocompat import go_values, patterns

LIBRARY = Library()
MAX_TEXT = 2**24
"""`replace`, `join` and `format` can multiply their input, so they stop where the cost limit surely would."""

_function, _method = LIBRARY.function, LIBRARY.method
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_UPPER = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)
_QUOTED = str.maketrans({raw: f"\\{letter}" for raw, letter in zip('\a\b\f\n\r\t\v\\"', 'abfnrtv\\"', strict=True)})
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+")
_PLACEHOLDER = re.compile(r"%(?:\.([0-9]{1,9}))?(.?)")
_CLAUSES = {
    "d": (("int", "uint"), "decimal clause can only be used on integers"),
    "f": (("double",), "fixed-point clause can only be used on doubles"),
    "e": (("double",), "scientific clause can only be used on doubles"),
    "b": (("int", "uint", "bool"), "only integers and bools can be formatted as binary"),
    "o": (("int", "uint"), "octal clause can only be used on integers"),
    **dict.fromkeys(
        "xX", (("int", "uint", "string", "bytes"), "only integers, byte buffers, and strings can be formatted as hex")
    ),
}


def _regex(pattern: str, complaint: str = "") -> Any:
    try:
        return patterns.compiled(pattern)
    except ValueError as error:
        raise EvalError(f"{complaint}{error}") from None


def _matches(text: str, pattern: str) -> bool:
    return _regex(pattern).search(text) is not None


def _find_all(text: str, pattern: str, limit: int = -1) -> list[str]:
    found: list[str] = []
    end = -1
    for match in _regex(pattern, "Illegal regex: ").finditer(text):
        if len(found) == limit:
            break
        # Go leaves out an empty match right behind another.
        if match.end() != end:
            found.append(match.group())
        end = match.end()
    return found


def _within(text: str, position: int) -> int:
    if not 0 <= position <= len(text):
        raise EvalError(f"index out of range: {position}")
    return position


def _substring(text: str, start: int, end: int | None = None) -> str:
    if end is not None and start > end:
        raise EvalError(f"invalid substring range. start: {start}, end: {end}")
    return text[_within(text, start) : None if end is None else _within(text, end)]


def _index_of(text: str, part: str, start: int = 0) -> int:
    return text.find(part, _within(text, min(start, len(text))))


def _last_index_of(text: str, part: str, start: int | None = None) -> int:
    if start is None:
        return text.rfind(part)
    if part and start >= len(text):
        return -1
    return text.rfind(part, 0, _within(text, min(start, len(text))) + len(part))


def _bounded(length: int) -> None:
    if length > MAX_TEXT:
        raise CostLimitExceeded


def _replace(text: str, old: str, new: str, limit: int = -1) -> str:
    _bounded(text.count(old) * len(new))
    return text.replace(old, new, limit)


def _split(text: str, separator: str, limit: int = -1) -> list[str]:
    if limit == 0:
        return []
    if separator:
        return text.split(separator, max(limit - 1, -1))
    return [*text[: limit - 1], text[limit - 1 :]] if 0 < limit < len(text) else list(text)


def _join(items: list[Any], separator: str = "") -> str:
    for item in items:
        if not isinstance(item, str):
            raise EvalError(f"join: invalid input: {go_values.text(item)}")
    _bounded(sum(map(len, items)) + len(items) * len(separator))
    return separator.join(items)


def _quote(text: str) -> str:
    return f'"{text.translate(_QUOTED)}"'


def _plain(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_nested, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(sorted(f'{_nested(key)}:{_nested(item)}' for key, item in value.items()))}}}"
    if isinstance(value, Timestamp | Duration):
        return times.timestamp_text(value) if isinstance(value, Timestamp) else times.duration_text(value)
    if isinstance(value, bytes):
        try:
            return conversions.decoded(value)
        except EvalError as error:
            raise EvalError(f'error during formatting: could not convert argument "{error}" to string') from None
    if isinstance(value, TypeValue):
        return value.name
    if isinstance(value, values.Maybe | values.Opaque):
        kinds = "strings, bools, bytes, ints, doubles, maps, lists, types, durations, and timestamps"
        given = values.type_of(value).name
        raise EvalError(f"error during formatting: string clause can only be used on {kinds}, was given {given}")
    return "null" if value is None else go_values.text(value)


def _nested(value: Any) -> str:
    if isinstance(value, Timestamp | Duration):
        return f'{values.type_name(value)}("{_plain(value)}")'
    if isinstance(value, str | bytes):
        return ("b" if isinstance(value, bytes) else "") + field.quote(_plain(value))
    if isinstance(value, float):
        return f"{value:.6f}" if math.isfinite(value) else f'"{_plain(value)}"'
    return _plain(value)


def _misfit(letter: str, type_name: str) -> str:
    if letter == "s":
        return ""
    if letter not in _CLAUSES:
        return f'could not parse formatting clause: unrecognized formatting clause "{letter}"'
    accepted, complaint = _CLAUSES[letter]
    return (
        ""
        if type_name in (*accepted, "dyn")
        else f"error during formatting: {complaint}, was given {PUBLIC_NAMES.get(type_name, type_name)}"
    )


def format_problems(template: str, type_names: list[str]) -> list[tuple[int | None, str]]:
    """What is wrong with a call of `format`, if anything, and with which of its arguments."""
    letters = [match[2] for match in _PLACEHOLDER.finditer(template) if match[0] != "%%"]
    for position, letter in enumerate(letters):
        if position == len(type_names):
            return [(None, f"index {position} out of range")]
        if complaint := _misfit(letter, type_names[position]):
            return [(position if letter in _CLAUSES else None, complaint)]
    surplus = f"too many arguments supplied to string.format (expected {len(letters)}, got {len(type_names)})"
    return [(None, surplus)] if len(type_names) > len(letters) else []


def _clause(letter: str, precision: int, value: Any) -> str:
    if complaint := _misfit(letter, values.type_name(value)):
        raise EvalError(complaint)
    if letter == "s":
        return _plain(value)
    if isinstance(value, str | bytes):
        digits = (value.encode() if isinstance(value, str) else value).hex()
        return digits.upper() if letter == "X" else digits
    _bounded(precision)
    return _decimal(letter, precision, value) if letter in "fe" else format(value, letter)


def _decimal(letter: str, precision: int, number: float) -> str:
    """As an English reader would write it. In the scientific form upstream takes the precision for a width."""
    if not math.isfinite(number):
        text = "NaN" if math.isnan(number) else "∞" if number > 0 else "-∞"
    elif letter == "f":
        text = f"{number:,.{precision}f}"
    else:
        digits, _, exponent = f"{number:.6e}".partition("e")
        text = f"{digits}×10{exponent.translate(_RAISED)}"
    return text.rjust(precision) if letter == "e" else text


def _format(template: str, args: list[Any]) -> str:
    used = 0

    def fill(match: re.Match[str]) -> str:
        nonlocal used
        if match[0] == "%%":
            return "%"
        if used >= len(args):
            raise EvalError(f"index {used} out of range")
        used += 1
        return _clause(match[2], int(match[1] or 6), args[used - 1])

    return _PLACEHOLDER.sub(fill, template)


def _of_part(text: int, part: int) -> int:
    return traversal(part)


_method("contains", "string, string -> bool", str.__contains__, lambda text, part: traversal(text) * traversal(part))
_method("startsWith", "string, string -> bool", str.startswith, _of_part)
_method("endsWith", "string, string -> bool", str.endswith, _of_part)
_method("matches", "string, string -> bool", _matches, searching)
_function("matches", "string, string -> bool", _matches)
_method("find", "string, string -> string", lambda *args: "".join(_find_all(args[0], args[1], 1)), searching, same_size)
_method("charAt", "string, int -> string", lambda text, position: text[_within(text, position) : position + 1])
_method("lowerAscii", "string -> string", lambda text: text.translate(_LOWER), traversal, same_size)
_method("upperAscii", "string -> string", lambda text: text.translate(_UPPER), traversal, same_size)
_method("trim", "string -> string", str.strip, traversal, same_size)
_method("format", "string, list(dyn) -> string", _format, traversal)
_function("strings.quote", "string -> string", _quote, traversal, lambda size: size * 2 + 2)
_method("join", "list(string) -> string", _join, overloads.same_size)
_method("join", "list(string), string -> string", _join, overloads.same_size)
for _more in ("", ", int"):
    _method("findAll", f"string, string{_more} -> list(string)", _find_all, searching, same_size)
    _method("indexOf", f"string, string{_more} -> int", _index_of, traversal)
    _method("lastIndexOf", f"string, string{_more} -> int", _last_index_of, traversal)
    _method("replace", f"string, string, string{_more} -> string", _replace, twice)
    _method("split", f"string, string{_more} -> list(string)", _split, twice, same_size)
    _method("substring", f"string, int{_more} -> string", _substring, traversal, same_size)
