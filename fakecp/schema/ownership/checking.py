"""Whether a value fits its schema closely enough to be merged: the kind of each value, known fields, unique keys."""

from collections.abc import Iterator
from typing import Any

from fakecp.gocompat import go_values
from fakecp.schema.node import Node
from fakecp.schema.ownership import field_sets, items

_TEXTS = ("string", "bytes", "Time", "MicroTime")
_NUMBERS = ("int32", "int64", "float64")


def complaint(node: Node, value: Any, *, may_repeat: bool = False) -> str | None:
    found = list(_problems(node, value, "", may_repeat))
    if len(found) > 1:
        return "\n  ".join(["errors:", *found])
    return found[0] if found else None


def _problems(node: Node, value: Any, path: str, may_repeat: bool) -> Iterator[str]:
    if value is None:
        return
    if node.type in ("object", "map") and type(value) is dict:
        for name, item in value.items():
            if name not in node.fields and node.items is None:
                yield f"{path}.{name}: field not declared in schema"
                return
            yield from _problems(node.child(name), item, f"{path}.{name}", may_repeat)
    elif node.type == "array" and type(value) is list:
        yield from _item_problems(node, value, path, may_repeat)
    elif mismatch := _mismatch(node, value):
        yield f"{path}: expected {mismatch}"


def _item_problems(node: Node, values: list[Any], path: str, may_repeat: bool) -> Iterator[str]:
    seen = set()
    for index, item in enumerate(values):
        try:
            step = items.step_of(node, item) if items.is_granular_list(node) else f"i:{index}"
        except items.Unaddressable as error:
            yield f"{path}: element {index}: {error}"
            return
        spelt = field_sets.spell((step,))
        if step in seen and not may_repeat:
            yield f"{path}: duplicate entries for key {spelt}"
        seen.add(step)
        yield from _problems(node.element, item, path + spelt, may_repeat)


def _mismatch(node: Node, value: Any) -> str | None:
    if node.type in _TEXTS:
        return (
            None if type(value) is str else f"string, got &value.valueUnstructured{{Value:{go_values.literal(value)}}}"
        )
    if node.type in _NUMBERS:
        return None if type(value) in (int, float) else f"numeric (int or float), got {go_values.type_name(value)}"
    wanted = {"object": "map", "map": "map", "array": "list"}.get(node.type)
    if node.type == "bool" and type(value) is not bool:
        wanted = "boolean"
    if node.type in ("Quantity", "IntOrString") and isinstance(value, dict | list):
        wanted = "any scalar"
    return wanted and f"{wanted}, got &{{{go_values.text(value)}}}"
