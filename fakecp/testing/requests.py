from __future__ import annotations

import builtins
from typing import NamedTuple

from fakecp.testing.connection import ClusterError, Connection

READS = ("get", "list", "watch")


class LoggedRequest(NamedTuple):
    time: str
    user: str
    user_agent: str
    verb: str
    group: str
    resource: str
    """With its subresource: `pods/status`."""
    namespace: str
    name: str
    code: int
    """0 for a dropped connection."""
    message: str
    """Of a refusal."""

    def __str__(self) -> str:
        target = "/".join(filter(None, (self.namespace, self.name)))
        parts = (str(self.code or "dropped"), self.verb, self.resource, target, "by", self.user)
        return " ".join(filter(None, parts)) + (f": {self.message}" if self.message else "")


class ClusterRequests:
    """What clients have asked of resources, oldest first. Hosted controllers and `Cluster`'s helpers are left out."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def list(self, *, verb: str = "", resource: str = "", user: str = "") -> builtins.list[LoggedRequest]:
        """Raises ClusterError once the log has overflowed, since an assertion on a part of it could wrongly pass."""
        logged, overflow = self.latest()
        if overflow:
            raise ClusterError(f"the request log has lost its oldest {overflow} entries: clear it before each step")
        return [r for r in logged if verb in ("", r.verb) and resource in ("", r.resource) and user in ("", r.user)]

    def writes(self, *, resource: str = "", user: str = "") -> builtins.list[LoggedRequest]:
        return [request for request in self.list(resource=resource, user=user) if request.verb not in READS]

    def latest(self) -> tuple[builtins.list[LoggedRequest], int]:
        """What the log still holds, and how many older requests it has lost."""
        log = self._connection.control("GET", "requests")
        return [LoggedRequest(user_agent=item.pop("userAgent"), **item) for item in log["items"]], log["overflow"]

    def clear(self) -> None:
        self._connection.control("DELETE", "requests")
