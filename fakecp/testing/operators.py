"""The user's operators, as processes that the kit runs."""

from __future__ import annotations

import contextlib
import re
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from fakecp.testing import child, diagnosis
from fakecp.testing.checks import Checks
from fakecp.testing.child import Child, Command
from fakecp.testing.connection import ClusterError, Connection, is_told_in_full
from fakecp.testing.faults import ClusterFaults, Fault

__tracebackhide__ = is_told_in_full

QUIET_SECONDS = 0.05
PATIENCE_SECONDS = 3.0
START_SECONDS = 60.0
GRACE_SECONDS = 3
KEPT_LINES = 5_000
SHOWN_LINES = 40

Credentials = Callable[[str, str], Path]
"""Writes a kubeconfig for a service account or else for a token. With neither it is the admin's."""


class Operator:
    """A command that runs against the cluster under an identity of its own."""

    def __init__(
        self, connection: Connection, name: str, user: str, command: list[str], env: Mapping[str, str], patience: float
    ) -> None:
        self.name = name
        self.user = user
        """As in the request log and in faults."""
        self.crash = ""
        """How it has ended, if nobody asked it to."""
        self.check = Checks(connection, name, user, patience, self.restart)
        self.timeout = START_SECONDS
        self.on_output: Callable[[str], None] = lambda line: None
        self._connection, self._command, self._env = connection, command, env
        self._faults = ClusterFaults(connection)
        self._lines: deque[str] = deque(maxlen=KEPT_LINES)
        self._child: Child | None = None
        self._lock = threading.RLock()

    def __enter__(self) -> Operator:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    def running(self) -> bool:
        return self._child is not None and not self.crash

    @property
    def output(self) -> str:
        """What it has printed, across restarts."""
        return self.tail(KEPT_LINES)

    def tail(self, lines: int = SHOWN_LINES) -> str:
        return "".join(f"{line}\n" for line in list(self._lines)[-lines:])

    def start(self) -> None:
        """Returns when it watches and has come to rest."""
        if self.running:
            raise ClusterError(f"the operator {self.name} is running already")
        self._launch(ordered=False)
        try:
            self._tell(waitSeconds=self.timeout)
        except ClusterError as error:
            output = "" if self.crash or not self._lines else f"\nIts last lines:\n{self.tail()}"
            raise ClusterError(f"{error}{output}".rstrip(), error.status) from None

    def stop(self) -> None:
        """SIGTERM, and SIGKILL 3 seconds later."""
        self._tell(phase="stopped")
        self._end(GRACE_SECONDS)

    def kill(self) -> None:
        self._tell(phase="stopped")
        self._end(0)

    def restart(self) -> None:
        """Kill it and start it."""
        self.kill()
        self.start()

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

    def _launch(self, *, ordered: bool) -> None:
        with self._lock:
            self._end(0)
            self._tell(phase="starting", ordered=ordered)
            if self._lines:
                self._log("(fakecp starts the operator again)")
            started = self._child = Child(self._command, self._env, self._log)
            threading.Thread(target=self._notice_crash, args=(started,), daemon=True).start()
            self._tell(pid=started.pid)

    def _end(self, grace_seconds: float) -> None:
        with self._lock:
            ending, self._child, self.crash = self._child, None, ""
            if ending:
                ending.end(grace_seconds)

    def _begin_anew(self) -> None:
        self._end(0)
        self._tell(phase="stopped", ordered=True)
        self._lines.clear()

    def _log(self, line: str) -> None:
        self._lines.append(line)
        self.on_output(line)

    def _notice_crash(self, started: Child) -> None:
        code = started.wait()
        # The server may have gone first.
        with self._lock, contextlib.suppress(ClusterError):
            if self._child is started:
                self.crash = diagnosis.of_crash(f"the operator {self.name}", code, self.tail())
                self._tell(phase="crashed", crash=self.crash)

    def _tell(self, **news: Any) -> None:
        if self._connection.steerable:
            # The cluster's own connection may be waiting in a `settle` for just this news.
            with self._connection.another() as connection:
                connection.control("POST", f"operators/{self.name}/news", news)


