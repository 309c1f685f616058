"""Comparing as upstream does, where a quantity is its amount and not its spelling."""

from typing import Any

from fakecp.api import quantity
from fakecp.schema import builtin
from fakecp.schema.node import Node


def same(shape: Node | str, first: Any, second: Any) -> bool:
    """`1Ki` equals `1024` where the shape has a Quantity. A shape may be named, as in `core.v1.PodSpec`."""
    if first == second:
        return True
    node = builtin.struct(f"io.k8s.api.{shape}") if isinstance(shape, str) else shape
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same(node.child(key), first[key], second[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(same(node.element, *pair) for pair in zip(first, second, strict=True))
    if node.type == "Quantity" and isinstance(first, str) and isinstance(second, str):
        return quantity.parse(first).nanos == quantity.parse(second).nanos
    return False
