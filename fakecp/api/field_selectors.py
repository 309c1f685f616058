"""Field selectors: `spec.nodeName=worker-0,status.phase!=Failed`."""

import re
from typing import NamedTuple

_TERM = re.compile(r"(?:\\.|[^,])+", re.DOTALL)
_OPERATOR = re.compile("!=|==|=")
_ESCAPE = re.compile(r"\\.?|[,=]", re.DOTALL)


class Term(NamedTuple):
    field: str
    value: str
    equal: bool


def parse(text: str) -> list[Term]:
    """Raises ValueError with upstream's message."""
    terms = []
    for part in sorted(_TERM.findall(text)):
        operator = _OPERATOR.search(part)
        if operator is None:
            raise ValueError(f"invalid selector: '{text}'; can't understand '{part}'")
        value = _ESCAPE.sub(_unescape, part[operator.end() :])
        if operator.start() or value:
            terms.append(Term(part[: operator.start()], value, equal=operator[0] != "!="))
    return terms


def required(terms: list[Term], field: str) -> str:
    """The one value that the terms allow a field, or nothing."""
    return next((term.value for term in terms if term.field == field and term.equal), "")


def _unescape(match: re.Match[str]) -> str:
    if match[0] in ("\\\\", "\\,", "\\="):
        return match[0][1]
    if match[0] in ",=":
        raise ValueError(f"invalid field selector: unescaped character in value: {ord(match[0])}")
    raise ValueError(f"invalid field selector: invalid escape sequence: {match[0]}")
