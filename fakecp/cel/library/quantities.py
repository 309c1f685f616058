"""Resource quantities and semantic versions."""

import re
from dataclasses import dataclass, field

from fakecp.api import quantity
from fakecp.cel.library.overloads import Library, succeeds, traversal
from fakecp.cel.values import MAX_INT, NANOS, EvalError, Opaque

LIBRARY = Library()
_function, _method = LIBRARY.function, LIBRARY.method
_NUMBER = "(0|[1-9][0-9]{0,18})"
_IDENTIFIERS = r"[-0-9a-zA-Z]+(?:\.[-0-9a-zA-Z]+)*"
_VERSION = re.compile(rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-({_IDENTIFIERS}))?(?:\+{_IDENTIFIERS})?")


@dataclass(frozen=True, order=True)
class Amount(Opaque):
    type_name = "kubernetes.Quantity"
    nanos: int
    has_whole_units: bool = field(compare=False)
    """Upstream goes by how it was written: `1000m` and `1.5Gi` are no integers, but `1.5k` is one."""

    def as_integer(self) -> int:
        if not self.has_whole_units or abs(self.nanos) // NANOS > MAX_INT:
            raise EvalError("cannot convert value to integer")
        return self.nanos // NANOS

    def plus(self, other: "Amount | int", sign: int = 1) -> "Amount":
        added = other if isinstance(other, Amount) else Amount(other * NANOS, True)
        return Amount(self.nanos + sign * added.nanos, self.has_whole_units and added.has_whole_units)


@dataclass(frozen=True, order=True)
class Version(Opaque):
    type_name = "kubernetes.Semver"
    major: int
    minor: int
    patch: int
    is_release: bool
    prerelease: tuple[tuple[bool, int, str], ...]
    """Numbers come before words, and among numbers the shorter first."""


def _amount(text: str) -> Amount:
    try:
        amount = quantity.parse(text)
        last_digit = re.sub(r"^[-+]?[0-9]*(\.[0-9]+)?", lambda match: re.sub("[1-9]", "0", match[0])[:-1] + "1", text)
        return Amount(amount.nanos, quantity.parse(last_digit).nanos % NANOS == 0)
    except ValueError as error:
        raise EvalError(str(error)) from None


def _version(text: str, normalize: bool = False) -> Version:
    if normalize:
        parts = [re.sub("^0+(?=[0-9])", "", part) for part in text.removeprefix("v").split(".", 2)]
        text = ".".join([*parts, "0", "0"][:3])
    match = _VERSION.fullmatch(text)
    words = match[4].split(".") if match and match[4] else []
    if match is None or any(re.fullmatch("0[0-9]+", word) for word in words):
        raise EvalError("No Major.Minor.Patch elements found" if text else "Version string empty")
    ranks = tuple((not word.isdigit(), len(word) * word.isdigit(), word) for word in words)
    return Version(int(match[1]), int(match[2]), int(match[3]), not words, ranks)


_function("quantity", "string -> Quantity", _amount, traversal)
_function("isQuantity", "string -> bool", succeeds(_amount), traversal)
_function("sign", "Quantity -> int", lambda amount: (amount.nanos > 0) - (amount.nanos < 0))
_method("asInteger", "Quantity -> int", Amount.as_integer)
_method("isInteger", "Quantity -> bool", succeeds(Amount.as_integer))
_method("asApproximateFloat", "Quantity -> double", lambda amount: float(f"{amount.nanos}e-9"))
for _other in ("Quantity", "int"):
    _method("add", f"Quantity, {_other} -> Quantity", Amount.plus)
    _method("sub", f"Quantity, {_other} -> Quantity", lambda left, right: left.plus(right, -1))

for _params in ("string", "string, bool"):
    _function("semver", f"{_params} -> Semver", _version, traversal)
    _function("isSemver", f"{_params} -> bool", succeeds(_version), traversal)
_method("major", "Semver -> int", lambda version: version.major)
_method("minor", "Semver -> int", lambda version: version.minor)
_method("patch", "Semver -> int", lambda version: version.patch)

for _kind in ("Quantity", "Semver"):
    _method("isGreaterThan", f"{_kind}, {_kind} -> bool", lambda left, right: left > right)
    _method("isLessThan", f"{_kind}, {_kind} -> bool", lambda left, right: left < right)
    _method("compareTo", f"{_kind}, {_kind} -> int", lambda left, right: (left > right) - (left < right))
