"""Resource quantities such as `500m` and `1Gi`, with upstream's rounding and canonical spelling."""

from __future__ import annotations

import functools
import re
from typing import Literal, NamedTuple

Notation = Literal["decimal", "binary", "exponent"]

NANO = 10**9
MAX_INT64 = 2**63 - 1
MAX_DIGITS = 1000
"""Longer numbers and larger exponents are refused: arithmetic on them would stall the server."""

BAD_FORMAT = "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'"
BAD_SUFFIX = "unable to parse quantity's suffix"
BAD_NUMBER = "unable to parse numeric part of quantity"

_SYNTAX = re.compile(r"([+-]?)([0-9]*)(?:\.([0-9]*))?([eEinumkKMGTP]*[-+]?[0-9]*)")
_DECIMAL = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_DECIMAL_SUFFIX = {exponent: suffix for suffix, exponent in _DECIMAL.items()}
_BINARY = ("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei")


class Quantity(NamedTuple):
    nanos: int
    notation: Notation = "decimal"

    @property
    def value(self) -> int:
        """In whole units, rounded away from zero."""
        return _divide_outwards(self.nanos, NANO)

    @property
    def milli(self) -> int:
        return _divide_outwards(self.nanos, NANO // 1000)

    def __str__(self) -> str:
        if self.nanos == 0:
            return "0"
        if self.notation == "binary" and self.nanos % NANO == 0 and abs(self.nanos) >= 1024 * NANO:
            number, power = self.nanos // NANO, 0
            while number % 1024 == 0 and power < len(_BINARY) - 1:
                number, power = number // 1024, power + 1
            return f"{number}{_BINARY[power]}"
        number, exponent = self.nanos, -9
        while number % 1000 == 0:
            number, exponent = number // 1000, exponent + 3
        if self.notation == "exponent" and exponent:
            return f"{number}e{exponent}"
        return f"{number}{_DECIMAL_SUFFIX.get(exponent, '')}"


def of_bytes(count: int) -> Quantity:
    return Quantity(count * NANO, "binary")


def of_units(count: int) -> Quantity:
    return Quantity(count * NANO)


def of_milli(count: int) -> Quantity:
    return Quantity(count * NANO // 1000)


def parse(text: str) -> Quantity:
    """Raises ValueError with upstream's message."""
    return _read(text)[0]


def canonical(text: str) -> str:
    """The spelling that the API server gives back."""
    return _read(text)[1]


@functools.lru_cache(maxsize=4096)
def amount(resource: str, text: str) -> int:
    """The number that schedulers and kubelets count with: millicores for CPU, whole units for the rest."""
    return parse(text).milli if resource == "cpu" else parse(text).value


def amounts(resource_list: dict[str, str] | None) -> dict[str, int]:
    return {resource: amount(resource, text) for resource, text in (resource_list or {}).items()}


def _divide_outwards(number: int, divisor: int) -> int:
    return -(-number // divisor) if number > 0 else number // divisor


def _suffix(suffix: str) -> tuple[Notation, int]:
    if suffix in _DECIMAL:
        return "decimal", _DECIMAL[suffix]
    if suffix in _BINARY:
        return "binary", 10 * _BINARY.index(suffix)
    if re.fullmatch(r"[eE][-+]?[0-9]+", suffix) and abs(int(suffix[1:])) <= MAX_DIGITS:
        return "exponent", int(suffix[1:])
    raise ValueError(BAD_SUFFIX)


@functools.lru_cache(maxsize=4096)
def _read(text: str) -> tuple[Quantity, str]:
    match = _SYNTAX.fullmatch(text)
    if not text or match is None:
        raise ValueError(BAD_FORMAT)
    if len(text) > MAX_DIGITS:
        raise ValueError(BAD_NUMBER)
    sign, whole, fraction, suffix = match[1], match[2].lstrip("0") or "0", match[3] or "", match[4]
    notation, exponent = _suffix(suffix)
    digits = whole + fraction
    scale = (0 if notation == "binary" else exponent) - len(fraction)
    number = int(digits) << exponent if notation == "binary" else int(digits)
    nanos = number * 10 ** (scale + 9) if scale >= -9 else _divide_outwards(number, 10 ** -(scale + 9))
    if notation == "binary":
        nanos = min(nanos, MAX_INT64 * NANO)
        as_typed = not fraction and int(digits) % 8 != 0 and len(digits) <= 14 - exponent * 3 // 10
    else:
        as_typed = len(digits) <= 18 and scale >= -9 and scale % 3 == 0 and digits[0] != "0" and digits[-3:] != "000"
    quantity = Quantity(-nanos if sign == "-" else nanos, notation)
    # Upstream keeps the text when a quick look says that it is canonical, which lets `+1` through.
    return quantity, text if as_typed else str(quantity)
