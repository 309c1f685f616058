"""What the registry needs to know about the structure of a kind."""

from typing import Any, Protocol

from fakecp.api.meta import Object
from fakecp.schema import builtin, decode
from fakecp.schema.node import Node


class Shape(Protocol):
    @property
    def node(self) -> Node: ...

    def decode(self, value: Any) -> tuple[Object, list[str]]:
        """A pruned copy and the paths of its unknown fields. Raises DecodeError."""


class BuiltinShape:
    def __init__(self, type_name: str) -> None:
        self.node = builtin.struct(type_name)

    def decode(self, value: Any) -> tuple[Object, list[str]]:
        return decode.decode(self.node, value)
