"""JSON values as Go prints them, for the messages that quote one."""

from typing import Any

from fakecp.api.field import quote

_TYPE_NAMES = {
    dict: "map[string]interface {}",
    list: "[]interface {}",
    str: "string",
    bool: "bool",
    int: "int64",
    float: "float64",
}


def type_name(value: Any) -> str:
    """`%T`."""
    return _TYPE_NAMES.get(type(value), "<nil>")


def plain(value: Any) -> str:
    """`%v`."""
    if isinstance(value, dict):
        return f"map[{' '.join(f'{name}:{plain(item)}' for name, item in sorted(value.items()))}]"
    if isinstance(value, list):
        return f"[{' '.join(map(plain, value))}]"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "<nil>" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def literal(value: Any) -> str:
    """`%#v`."""
    if isinstance(value, dict):
        parts = [f"{quote(name)}:{literal(item)}" for name, item in sorted(value.items())]
    elif isinstance(value, list):
        parts = [literal(item) for item in value]
    else:
        return "interface {}(nil)" if value is None else quote(value) if isinstance(value, str) else plain(value)
    return f"{type_name(value)}{{{', '.join(parts)}}}"
