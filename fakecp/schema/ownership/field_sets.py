"""Sets of fields in the form of FieldsV1.

A key is one step: `f:name`, `k:{"name":"a"}` or `v:"a"`. Under it is `{}` for a member without members below it;
otherwise the steps below, with `.` among them if the field is itself a member.
"""

from collections.abc import Iterator
from typing import Any

import orjson

from fakecp.api.field import quote
from fakecp.gocompat import go_values

FieldSet = dict[str, Any]
Path = tuple[str, ...]

SELF = "."
LEAF: FieldSet = {}
_ONLY_SELF: FieldSet = {SELF: LEAF}


def of(*paths: Path) -> FieldSet:
    fields: FieldSet = {}
    for path in paths:
        single = LEAF
        for step in reversed(path):
            single = {step: single}
        fields = union(fields, single)
    return fields


def named(dotted: str) -> Path:
    return tuple(f"f:{name}" for name in dotted.split("."))


def is_member(below: FieldSet) -> bool:
    return not below or SELF in below


def has(fields: FieldSet, path: Path) -> bool:
    return bool(intersection(fields, of(path)))


def union(left: FieldSet, right: FieldSet) -> FieldSet:
    joined = left | right
    for step in left.keys() & right.keys():
        if left[step] != right[step]:
            joined[step] = union(left[step] or _ONLY_SELF, right[step] or _ONLY_SELF)
    return joined


def intersection(left: FieldSet, right: FieldSet) -> FieldSet:
    common = {}
    for step in left.keys() & right.keys():
        if not left[step] and not right[step]:
            common[step] = LEAF
        elif below := intersection(left[step] or _ONLY_SELF, right[step] or _ONLY_SELF):
            common[step] = LEAF if below == _ONLY_SELF else below
    return common


def difference(left: FieldSet, right: FieldSet) -> FieldSet:
    """`left` itself, if nothing is taken from it."""
    rest = left
    for step in left.keys() & right.keys():
        before = left[step] or _ONLY_SELF
        after = difference(before, right[step] or _ONLY_SELF) if left[step] or right[step] else {}
        if after is not before:
            rest = dict(left) if rest is left else rest
            _put(rest, step, after)
    return rest


def without_subtrees(fields: FieldSet, roots: FieldSet) -> FieldSet:
    """Leave out each member of `roots` and all that lies below it."""
    rest = fields
    for step in fields.keys() & roots.keys():
        rest = dict(fields) if rest is fields else rest
        _put(rest, step, without_subtrees(fields[step] or _ONLY_SELF, roots[step]) if roots[step] else {})
    return rest


def _put(fields: FieldSet, step: str, below: FieldSet) -> None:
    if below:
        fields[step] = LEAF if below == _ONLY_SELF else below
    else:
        fields.pop(step, None)


def paths(fields: FieldSet) -> Iterator[Path]:
    """In upstream's order: the members of a level, then what lies below it."""
    steps = sorted(fields.keys() - {SELF})
    yield from ((step,) for step in steps if is_member(fields[step]))
    for step in steps:
        yield from ((step, *rest) for rest in paths(fields[step]))


def spell(path: Path) -> str:
    """As in a conflict: `.spec.containers[name="a"].image`."""
    return "".join(map(_spell_step, path))


def _spell_step(step: str) -> str:
    if step[0] == "f":
        return f".{step[2:]}"
    value = orjson.loads(step[2:])
    if step[0] == "k":
        return f"[{','.join(f'{name}={_spell_value(item)}' for name, item in value.items())}]"
    return f"[={_spell_value(value)}]" if step[0] == "v" else f"[{value}]"


def _spell_value(value: Any) -> str:
    return quote(value) if isinstance(value, str) else "null" if value is None else go_values.text(value)


def parse(given: Any) -> FieldSet:
    """A set that a client wrote, in canonical form. Raises ValueError."""
    if not isinstance(given, dict):
        raise ValueError("a set of fields is an object")
    fields: FieldSet = {}
    for step, below in given.items():
        if step == SELF:
            fields[SELF] = LEAF
        elif step[1:2] != ":":
            raise ValueError(f"missing colon: {step}")
        elif step[0] in "fkvi":
            _put(fields, _canonical(step), parse(below) or _ONLY_SELF)
    return fields


def _canonical(step: str) -> str:
    if step[0] == "f":
        return step
    value = orjson.loads(step[2:])
    if step[0] == "k" and not isinstance(value, dict):
        raise ValueError(f"the key of an item is an object: {step}")
    return step[:2] + orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()
