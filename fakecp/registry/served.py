"""One resource in one version, as this server serves it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from fakecp.api.meta import Object
from fakecp.api.resources import Resource
from fakecp.kinds.strategy import Strategy
from fakecp.schema.shape import Shape
from fakecp.storage.record import Record


class Conversion:
    """Between the stored form of an object and the served one. This base serves what is stored."""

    async def to_served(self, records: Sequence[Record]) -> Sequence[Record]:
        return records

    async def to_stored(self, obj: Object) -> Object:
        return obj

    async def adopt(self, obj: Object) -> Object:
        """The served form of an object that is no record: in its stored form, or in any version of its CRD."""
        return obj


@dataclass(eq=False)
class Served:
    resource: Resource
    entry: Object
    """Its entry in discovery, with `columns`, and with the `type` of a built-in kind."""
    subresources: dict[str, Object]
    """Their entries in discovery."""
    collection: str
    load_shape: Callable[[], Shape]
    load_strategy: Callable[[], Strategy]
    conversion: Conversion = field(default_factory=Conversion)
    definition: Object | None = None
    """The CRD behind a custom resource."""
    handlers: str = ""
    """The package with the special handlers of a built-in one."""

    @cached_property
    def shape(self) -> Shape:
        return self.load_shape()

    @cached_property
    def strategy(self) -> Strategy:
        return self.load_strategy()

    @property
    def blank(self) -> Object:
        """A fresh object in which nothing is set. A custom one has no fields at all."""
        return {} if self.definition else self.shape.decode({})[0]

    @property
    def list_kind(self) -> str:
        kind: str = self.definition["spec"]["names"]["listKind"] if self.definition else f"{self.resource.kind}List"
        return kind

    def body_type(self, subresource: str = "") -> str:
        """The built-in type that a route takes."""
        if subresource == "scale":
            return "io.k8s.api.autoscaling.v1.Scale"
        name: str = (self.subresources[subresource] if subresource else self.entry)["type"]
        return name

    def verbs(self, subresource: str = "") -> Sequence[str]:
        verbs: Sequence[str] = (self.subresources[subresource] if subresource else self.entry)["verbs"]
        return verbs
