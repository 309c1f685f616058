"""Merge an applied configuration into an object, and take out what its manager no longer states."""

from collections import deque
from typing import Any

from fakecp.schema.node import Node
from fakecp.schema.ownership import comparing, field_sets, items
from fakecp.schema.ownership.field_sets import LEAF, SELF, FieldSet


def merge(node: Node, live: Any, applied: Any) -> Any:
    """A null leaves a map or a list that is owned piece by piece as it is."""
    if items.is_granular_map(node) and type(live) is dict and live and isinstance(applied, dict | None):
        return live | {name: merge(node.child(name), live.get(name), item) for name, item in (applied or {}).items()}
    if items.is_granular_list(node) and live:
        return _merge_items(node, live, applied or [])
    return applied


def _merge_items(node: Node, live: list[Any], applied: list[Any]) -> list[Any]:
    """Applied items take the applied order. The others stay behind the shared item that they followed."""
    known = items.by_step(node, live)
    stated = {items.step_of(node, item): item for item in applied}
    waiting, shared = deque(stated), deque(step for step in stated if step in known)
    merged = []

    def take_next() -> str:
        step = waiting.popleft()
        group = known.get(step, ())
        merged.append(merge(node.element, group[0] if len(group) == 1 else None, stated[step]))
        return step

    for item in live:
        step = items.step_of(node, item)
        if step not in stated:
            merged.append(item)
        elif shared and step == shared[0]:
            shared.popleft()
            while take_next() != step:
                pass
    while waiting:
        take_next()
    return merged


def prune(node: Node, merged: Any, last_applied: FieldSet, still_owned: FieldSet) -> Any:
    """Remove what the manager applied last time, unless somebody owns it now."""

    def present(value: Any) -> FieldSet:
        return _with_parents(node, comparing.stated(node, value or {}))

    last, everything = _with_parents(node, last_applied), present(merged)
    wanted = field_sets.union(present(remove(node, merged, last)), _with_parents(node, still_owned))
    kept = present(remove(node, merged, field_sets.difference(everything, wanted)))
    return remove(node, merged, field_sets.intersection(field_sets.difference(everything, kept), last))


def _with_parents(node: Node, fields: FieldSet) -> FieldSet:
    """Count a struct's field as a member if anything below it is one."""
    widened = {}
    for step, below in fields.items():
        name = step[2:] if step[0] == "f" else ""
        inner = below and _with_parents(node.child(name), below)
        widened[step] = inner | {SELF: LEAF} if inner and name in node.fields else inner
    return widened


def remove(node: Node, value: Any, unwanted: FieldSet) -> Any:
    """A map or a list that ends up empty becomes null."""
    if type(value) is dict and items.is_granular_map(node):
        found = ((name, item, unwanted.get("f:" + name)) for name, item in value.items())
        return {
            name: remove(node.child(name), item, below) if below else item
            for name, item, below in found
            if below is None or not field_sets.is_member(below)
        } or None
    if type(value) is list and items.is_granular_list(node):
        return [
            remove(node.element, item, below) if below else item
            for item, below in ((item, unwanted.get(items.step_of(node, item))) for item in value)
            if below is None or not field_sets.is_member(below)
        ] or None
    return None if isinstance(value, dict | list) else value


def fit_to_schema(node: Node, fields: FieldSet) -> FieldSet:
    """Whoever owned a piece of a value that a CRD has since made atomic owns all of it."""
    fitted = {}
    for step, below in fields.items():
        inner = node.child(step[2:]) if step[0] == "f" else node.element
        granular = items.is_granular_map(inner) or items.is_granular_list(inner)
        fitted[step] = fit_to_schema(inner, below) if below and granular else LEAF
    return fitted
