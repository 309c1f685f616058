"""From text to tokens."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from fakecp.cel.syntax import Problem
from fakecp.cel.values import Uint

END = "<EOF>"
_ESCAPE = r"""\\(?:[abfnrtv"'\\?`]|[xX][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-3][0-7]{2})"""
_RAW = r"""'{3}.*?'{3}|"{3}.*?"{3}|'[^'\n\r]*'|"[^"\n\r]*\""""
_QUOTED = "|".join(
    [rf"{q}{{3}}(?:{_ESCAPE}|[^\\])*?{q}{{3}}" for q in "'\""] + [rf"{q}(?:{_ESCAPE}|[^\\{q}\n\r])*{q}" for q in "'\""]
)
_TOKEN = re.compile(
    rf"""(?P<space>[ \t\r\n\f]+|//[^\n]*)
    |(?P<text>[bB]?(?:[rR](?:{_RAW})|{_QUOTED}))
    |(?P<double>[0-9]*\.[0-9]+(?:[eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)
    |(?P<int>(?:0x[0-9a-fA-F]+|[0-9]+)[uU]?)
    |(?P<name>[_a-zA-Z][_a-zA-Z0-9]*)
    |(?P<quoted>`[-\w./ ]+`)
    |(?P<symbol>==|!=|<=|>=|&&|\|\||[-<>\[\]{{}}().,!?:+*/%])
    |(?P<unknown>[=&|].?|['"](?:{_ESCAPE}|[^\\\n\r])*\\?.?|.)""",
    re.VERBOSE | re.DOTALL,
)
_WORDS = {"true": True, "false": False, "null": None}
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


class Token(NamedTuple):
    kind: str
    """`literal`, `name`, or for a symbol the symbol itself."""
    text: str
    at: int
    value: Any = None

    @property
    def shown(self) -> str:
        return "'" + self.text.replace("\n", "\\n") + "'"


def scan(text: str, problems: list[Problem]) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        kind, found, at = match.lastgroup, match[0], match.start()
        if kind == "unknown":
            problems.append((at, f"Syntax error: token recognition error at: {Token('', found, at).shown}"))
        elif kind == "quoted":
            problems.append((at, "unsupported syntax: '`'"))
            yield Token("name", found, at)
        elif kind == "symbol" or found == "in":
            yield Token(found, found, at)
        elif kind == "name":
            yield Token("literal", found, at, _WORDS[found]) if found in _WORDS else Token("name", found, at)
        elif kind != "space":
            try:
                value = _text(found) if kind == "text" else float(found) if kind == "double" else _integer(found)
            except ValueError:
                value = ""
                problems.append((at, "invalid unicode code point" if kind == "text" else "invalid int literal"))
            yield Token("literal", found, at, value)
    yield Token(END, END, len(text))


def _integer(text: str) -> int:
    number = int(text.rstrip("uU"), 16 if text.startswith("0x") else 10)
    return Uint(number) if text[-1] in "uU" else number


def _text(literal: str) -> str | bytes:
    body = literal.lstrip("bBrR")
    prefix = literal[: -len(body)].lower()
    body = body[3:-3] if body[:3] in ("'''", '"""') else body[1:-1]
    if "b" in prefix:
        # In bytes an escape stands for one byte, so the rest is spelt as bytes first.
        body = body.encode().decode("latin-1")
    if "r" not in prefix:
        body = re.sub(_ESCAPE, _unescaped, body)
    return body.encode("latin-1") if "b" in prefix else body.encode().decode()


def _unescaped(match: re.Match[str]) -> str:
    letter = match[0][1]
    if letter in "xXuU":
        return chr(min(int(match[0][2:], 16), 0x110000))
    return chr(int(match[0][1:], 8)) if letter.isdigit() else _CONTROLS.get(letter, letter)
