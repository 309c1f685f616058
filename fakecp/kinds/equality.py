"""Comparing parts of objects as upstream does, where a quantity is its amount and not its spelling."""

from typing import Any

from fakecp.api import quantity

_QUANTITY_FIELDS = frozenset({"limits", "requests", "overhead", "sizeLimit", "divisor"})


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
