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
from fakecp.testing.child import Child, Command
from fakecp.testing.connection import ClusterError, Connection, is_told_in_full
from fakecp.testing.handles import GRACE_SECONDS, START_SECONDS, DeployedOperator, Handle
from fakecp.testing.objects import Objects

__tracebackhide__ = is_told_in_full

QUIET_SECONDS = 0.05
PATIENCE_SECONDS = 3.0
KEPT_LINES = 5_000

Credentials = Callable[[str, str], Path]
"""Writes a kubeconfig for a service account or else for a token. With neither it is the admin's."""


class Operator(Handle):
    """A command that runs against the cluster under an identity of its own."""

    def __init__(
        self, connection: Connection, name: str, user: str, command: list[str], env: Mapping[str, str], patience: float
    ) -> None:
        super().__init__(connection, name, user, patience)
        self.crash = ""
        """How it has ended, if nobody asked it to."""
        self.on_output: Callable[[str], None] = lambda line: None
        self._command, self._env = command, env
        self._lines: deque[str] = deque(maxlen=KEPT_LINES)
        self._child: Child | None = None
        self._lock = threading.RLock()

    @property
    def running(self) -> bool:
        return self._child is not None and not self.crash

    @property
    def output(self) -> str:
        """What it has printed, across restarts."""
        return "".join(f"{line}\n" for line in list(self._lines))

    def start(self) -> None:
        if self.running:
            raise ClusterError(f"the operator {self.name} is running already")
        self._launch(ordered=False)
        self._wait_for_start()

    def stop(self) -> None:
        self._tell(phase="stopped")
        self._end(GRACE_SECONDS)

    def kill(self) -> None:
        self._tell(phase="stopped")
        self._end(0)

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


class Operators:
    """The operators that one Cluster object has started, and the programs that count as operators."""

    def __init__(self, connection: Connection, admin: Path, credentials: Credentials) -> None:
        self._connection, self._admin, self._credentials = connection, admin, credentials
        self._all: list[Operator] = []
        self.times_of_programs: dict[str, float] = {}
        """`quiet` and `patience` for each program that an exploration meets."""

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

    def adopt(
        self, image: str, service_account: str, quiet: float, patience: float, timeout: float
    ) -> DeployedOperator:
        """Waits until the program watches."""
        asked = {"image": image, "serviceAccount": service_account, "quiet": quiet, "patience": patience}
        try:
            user = self._connection.control("POST", "operators/programs", asked | {"waitSeconds": timeout})["user"]
        except ClusterError as error:
            crashes = (
                diagnosis.of_crashed_containers(self._connection, Objects(self._connection)) if error.status else ""
            )
            raise type(error)(f"{error}\n{crashes}".rstrip(), error.status) from None
        operator = DeployedOperator(self._connection, user, user, patience)
        operator.timeout = timeout
        return operator

    def deployed(self) -> list[DeployedOperator]:
        """The programs that are operators, and that can be restarted."""
        listed = self._connection.control("GET", "operators")["deployed"]
        return [DeployedOperator(self._connection, each["user"], each["user"], each["patience"]) for each in listed]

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
