"""The seams between layers. Admission plugins and controllers know the rest of the system only through these."""

from __future__ import annotations

import enum
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.api.users import User
from fakecp.sdk.cache import Index

ChangeHandler = Callable[[Object | None, Object | None], None]
"""Called with an object's old and new state; None stands for absence. It must be quick and must not write."""
Cancel = Callable[[], None]


class PatchType(enum.Enum):
    JSON = "application/json-patch+json"
    MERGE = "application/merge-patch+json"
    APPLY = "application/apply-patch+yaml"
    STRATEGIC = "application/strategic-merge-patch+json"


class Propagation(enum.Enum):
    FOREGROUND = "Foreground"
    BACKGROUND = "Background"
    ORPHAN = "Orphan"


def delete_options(uid: str | None, grace_seconds: int | None, propagation: Propagation | None) -> Object:
    """The body of a Client's delete."""
    policy = propagation.value if propagation else None
    return {"preconditions": {"uid": uid}, "gracePeriodSeconds": grace_seconds, "propagationPolicy": policy}


class Reader(Protocol):
    """Cached reads. The objects are shared: clone before changing. A resource that is not served reads as empty."""

    def find(self, resource: Resource, key: ObjectKey) -> Object | None: ...

    def indexed(self, resource: Resource, index: Index, value: str) -> Sequence[Object]: ...

    def list(self, resource: Resource, namespace: str = "") -> Sequence[Object]:
        """Sorted by namespace, then name."""

    def watch(self, resource: Resource, handler: ChangeHandler) -> Cancel:
        """Report what exists as added, then every change."""


class Client(Reader, Protocol):
    """Acts as one user. A refusal is a StatusError; cached reads see this client's own writes at once."""

    def acting_as(self, user: User, manager: str, reads_as: User | None = None) -> Client:
        """`manager` is the name under which writes own fields; `reads_as` is who fills the cache, if not the user."""

    def served(self) -> Sequence[Resource]:
        """Every resource that can be listed, watched and deleted, once each, in its preferred version."""

    async def get(self, resource: Resource, key: ObjectKey, subresource: str = "") -> Object:
        """Ask the server and not the cache."""

    async def fetch_list(self, resource: Resource, namespace: str = "", label_selector: str = "") -> Sequence[Object]:
        """Ask the server and not the cache, as one must for metrics."""

    async def create(self, resource: Resource, obj: Object, subresource: str = "") -> Object:
        """For a subresource (`binding`, `eviction`, `token`), the object's metadata names the parent."""

    async def update(self, resource: Resource, obj: Object, subresource: str = "") -> Object: ...

    async def patch(
        self,
        resource: Resource,
        key: ObjectKey,
        patch: Any,
        *,
        subresource: str = "",
        patch_type: PatchType = PatchType.MERGE,
    ) -> Object: ...

    async def delete(
        self,
        resource: Resource,
        key: ObjectKey,
        *,
        uid: str | None = None,
        grace_seconds: int | None = None,
        propagation: Propagation | None = None,
    ) -> None:
        """An object that is already gone is no error."""


class Kinds(Protocol):
    """What is served, for webhooks and policies."""

    def resource_of(self, api_version: str, kind: str) -> Resource | None: ...

    def equivalents(self, resource: Resource, subresource: str) -> Sequence[Resource]:
        """Every group and version that serves the same objects, and has that subresource."""

    async def objects(self, resource: Resource, namespace: str) -> Sequence[Object]:
        """In the resource's own version."""

    async def convert(self, obj: Object, source: Resource, target: Resource) -> Object:
        """Between equivalents. An empty object stays as it is, as does one of a subresource's own kind."""

    def patched(self, resource: Resource, subresource: str, obj: Object, operations: list[Object]) -> Object:
        """A copy with a JSON patch applied, pruned and defaulted. Raises InternalError."""


class LogOptions(NamedTuple):
    follow: bool = False
    previous: bool = False
    timestamps: bool = False
    since: float = 0
    tail_lines: int | None = None
    limit_bytes: int | None = None


class CommandResult(NamedTuple):
    stdout: str
    stderr: str
    exit_code: int


class NodeAgent(Protocol):
    """What the API server asks of a kubelet. A refusal is a StatusError."""

    def logs(self, pod: Object, container: str, options: LogOptions) -> AsyncGenerator[bytes, None]:
        """A refusal is raised at once, not by the iterator."""

    def require_running(self, pod: Object, container: str) -> None:
        """Refuses a connection to that container or, without one, to the pod."""

    def execute(self, pod: Object, container: str, command: Sequence[str]) -> CommandResult | None:
        """The scripted reply, if there is one."""

    def files(self, pod: Object, container: str) -> Mapping[str, bytes]:
        """What the container has mounted, by absolute path."""

    def page(self, node: Object, path: str) -> Object | str:
        """What the kubelet's own server has at this path: JSON or text."""

    def node_usage(self, node: Object) -> dict[str, str] | None:
        """CPU and memory as quantities; None if the kubelet is silent."""

    def container_usage(self, pod: Object) -> dict[str, dict[str, str]]:
        """The same for each running container."""

    def runtime(self, pod: Object) -> Object:
        """What the kubelet would hand its container runtime."""
