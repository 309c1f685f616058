"""The small checks that the rules are made of. Each takes an object, its path, and the names of its fields."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from fakecp.api import field, names, quantity
from fakecp.api.field import Errors
from fakecp.api.meta import Object

T = TypeVar("T")
Check = Callable[[str, Any], Errors]

MAX_INT32 = 2**31 - 1
_PERCENT = "[0-9]+%"
_QUANTITY_FIELDS = frozenset({"limits", "requests", "overhead", "sizeLimit", "divisor"})


def each(path: str, items: Iterable[T] | None) -> Iterator[tuple[str, T]]:
    for index, item in enumerate(items or ()):
        yield f"{path}[{index}]", item


def present(path: str, holder: Object, *keys: str, detail: str = "") -> Errors:
    for key in keys:
        if not holder.get(key):
            yield field.required(f"{path}.{key}", detail)


def spelt(path: str, holder: Object, key: str, rule: names.Rule) -> Errors:
    if key in holder:
        for problem in rule(holder[key]):
            yield field.invalid(f"{path}.{key}", holder[key], problem)


def named(path: str, holder: Object, key: str, rule: names.Rule) -> Errors:
    """Both present and well spelt."""
    return spelt(path, holder, key, rule) if holder.get(key) else present(path, holder, key)


def one_of(path: str, holder: Object, key: str, supported: Collection[str]) -> Errors:
    if key in holder and holder[key] not in supported:
        yield field.not_supported(f"{path}.{key}", holder[key], supported)


def chosen(path: str, holder: Object, key: str, supported: Collection[str], detail: str = "") -> Errors:
    """Both present and supported."""
    return one_of(path, holder, key, supported) if holder.get(key) else present(path, holder, key, detail=detail)


def non_negative(path: str, holder: Object, *keys: str) -> Errors:
    for key in keys:
        if (holder.get(key) or 0) < 0:
            yield from field.non_negative(f"{path}.{key}", holder[key])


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


def percent(value: int | str | None) -> int | None:
    return int(value[:-1][:19]) if isinstance(value, str) and re.fullmatch(_PERCENT, value) else None


def number_or_percent(value: int | str | None) -> int:
    """The figure, whichever it is. Text that is no number counts as 0."""
    if isinstance(value, str):
        return percent(value) or (int(value) if re.fullmatch("[+-]?[0-9]{1,18}", value) else 0)
    return value or 0


def count_or_percent(path: str, value: int | str) -> Errors:
    if isinstance(value, int):
        yield from field.non_negative(path, value)
    elif percent(value) is None:
        text = "a valid percent string must be a numeric string followed by an ending '%'"
        yield field.invalid(path, value, names.regex_message(text, _PERCENT, "1%", "93%"))


def at_most_all(path: str, value: int | str) -> Errors:
    if (percent(value) or 0) > 100:
        yield field.invalid(path, value, "must not be greater than 100%")


def go_list(problems: Sequence[str]) -> str:
    """Go's %v of a list of strings."""
    return f"[{' '.join(problems)}]"


def same(first: Any, second: Any) -> bool:
    """Equal, where `1Ki` equals `1024`."""
    return bool(first == second or _by_amount(first) == _by_amount(second))


def _by_amount(value: Any, is_quantity: bool = False) -> Any:
    if isinstance(value, list):
        return [_by_amount(item) for item in value]
    if isinstance(value, dict):
        return {key: _by_amount(item, is_quantity or key in _QUANTITY_FIELDS) for key, item in value.items()}
    try:
        return quantity.parse(value).nanos if is_quantity and isinstance(value, str) else value
    except ValueError:
        return value
