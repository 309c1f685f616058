"""What a test can do with an operator, whoever runs its process."""

from __future__ import annotations

import abc
from typing import Any, TypeVar

from fakecp.testing import diagnosis
from fakecp.testing.checks import Checks
from fakecp.testing.connection import ClusterError, Connection, is_told_in_full
from fakecp.testing.faults import ClusterFaults, Fault

__tracebackhide__ = is_told_in_full

START_SECONDS = 60.0
GRACE_SECONDS = 3
SHOWN_LINES = 40
H = TypeVar("H", bound="Handle")


class Handle(abc.ABC):
    def __init__(self, connection: Connection, name: str, user: str, patience: float) -> None:
        self.name = name
        self.user = user
        """As in the request log and in faults."""
        self.check = Checks(connection, name, user, patience, self.restart)
        self.timeout = START_SECONDS
        self._connection, self._faults = connection, ClusterFaults(connection)

    def __enter__(self: H) -> H:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    @abc.abstractmethod
    def running(self) -> bool: ...

    @property
    @abc.abstractmethod
    def output(self) -> str: ...

    @abc.abstractmethod
    def start(self) -> None:
        """Returns when it watches and has come to rest."""

    @abc.abstractmethod
    def stop(self) -> None:
        """SIGTERM, and SIGKILL 3 seconds later."""

    @abc.abstractmethod
    def kill(self) -> None: ...

    def restart(self) -> None:
        """Kill it and start it."""
        self.kill()
        self.start()

    def tail(self, lines: int = SHOWN_LINES) -> str:
        return "".join(self.output.splitlines(keepends=True)[-lines:])

    # Its view. Each is a fault, which ends with its `with` block or its `clear()`.

    def hold(self, resource: str = "") -> Fault:
        """Its watches of this plural, or all of them, get no events. Afterwards they get all, in order."""
        return self._faults.add(user=self.user, resource=resource, hold=True)

    def lag(self, seconds: float, resource: str = "") -> Fault:
        return self._faults.add(user=self.user, resource=resource, lag=seconds)

    def stale_lists(self, resource: str = "") -> Fault:
        """Its lists show the cluster as it is now, as far as they allow an older state."""
        return self._faults.add(user=self.user, resource=resource, stale=True)

    def offline(self) -> Fault:
        """Its watches end, and the connection of each request on a resource is dropped."""
        fault = self._faults.add(user=self.user, drop="before")
        self._faults.close_watches(user=self.user)
        return fault

    def _wait_for_start(self) -> None:
        try:
            self._tell(waitSeconds=self.timeout)
        except ClusterError as error:
            has_told = (error.status or {}).get("reason") == "OperatorCrashed"
            output = f"\nIts last lines:\n{lines}" if not has_told and (lines := self.tail()) else ""
            raise ClusterError(f"{error}{output}".rstrip(), error.status) from None

    def _tell(self, **news: Any) -> None:
        if self._connection.steerable:
            # The cluster's own connection may be waiting in a `settle` for just this news.
            with self._connection.another() as connection:
                connection.control("POST", f"operators/{self.name}/news", news)


class DeployedOperator(Handle):
    """The programs of one service account. The server ends their processes, and the kubelet starts them again."""

    @property
    def running(self) -> bool:
        operators = self._connection.control("GET", "operators")["deployed"]
        return any(each["user"] == self.user and each["phase"] != "stopped" for each in operators)

    @property
    def output(self) -> str:
        """What the kubelet has kept: that of each container's present run, and of the one before."""
        programs = self._connection.control("GET", "operators")["programs"]
        mine = ((each["namespace"], each["name"], each["container"]) for each in programs if each["user"] == self.user)
        return "".join(diagnosis.both_logs(self._connection, *where) for where in dict.fromkeys(mine))

    def start(self) -> None:
        if self.running:
            raise ClusterError(f"the operator {self.name} is running already")
        self._tell(phase="starting")
        self._wait_for_start()
        if not self.running:
            raise ClusterError(f"the operator {self.name} has no pod that runs it. Its last lines:\n{self.tail()}")

    def stop(self) -> None:
        self._tell(phase="stopped", graceSeconds=GRACE_SECONDS)

    def kill(self) -> None:
        self._tell(phase="stopped")
