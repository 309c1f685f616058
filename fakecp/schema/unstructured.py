"""Upstream turns the result of a strategic patch or an apply into a struct without going through JSON text.

That takes `2.0` for an integer, and has words of its own for a wrong type.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from fakecp.gocompat import go_values
from fakecp.schema.decode import DecodeError, TypeMismatch

T = TypeVar("T")

_RESTORED = {"map": "map from", "array": "slice from", "bytes": "slice from", "object": "struct from:"}
_CONTAINERS: dict[type, str] = {dict: "map", list: "slice"}
_SCALARS = ("string", "bool", "int32", "int64", "float64")


def convert(decode: Callable[[Any], T], value: Any) -> T:
    """Raises DecodeError."""
    try:
        return decode(value)
    except TypeMismatch as error:
        if isinstance(error.value, float) and error.value.is_integer() and "int" in error.node.type.lower():
            return convert(decode, _with_integers(value))
        raise DecodeError(_reworded(error)) from None


def _with_integers(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_integers(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_integers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _reworded(error: TypeMismatch) -> str:
    wanted = error.node.type
    found = _CONTAINERS.get(type(error.value)) or go_values.type_name(error.value)
    if wanted in _RESTORED:
        return f"cannot restore {_RESTORED[wanted]} {found}"
    if wanted not in _SCALARS:
        return str(error)
    is_convertible = wanted != "bool" and (found == "int64" or (found == "float64" and wanted != "string"))
    return f"cannot convert {found} to {wanted}" if is_convertible else f"unrecognized type: {wanted}"
