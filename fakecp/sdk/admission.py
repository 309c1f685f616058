"""What an admission plugin is shown."""

import enum
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from fakecp.api.errors import Forbidden, Invalid
from fakecp.api.field import FieldError
from fakecp.api.meta import Object
from fakecp.api.resources import Resource
from fakecp.api.users import User


class Operation(enum.Enum):
    CREATE = "CREATE"
    UPDATE = "UPDATE"
    DELETE = "DELETE"
    CONNECT = "CONNECT"

    __hash__ = object.__hash__  # Enum's own runs in Python, three times for each write.


@dataclass(frozen=True)
class Rule:
    """The requests that a plugin sees.

    Resources are written as `pods`, `deployments.apps` or `pods/status`. `*` is every resource and subresource.
    """

    resources: Collection[str]
    operations: Collection[Operation]


@dataclass(slots=True)
class AdmissionRequest:
    """A mutating plugin changes `object` in place, or replaces it. Nothing may change `old`.

    `object` is empty on DELETE, and `old` on CREATE.
    """

    operation: Operation
    resource: Resource
    subresource: str
    namespace: str
    name: str
    user: User
    object: Object
    old: Object
    dry_run: bool = False
    options: Object = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    audit_annotations: dict[str, str] = field(default_factory=dict)
    reinvoke: Any = None
    """A mutating plugin sets this, to what it wants to remember, to have the mutating phase run a second time."""
    changes: dict[str, list[Object]] = field(default_factory=dict)
    """What each plugin changed in a new pod."""
    remarks: list[str] = field(default_factory=list)
    """What upstream tells only its audit log, in words for the story of a new pod."""
    credit: Callable[[str], None] = lambda author: None
    """Puts the changes so far down to this author. The chain does so after each plugin; one with parts may, too."""

    def forbidden(self, why: str | FieldError) -> Forbidden:
        metadata = self.object.get("metadata", {})
        name = self.name or metadata.get("name") or metadata.get("generateName") or "Unknown"
        return Forbidden.of(self.resource, name, why)

    def invalid(self, *problems: FieldError) -> Invalid:
        return Invalid.of(self.resource.group, self.resource.kind, self.name, problems)
