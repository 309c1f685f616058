from __future__ import annotations

from typing import Literal

from fakecp.api.meta import Object
from fakecp.testing.connection import Connection


class Fault:
    """One fault that is in place. As a context manager it is cleared at the end of the block."""

    def __init__(self, connection: Connection, identifier: int) -> None:
        self._connection, self.id = connection, identifier
        self._hits = 0

    def __enter__(self) -> Fault:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()

    @property
    def hits(self) -> int:
        """How many requests have met it."""
        self._refresh()
        return self._hits

    def clear(self) -> None:
        if self._refresh():
            self._hits = self._connection.control("DELETE", f"faults/{self.id}")["hits"]

    def _refresh(self) -> bool:
        for armed in self._connection.control("GET", "faults"):
            if armed["id"] == self.id:
                self._hits = armed["hits"]
                return True
        return False


class ClusterFaults:
    """Make clients' requests fail. Hosted controllers and the helpers of `Cluster` meet no fault."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(
        self,
        *,
        verb: str | None = None,
        resource: str = "",
        namespace: str = "",
        name: str = "",
        user: str = "",
        status: int | None = None,
        retry_after: int | None = None,
        delay: float = 0,
        drop: Literal["before", "after"] | None = None,
        times: int | None = None,
        hold: bool = False,
        lag: float = 0,
        stale: bool = False,
    ) -> Fault:
        """Requests that match get a status, a delay in real seconds, or are dropped before or after their commit.

        Or the events of watches, open ones too, are held or lag by real seconds, or lists are stale.
        """
        match = {"verb": verb, "resource": resource, "namespace": namespace, "name": name, "user": user}
        effect = {"status": status, "retryAfter": retry_after, "delay": delay, "drop": drop, "times": times}
        effect |= {"hold": hold, "lag": lag, "stale": stale}
        return Fault(self._connection, self._connection.control("POST", "faults", match | effect)["id"])

    def list(self) -> list[Object]:
        armed: list[Object] = self._connection.control("GET", "faults")
        return armed

    def clear(self) -> None:
        self._connection.control("DELETE", "faults")

    def close_watches(self, *, resource: str = "", namespace: str = "", name: str = "", user: str = "") -> int:
        """End the open watches that match, and return how many there were."""
        match = {"resource": resource, "namespace": namespace, "name": name, "user": user}
        return int(self._connection.control("POST", "watches/close", match)["closed"])

    def compact(self) -> None:
        """End every watch and expire every version, so that whoever resumes gets 410 and has to list again."""
        self._connection.control("POST", "compact")
