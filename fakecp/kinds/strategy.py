"""The hooks through which a kind differs from every other. Versions, conflicts and finalizers are the registry's."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

from fakecp.api import meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.gocompat import times
from fakecp.kinds import metadata
from fakecp.sdk.protocols import Propagation


class UpdateRules:
    """How a write through one route (the resource itself, or a subresource such as `status`) changes an object."""

    def prepare_update(self, new: Object, old: Object) -> None:
        """Change `new` in place, undoing what this route may not change. Parts of `old` may be shared, not changed."""

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        return ()


class StatusRules(UpdateRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        meta.carry_over(old, new, "spec")


class Strategy(UpdateRules):
    name_rule: names.Rule = staticmethod(names.dns_subdomain)
    create_on_update: ClassVar[bool] = False
    unconditional_update: ClassVar[bool] = True
    """An update may leave out the resourceVersion."""
    keeps_status_on_create: ClassVar[bool] = False
    """Otherwise the registry empties a status that has its own subresource."""
    returns_deleted: ClassVar[bool] = False
    """A delete answers with the object instead of a Status."""
    default_propagation: ClassVar[Propagation | None] = Propagation.BACKGROUND
    """None for a kind that takes no part in garbage collection."""
    generation_follows: ClassVar[tuple[str, ...]] = ()
    """The top-level fields whose change raises metadata.generation. Without any, the kind has no generation."""
    empty_is_a_change: ClassVar[bool] = False
    """An empty list or map in those fields raises it too, on every write: upstream compares them strictly."""
    carrier_prefix: ClassVar[str] = ""
    """Of annotations that stand for fields. Upstream adds them in conversion, so bare metadata lacks them."""
    deprecation: str = ""
    """A warning that every request on the resource gets."""
    selectable_fields: Mapping[str, Callable[[Object], str]] = {}
    """Beside the name and the namespace."""
    unknown_selector_field: ClassVar[str] = "field label not supported: {name}"
    subresources: Mapping[str, UpdateRules] = {"status": StatusRules()}

    def default(self, obj: Object) -> None:
        """Runs on every decoded object, before admission."""

    def prepare_create(self, obj: Object) -> None:
        """Runs after mutating admission, once the object has its name."""

    def validate(self, obj: Object) -> Errors:
        yield from metadata.validate(obj, self.name_rule)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from self.validate(new)

    def create_warnings(self, obj: Object) -> Iterable[str]:
        return ()

    def grace_period(self, obj: Object, requested: int | None) -> int | None:
        """Seconds that a delete waits for. None for a kind that is not deleted gracefully."""
        return None

    def cells(self, obj: Object, now: float) -> list[Any]:
        """One for each column of the kind's table."""
        return [meta.name(obj), obj["metadata"].get("creationTimestamp")]

    def row_conditions(self, obj: Object) -> list[Object]:
        """What the object's row in a table says about it, beside its cells."""
        return []


def age(obj: Object, now: float) -> str:
    return times.age(obj["metadata"].get("creationTimestamp"), now)


def text_at(*path: str, absent: str = "") -> Callable[[Object], str]:
    """A selectable field, spelt as a field selector compares it."""

    def read(obj: Object) -> str:
        value = meta.dig(obj, *path)
        return absent if value is None else str(value).lower() if isinstance(value, bool) else str(value)

    return read
