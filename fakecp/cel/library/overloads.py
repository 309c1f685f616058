"""How a function is declared."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fakecp.cel import types, values
from fakecp.cel.types import Type

Formula = Callable[..., int]
"""Over the sizes of the arguments: their real ones at run time, and their largest in an estimate."""


def unit(*sizes: int) -> int:
    return 1


def traversal(size: int, *others: int) -> int:
    """Of reading a string once."""
    return math.ceil(size * 0.1)


def twice(size: int, *others: int) -> int:
    return math.ceil(size * 0.2)


def searching(text: int, pattern: int, *others: int) -> int:
    return traversal(text + 1) * math.ceil(pattern * 0.25)


def same_size(size: int, *others: int) -> int:
    return size


@dataclass(frozen=True)
class Overload:
    name: str
    is_method: bool
    params: tuple[Type, ...]
    result: Type
    run: Callable[..., Any]
    cost: Formula
    result_size: Formula | None

    def accepts(self, args: list[Any]) -> bool:
        return all(
            param.is_variable or param == types.DYN or param.name == values.type_name(arg)
            for param, arg in zip(self.params, args, strict=True)
        )


class Library:
    def __init__(self) -> None:
        self.overloads: list[Overload] = []

    def function(
        self, name: str, signature: str, run: Callable[..., Any], cost: Formula = unit, size: Formula | None = None
    ) -> None:
        """A signature reads `string, int -> list(string)`."""
        self._add(name, False, signature, run, cost, size)

    def method(
        self, name: str, signature: str, run: Callable[..., Any], cost: Formula = unit, size: Formula | None = None
    ) -> None:
        """The first parameter is what it is called on."""
        self._add(name, True, signature, run, cost, size)

    def _add(
        self, name: str, is_method: bool, signature: str, run: Callable[..., Any], cost: Formula, size: Formula | None
    ) -> None:
        params, _, result = signature.partition("->")
        self.overloads.append(Overload(name, is_method, types.parse_all(params), types.parse(result), run, cost, size))


def succeeds(run: Callable[..., Any]) -> Callable[..., bool]:
    def test(*args: Any) -> bool:
        try:
            run(*args)
        except values.EvalError:
            return False
        return True

    return test