class Operators:
    """The operators that one Cluster object has started, and the programs that count as operators."""

    def __init__(self, connection: Connection, admin: Path, credentials: Credentials) -> None:
        self._connection, self._admin, self._credentials = connection, admin, credentials
        self._all: list[Operator] = []

    def __iter__(self) -> Iterator[Operator]:
        return iter(list(self._all))

    def define(
        self,
        command: Command,
        *,
        service_account: str = "",
        name: str = "",
        env: Mapping[str, str] | None = None,
        quiet: float = QUIET_SECONDS,
        patience: float = PATIENCE_SECONDS,
        timeout: float = START_SECONDS,
    ) -> Operator:
        """One that is not yet started."""
        words = child.words(command)
        if not re.fullmatch(r"(\w[\w.-]*)?", name, re.ASCII):
            raise ClusterError(f"an operator's name has letters, digits, dots and dashes, unlike {name!r}")
        name, enrolled = name or self._name_for(words), {"user": "", "token": ""}
        kubeconfig = self._credentials(service_account, "") if service_account else None
        if self._connection.steerable:
            asked = {"name": name, "serviceAccount": service_account, "quiet": quiet, "patience": patience}
            enrolled = self._connection.control("POST", "operators", asked)
        environment = child.environment(kubeconfig or self._credentials("", enrolled["token"]), self._admin)
        operator = Operator(self._connection, name, enrolled["user"], words, environment | dict(env or {}), patience)
        operator.timeout = timeout
        self._all.append(operator)
        return operator

    def _name_for(self, words: list[str]) -> str:
        """That of its script, if it has one."""
        path = Path(next((word for word in words[1:] if re.search(r"\.(py|js|sh|jar|go)$", word)), words[0]))
        stem = re.sub(r"[^\w-]", "-", path.stem, flags=re.ASCII).strip("-") or "operator"
        names = [stem, *(f"{stem}-{number}" for number in range(2, len(self._all) + 2))]
        return next(name for name in names if all(name != each.name for each in self._all))

    def remove(self, *operators: Operator, grace_seconds: float = GRACE_SECONDS) -> None:
        """Stop and forget these."""
        for operator in operators:
            self._all.remove(operator)
            operator._end(grace_seconds)
            with contextlib.suppress(ClusterError):
                self._connection.control("DELETE", f"operators/{operator.name}/record")

    def crashes(self) -> list[str]:
        """For each operator or program that has ended by itself, its exit code and its last lines."""
        return [each.crash for each in self._all if each.crash] + [
            diagnosis.of_crash(f"the program of {title}", program["crashedWith"], self._log_of(program, crashed=True))
            for title, program in self._programs()
            if program["crashedWith"] is not None
        ][-3:]

    def forget_crashes(self) -> None:
        """For a test that has brought them about on purpose."""
        for operator in (each for each in self._all if each.crash):
            operator.stop()
        if self._connection.steerable:
            self._connection.control("DELETE", "operators/crashes")

    def outputs(self) -> dict[str, str]:
        """Of each operator and each such program, by its name."""
        programs = {title: self._log_of(program, crashed=False) for title, program in self._programs()}
        return {each.name: each.output for each in self._all} | programs

    def _programs(self) -> list[tuple[str, dict[str, Any]]]:
        programs = self._connection.control("GET", "operators")["programs"] if self._connection.steerable else ()
        return [("{namespace}/{name}/{container}".format_map(each), each) for each in programs]

    def _log_of(self, program: dict[str, Any], *, crashed: bool) -> str:
        where = (program["namespace"], program["name"], program["container"])
        return diagnosis.container_log(self._connection, *where, crashed=crashed)
