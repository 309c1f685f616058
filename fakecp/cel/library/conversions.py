"""From one primitive type to another."""

import math
import re
from typing import Any, NoReturn

from fakecp.cel import types, values
from fakecp.cel.library import operators, overloads
from fakecp.cel.library.overloads import Library
from fakecp.cel.values import MAX_INT, MAX_UINT, MIN_INT, EvalError, Uint
from fakecp.gocompat import go_values

LIBRARY = Library()
_function = LIBRARY.function
_TRUTHS = dict.fromkeys(("1", "t", "T", "true", "TRUE", "True"), True)
_TRUTHS |= dict.fromkeys(("0", "f", "F", "false", "FALSE", "False"), False)


def refuse(target: str) -> NoReturn:
    raise EvalError(f"type conversion error from 'string' to '{target}'")


def _same(value: Any) -> Any:
    return value


def _parse_int(text: str) -> int:
    valid = re.fullmatch("[-+]?[0-9]{1,40}", text) and MIN_INT <= int(text) <= MAX_INT
    return int(text) if valid else refuse("int")


def _parse_uint(text: str) -> Uint:
    return Uint(text) if re.fullmatch("[0-9]{1,40}", text) and int(text) <= MAX_UINT else refuse("uint")


def _parse_double(text: str) -> float:
    valid = re.fullmatch(r"(?i)[-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?|inf(inity)?)|nan", text)
    return float(text) if valid else refuse("double")


def _truncated(number: float) -> int:
    """Upstream refuses the lowest integer too."""
    return int(number) if math.isfinite(number) and number > MIN_INT else MAX_UINT + 1


def decoded(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise EvalError("invalid UTF-8 in bytes, cannot convert to string") from None


for _name in (*types.PRIMITIVES, "duration", "timestamp"):
    _function(_name, f"{_name} -> {_name}", _same)
_function("dyn", "A -> dyn", _same, size=overloads.same_size)
_function("type", "A -> type(A)", values.type_of)
_function("bool", "string -> bool", lambda text: _TRUTHS[text] if text in _TRUTHS else refuse("bool"))
_function("bytes", "string -> bytes", str.encode, overloads.traversal, lambda size: size * 4)
_function("int", "uint -> int", operators.checked_int)
_function("int", "double -> int", operators.then(_truncated, operators.checked_int))
_function("int", "string -> int", _parse_int)
_function("uint", "int -> uint", operators.checked_uint)
_function("uint", "double -> uint", lambda number: operators.checked_uint(-1 if number < 0 else _truncated(number)))
_function("uint", "string -> uint", _parse_uint)
_function("double", "int -> double", float)
_function("double", "uint -> double", float)
_function("double", "string -> double", _parse_double)
_function("string", "bytes -> string", decoded, overloads.traversal, overloads.same_size)
_function("string", "double -> string", go_values.float_text)
for _name in ("bool", "int", "uint"):
    _function("string", f"{_name} -> string", go_values.text)
