"""Empty lists, maps and byte strings. Decoding drops them, and upstream only storage, so in between it can tell them
from absent ones. The few steps that do so ask here, and no other write pays for it.
"""

from collections.abc import Iterator
from typing import Any

from fakecp.schema.node import Node

_EMPTY: dict[str, Any] = {"array": [], "map": {}, "bytes": ""}


def restored(node: Node, decoded: Any, stated: Any) -> Any:
    """A copy of a decoded value, with the empty fields that the client had stated."""
    if type(decoded) is list and type(stated) is list and len(decoded) == len(stated):
        return [restored(node.element, *pair) for pair in zip(decoded, stated, strict=True)]
    if type(decoded) is not dict or type(stated) is not dict or node.type not in ("object", "map"):
        return decoded
    copy = dict(decoded)
    for name, item in stated.items():
        if decoded.get(name) is not None:
            copy[name] = restored(node.child(name), decoded[name], item)
        elif name in node.fields and item is not None and item == _EMPTY.get(node.child(name).type):
            copy[name] = item
    return copy


def null_lists(node: Node) -> Iterator[tuple[str, ...]]:
    """The paths at which a struct in which nothing is set has a null for a list."""
    for name, field in node.fields.items():
        if field.always and not field.pointer and field.node.type == "array":
            yield (name,)
        elif field.always and not field.pointer:
            yield from ((name, *rest) for rest in null_lists(field.node))
