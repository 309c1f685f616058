"""The difference between two JSON values, which is how the tables of all releases but one are stored.

That of two mappings is `{"set": {...}, "drop": [...], "within": {...}}`. That of two lists is `{"splice": [...]}`,
where each `[START, END, ITEMS]` replaces a slice.
"""

import json
from typing import Any


def between(base: Any, other: Any) -> dict[str, Any]:
    """Both are mappings, or both are lists."""
    if isinstance(base, list):
        import difflib

        old, new = ([json.dumps(item) for item in side] for side in (base, other))
        edits = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        return {"splice": [[start, end, other[i:j]] for tag, start, end, i, j in edits if tag != "equal"]}
    changed = {key: value for key, value in other.items() if key not in base or base[key] != value}
    nested = [
        key for key, value in changed.items() if isinstance(value, dict | list) and type(base.get(key)) is type(value)
    ]
    parts = {
        "set": {key: value for key, value in changed.items() if key not in nested},
        "drop": [key for key in base if key not in other],
        "within": {key: between(base[key], other[key]) for key in nested},
    }
    return {name: part for name, part in parts.items() if part}


def applied(base: Any, difference: dict[str, Any]) -> Any:
    """The base is used up."""
    for start, end, items in reversed(difference.get("splice", ())):
        base[start:end] = items
    for key in difference.get("drop", ()):
        del base[key]
    for key, inner in difference.get("within", {}).items():
        applied(base[key], inner)
    for key, value in difference.get("set", {}).items():
        base[key] = value
    return base
