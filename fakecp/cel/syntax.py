"""The tree of an expression, and the errors that point into its text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from fakecp.cel import types
from fakecp.cel.types import Type

if TYPE_CHECKING:
    from fakecp.cel.library.overloads import Overload

Kind = Literal["literal", "variable", "select", "has", "call", "method", "list", "map", "macro"]
Problem = tuple[int, str]
"""An offset into the text, and what is wrong there."""


@dataclass(eq=False)
class Expr:
    kind: Kind
    at: int
    name: str = ""
    """Of a variable, field, function or macro. Operators are functions: `_+_`."""
    args: list[Expr] = field(default_factory=list)
    """What is selected from or called on comes first. A map has its keys and values in turn."""
    value: Any = None
    variables: tuple[str, ...] = ()
    """Those that a macro binds."""
    optional: bool = False
    """A selection written as `.?name`."""
    if_present: bool = False
    """An entry of a list or map written with `?`."""
    type: Type = types.DYN
    overloads: tuple[Overload, ...] = ()

    def walk(self) -> Iterator[Expr]:
        yield self
        for arg in self.args:
            yield from arg.walk()


class CompileError(Exception):
    @classmethod
    def of(cls, text: str, problems: Iterable[Problem]) -> CompileError:
        ordered = sorted(dict.fromkeys(problems), key=lambda problem: problem[0])
        return cls("\n".join(_shown(text, *problem) for problem in ordered[:100]))


def _shown(text: str, offset: int, message: str) -> str:
    before = text[:offset].split("\n")
    line = text.split("\n")[len(before) - 1].replace("\t", " ")
    heading = f"ERROR: <input>:{len(before)}:{len(before[-1]) + bool(text)}: {message}"
    if not text or len(line.encode()) > 16384:
        return heading
    dots = "".join("." if character.isascii() else "\uff0e" for character in before[-1])
    pointer = "^" if text[offset : offset + 1].isascii() else "\uff3e"
    return f"{heading}\n | {line}\n | {dots}{pointer}"
