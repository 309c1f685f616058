"""Values that are either a count or a percentage, such as maxUnavailable."""

import re

from fakecp.api import field, names
from fakecp.api.field import Errors

_PERCENT = "[0-9]+%"


def percent(value: int | str | None) -> int | None:
    return int(value[:-1][:19]) if isinstance(value, str) and re.fullmatch(_PERCENT, value) else None


def figure(value: int | str | None) -> int:
    """The figure, whichever it is. Text that is no number counts as 0."""
    if isinstance(value, str):
        return percent(value) or (int(value) if re.fullmatch("[+-]?[0-9]{1,18}", value) else 0)
    return value or 0


def validate(path: str, value: int | str) -> Errors:
    if isinstance(value, int):
        yield from field.non_negative(path, value)
    elif percent(value) is None:
        text = "a valid percent string must be a numeric string followed by an ending '%'"
        yield field.invalid(path, value, names.regex_message(text, _PERCENT, "1%", "93%"))


def at_most_all(path: str, value: int | str) -> Errors:
    if (percent(value) or 0) > 100:
        yield field.invalid(path, value, "must not be greater than 100%")
