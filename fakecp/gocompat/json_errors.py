"""A JSON syntax error in the words of Go's scanner."""

import json

from fakecp.api.field import quote

_PLACES = {
    "Expecting value": "looking for beginning of value",
    "Expecting property": "looking for beginning of object key string",
    "Expecting ':'": "after object key",
    "Expecting ','": "after object key:value pair",
    "Extra data": "after top-level value",
    "Invalid control": "in string literal",
}
_END = "unexpected end of JSON input"


def as_go_says(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos : error.pos + len("false")]
    if not rest or error.msg.startswith("Unterminated"):
        return _END
    for literal in ("null", "true", "false") if error.msg == "Expecting value" else ():
        if rest[0] == literal[0]:
            # Go reads a literal to its first wrong letter, and takes the end for a space.
            found, wanted = next(pair for pair in zip(rest + " ", literal, strict=False) if pair[0] != pair[1])
            return _unexpected(found, f"in literal {literal} (expecting '{wanted}')")
    place = next((where for start, where in _PLACES.items() if error.msg.startswith(start)), f"at byte {error.pos}")
    return _unexpected(rest[0], place)


def _unexpected(character: str, place: str) -> str:
    shown = {"'": r"\'", '"': '"'}.get(character) or quote(character)[1:-1]
    return f"invalid character '{shown}' {place}"
