"""Which values are owned piece by piece, and how an item of a list is addressed."""

from typing import Any

import orjson

from fakecp.api.field import quote
from fakecp.schema.node import Node

_MAPS = ("object", "map", "any")


class Unaddressable(ValueError):
    """An item of a list that has no key to be owned by."""


def is_granular_map(node: Node) -> bool:
    return node.type in _MAPS and node.map_type != "atomic"


def is_granular_list(node: Node) -> bool:
    return node.list_type in ("map", "set") or (not node.list_type and "merge" in node.patch_strategy)


def step_of(node: Node, item: Any) -> str:
    keys = node.list_map_keys or ((node.merge_key,) if node.merge_key and not node.list_type else ())
    if not keys:
        if item is None or isinstance(item, dict | list):
            raise Unaddressable(_not_a_scalar(item))
        return "v:" + orjson.dumps(item).decode()
    if not isinstance(item, dict):
        what = "a null element" if item is None else "non-map elements"
        raise Unaddressable(f"associative list with keys may not have {what}")
    key = {}
    for name in keys:
        if name in item:
            key[name] = item[name]
        elif (declared := node.element.fields.get(name)) and declared.default is not None:
            key[name] = declared.default
    if not key:
        omitted = f"omits all key fields [{' '.join(map(quote, keys))}]"
        raise Unaddressable(
            f"associative list with keys has an element that {omitted} "
            "(and doesn't have default values for any key fields)"
        )
    return "k:" + orjson.dumps(key, option=orjson.OPT_SORT_KEYS).decode()


def _not_a_scalar(item: Any) -> str:
    if isinstance(item, list):
        return "not supported: associative list with lists as elements"
    return f"associative list without keys has an element that's {'an explicit null' if item is None else 'a map type'}"


def by_step(node: Node, values: list[Any]) -> dict[str, list[Any]]:
    """Stored lists may repeat a key, as containers' `env` does."""
    grouped: dict[str, list[Any]] = {}
    for item in values:
        grouped.setdefault(step_of(node, item), []).append(item)
    return grouped
