"""JSON values as Go compares and prints them."""

from decimal import Decimal
from typing import Any

import orjson

from fakecp.api.field import quote

_TYPE_NAMES = {
    dict: "map[string]interface {}",
    list: "[]interface {}",
    str: "string",
    bool: "bool",
    int: "int64",
    float: "float64",
}


def canonical(value: Any) -> str:
    """JSON with sorted keys. Unlike `==` it tells true from 1."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()


def sorted_keys(value: Any) -> Any:
    """A copy in the order in which Go writes maps."""
    return orjson.loads(canonical(value))


def type_name(value: Any) -> str:
    """Go's %T."""
    return _TYPE_NAMES.get(type(value), "<nil>")


def float_text(number: float) -> str:
    """Go's %v for a float64."""
    if number != number or number in (float("inf"), float("-inf")):
        return "NaN" if number != number else "+Inf" if number > 0 else "-Inf"
    exact = Decimal(repr(float(number))).normalize()
    if -4 <= exact.adjusted() < 6:
        return f"{exact:f}"
    mantissa, _, exponent = f"{exact:e}".partition("e")
    return f"{mantissa}e{int(exponent):+03}"


def text(value: Any) -> str:
    """Go's %v."""
    if isinstance(value, dict):
        return "map[" + " ".join(f"{name}:{text(value[name])}" for name in sorted(value)) + "]"
    if isinstance(value, list):
        return "[" + " ".join(map(text, value)) + "]"
    if isinstance(value, float):
        return float_text(value)
    return "<nil>" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def literal(value: Any) -> str:
    """Go's %#v."""
    if isinstance(value, dict):
        parts = [f"{quote(name)}:{literal(item)}" for name, item in sorted(value.items())]
    elif isinstance(value, list):
        parts = [literal(item) for item in value]
    else:
        return "interface {}(nil)" if value is None else quote(value) if isinstance(value, str) else text(value)
    return f"{type_name(value)}{{{', '.join(parts)}}}"
