"""A JSON syntax error in the words of Go's scanner."""

import json
import re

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


def complaint(text: str) -> str:
    """Empty if the text is JSON."""
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return as_go_says(error)
    except RecursionError:
        return "exceeded max depth"
    return ""


def as_go_says(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos : error.pos + len("false")]
    if not rest or error.msg.startswith("Unterminated"):
        return _END
    for literal in ("null", "true", "false") if error.msg == "Expecting value" else ():
        if rest[0] == literal[0]:
            # Go reads a literal to its first wrong letter, and takes the end for a space.
            found, wanted = next(pair for pair in zip(rest + " ", literal, strict=False) if pair[0] != pair[1])
            return _unexpected(found, f"in literal {literal} (expecting '{wanted}')")
    if error.msg == "Expecting value" and rest[0] == "-":
        return _unexpected(rest[1:2] or " ", "in numeric literal")
    if error.doc[error.pos - 1 : error.pos].isdigit() and (cut := re.match(r"(\.|[eE][-+]?)(\D|$)", rest)):
        place = "after decimal point in" if cut[1] == "." else "in exponent of"
        return _unexpected(cut[2] or " ", f"{place} numeric literal")
    if error.msg.startswith("Invalid \\escape"):
        return _unexpected(rest[1], "in string escape code")
    if error.msg.startswith("Expecting ','") and _is_in_array(error.doc[: error.pos]):
        return _unexpected(rest[0], "after array element")
    place = next((where for start, where in _PLACES.items() if error.msg.startswith(start)), f"at byte {error.pos}")
    return _unexpected(rest[0], place)


def _is_in_array(start: str) -> bool:
    opened: list[str] = []
    for bracket in re.findall(r'"(?:[^"\\]|\\.)*"|([][{}])', start):
        if bracket in ("[", "{"):
            opened.append(bracket)
        elif bracket:
            opened.pop()
    return opened[-1] == "["


def _unexpected(character: str, place: str) -> str:
    if ord(character) > 0xFF:
        character = chr(character.encode(errors="replace")[0])  # Go reads bytes.
    shown = {"'": r"\'", '"': '"'}.get(character) or quote(character)[1:-1]
    return f"invalid character '{shown}' {place}"
