"""The fields of a value, and those in which two values differ. Equal parts are skipped: every write pays for this."""

import functools
from collections.abc import Callable
from typing import Any

from fakecp.schema.node import Node
from fakecp.schema.ownership import items
from fakecp.schema.ownership.field_sets import LEAF, SELF, FieldSet

_ABSENT: Any = object()
_NESTED = (dict, list)
_step: Callable[[str], str] = functools.lru_cache(maxsize=4096)("f:".__add__)
"""All sets hold the same string for a field."""


def compare(node: Node, old: dict[str, Any], new: dict[str, Any]) -> tuple[FieldSet, FieldSet]:
    """What was added or modified, and what was removed. Raises Unaddressable."""
    changed: FieldSet = {}
    removed: FieldSet = {}
    for name, value in new.items():
        before = old.get(name, _ABSENT)
        if before is _ABSENT:
            changed[_step(name)] = _whole(node.child(name), value) if type(value) in _NESTED else LEAF
        elif before is not value and before != value:
            _compare_step(node.child(name), before, value, _step(name), changed, removed)
    for name in old.keys() - new.keys():
        removed["f:" + name] = _whole(node.child(name), old[name])
    return changed, removed


def _compare_step(node: Node, old: Any, new: Any, step: str, changed: FieldSet, removed: FieldSet) -> None:
    if items.is_granular_map(node) and ((old and type(old) is dict) or (new and type(new) is dict)):
        added, gone = compare(node, old if type(old) is dict else {}, new if type(new) is dict else {})
        if (type(old) is not dict and old is not None) or (type(new) is not dict and new is not None):
            changed[step] = added = added and added | {SELF: LEAF}
    elif items.is_granular_list(node) and (old or new):
        added, gone = _compare_items(node, _listed(old), _listed(new))
    else:
        changed[step] = LEAF
        return
    if added:
        changed[step] = added
    if gone:
        removed[step] = gone


def _listed(value: Any) -> list[Any]:
    return value if type(value) is list else []


def _compare_items(node: Node, old: list[Any], new: list[Any]) -> tuple[FieldSet, FieldSet]:
    changed: FieldSet = {}
    removed: FieldSet = {}
    earlier = items.by_step(node, old)
    for step, group in items.by_step(node, new).items():
        before = earlier.pop(step, [])
        if before == group:
            continue
        if len(before) == len(group) == 1:
            _compare_step(node.element, before[0], group[0], step, changed, removed)
            continue
        changed[step] = _whole_item(node, group)
        if before and 1 in (len(before), len(group)):
            removed[step] = _whole_item(node, before)
    for step, group in earlier.items():
        removed[step] = _whole_item(node, group)
    return changed, removed


def _whole_item(node: Node, group: list[Any]) -> FieldSet:
    """Items that share a key are owned as one."""
    return _whole(node.element, group[0]) if len(group) == 1 else LEAF


def _whole(node: Node, value: Any) -> FieldSet:
    if type(value) is dict and value and items.is_granular_map(node):
        fields = {SELF: LEAF}
        for name, item in value.items():
            fields[_step(name)] = _whole(node.child(name), item) if type(item) in _NESTED else LEAF
        return fields
    if type(value) is list and value and items.is_granular_list(node):
        return {SELF: LEAF} | {step: _whole_item(node, group) for step, group in items.by_step(node, value).items()}
    return LEAF


def stated(node: Node, value: dict[str, Any]) -> FieldSet:
    """The fields that an applier of this value owns. A struct's field that only leads to others is not among them."""
    fields = {}
    for name, item in value.items():
        below = _stated_below(node.child(name), item)
        if name not in node.fields or item is None or item == {}:
            fields["f:" + name] = _as_member(below)
        elif below is None or below:
            fields["f:" + name] = below or LEAF
    return fields


def _stated_below(node: Node, value: Any) -> FieldSet | None:
    """None for a value that is owned as a whole."""
    if type(value) is dict and items.is_granular_map(node):
        return stated(node, value)
    if type(value) is list and items.is_granular_list(node):
        return {
            step: _as_member(_stated_below(node.element, group[0])) if len(group) == 1 else LEAF
            for step, group in items.by_step(node, value).items()
        }
    return None


def _as_member(below: FieldSet | None) -> FieldSet:
    return {SELF: LEAF} | below if below else LEAF
