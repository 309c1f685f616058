"""The shape of a value, whether it comes from the built-in tables or from a CRD."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(eq=False)
class Node:
    type: str
    """`object` (fixed fields), `map`, `array`, `any`, a Go scalar such as `int32`, or a type such as `Quantity`."""
    name: str = ""
    """The OpenAPI name of a built-in struct."""
    fields: dict[str, Field] = field(default_factory=dict)
    items: Node | None = None
    """What an array or a map holds."""
    list_type: str = ""
    list_map_keys: tuple[str, ...] = ()
    map_type: str = ""
    merge_key: str = ""
    patch_strategy: str = ""

    def child(self, name: str) -> Node:
        known = self.fields.get(name)
        return known.node if known else self.element

    @property
    def element(self) -> Node:
        return self.items or ANY


@dataclass(frozen=True, slots=True)
class Field:
    node: Node
    pointer: bool = False
    """In Go, so its zero value differs from its absence."""
    always: bool = False
    """Sent even when it is empty."""
    proto: tuple[int, ...] = ()
    """Protobuf field numbers, down through inlined structs."""
    default: Any = None


ANY = Node("any")
