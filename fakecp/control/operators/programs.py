"""Local commands that run in the place of an image. Those of one service account are one operator, once one watches."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, cast

from fakecp.api import meta, users
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import DAEMON_SETS, DEPLOYMENTS, LEASES, PODS, REPLICA_SETS, STATEFUL_SETS
from fakecp.control.operators import processes
from fakecp.control.operators.record import Operator
from fakecp.control.plane import ControlPlane
from fakecp.domain import pods
from fakecp.storage.store import Write

if TYPE_CHECKING:
    from fakecp.controllers.local_commands.command import LocalCommand

POLL_SECONDS = 0.005
SETTLE_SECONDS = 60
_WORKLOADS = {each.kind: each for each in (REPLICA_SETS, DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS)}


class Programs:
    """It ends processes and holds their successors back. Starting a container again is left to the kubelet."""

    def __init__(self, plane: ControlPlane, operators: Mapping[str, Operator]) -> None:
        self._plane, self._operators = plane, operators
        self._watching: list[LocalCommand] = []
        self.held: set[str] = set()
        """The users whose processes may not start."""
        self.on_exit: Callable[[Operator], bool] | None = None
        """Set while a run is explored. It says whether an operator that has ended by itself may go on."""

    def commands(self, user: str = "") -> list[LocalCommand]:
        # Their class is not imported before a pod needs it.
        found = (each.controller for each in self._plane.manager.workers if hasattr(each.controller, "crashed_with"))
        return [each for each in cast("Iterator[LocalCommand]", found) if user in ("", user_of(each))]

    def lasting(self, user: str = "") -> list[LocalCommand]:
        """Those that the kubelet would start again, unlike a Job's or an init container."""
        return [each for each in self.commands(user) if _is_lasting(each.process.pod, each.process.container)]

    def pids(self, user: str) -> list[int]:
        return [each.pid for each in self.commands(user) if each.pid and processes.can_sample(each.pid)]

    def note_watch(self, user: str) -> bool:
        """Whether a program acts as this user."""
        running, present = [each for each in self.commands(user) if each.pid], self.commands()
        known = [each for each in self._watching if each.crashed_with is not None or each in present]
        self._watching = known + [each for each in running if each not in known]
        for command in running:
            command.machine.supervisor = self
        return bool(running)

    def has_watched(self, user: str) -> bool:
        """One of its processes that is going to stay has."""
        return any(each.pid and not each.is_leaving and each in self._watching for each in self.commands(user))

    def is_leaving(self, user: str) -> bool:
        """Only while exploring, where an old process would otherwise see a step in some runs and not in others."""
        return bool(self.on_exit) and any(each.is_leaving for each in self.lasting(user))

    def are_ready(self, user: str) -> bool:
        found = (self._plane.client.find(PODS, meta.key(each.process.pod)) for each in self.lasting(user))
        return all(pods.is_ready(pod) or meta.is_deleting(pod) for pod in found if pod)

    def describe(self) -> list[Object]:
        return [
            {**meta.key(each.process.pod)._asdict(), "container": each.process.container["name"]}
            | {"user": user_of(each), "crashedWith": each.crashed_with}
            for each in self._watching
        ]

    def forget_ended(self) -> None:
        running = self.commands()
        self._watching = [each for each in self._watching if each in running and each.crashed_with is None]

    def hosts(self) -> Iterator[tuple[str, ObjectKey]]:
        """The operators' pods, and the workloads that own them."""
        for command in (each for each in self.lasting() if user_of(each) in self._operators):
            resource, obj = PODS, cast("Object | None", command.process.pod)
            seen = set()
            while obj and (identity := (resource.name, meta.key(obj))) not in seen:
                seen.add(identity)
                if not (owner := meta.controller_of(obj)) or owner["kind"] not in _WORKLOADS:
                    break
                resource = _WORKLOADS[owner["kind"]]
                obj = self._plane.client.find(resource, ObjectKey(meta.namespace(obj), owner["name"]))
            yield from seen

    # Steering

    async def stop(self, operator: Operator, grace_seconds: float) -> None:
        self.held.add(operator.user)
        operator.phase = "stopped"
        # One that is being launched has no process yet.
        await self._plane.manager.settle(SETTLE_SECONDS)
        ending = self.interrupt(operator, grace_seconds)
        while not all(each.ended for each in ending):
            await asyncio.sleep(POLL_SECONDS)
        await self._plane.manager.settle(SETTLE_SECONDS)

    def start(self, operator: Operator) -> None:
        operator.expect_start()
        self.release(operator.user)

    def release(self, *released: str) -> None:
        self.held -= set(released)
        for command in self.lasting():
            if user_of(command) in released:
                command.start()

    def interrupt(self, operator: Operator, grace_seconds: float = 0) -> list[LocalCommand]:
        running = [each for each in self.lasting(operator.user) if each.pid]
        for command in running:
            command.interrupt(grace_seconds)
        return running

    def follow(self, operator: Operator) -> None:
        """Its pods come and go without a word to us."""
        user = operator.user
        if not self.commands(user):
            if not any(worker.current or worker.pending for worker in self._plane.manager.workers):
                operator.phase, operator.severed = "stopped", False
            return
        # Only while exploring: elsewhere the account may by now be that of a program which is never going to watch.
        is_expected = self.on_exit and operator.can_restart and user not in self.held and operator.phase != "starting"
        if is_expected and not self.has_watched(user) and not all(each.is_leaving for each in self.lasting(user)):
            operator.expect_start()

    # What a command asks and tells

    def may_start(self, command: LocalCommand) -> bool:
        user = user_of(command)
        if user in self.held and command in self.lasting(user):
            return False
        operator = self._operators.get(user)
        if operator is None or not operator.is_program:
            return True
        operator.stir()
        if self.on_exit:
            operator.ready_by = time.monotonic() + operator.patience
        if operator.phase == "starting":
            operator.severed = False
            self._vacate_leases(command.hostname)
        return True

    def note_exit(self, command: LocalCommand, code: int) -> None:
        operator = self._operators.get(user_of(command))
        if not (self.on_exit and operator and operator.is_program and command in self.lasting()):
            return
        operator.crash = f"the program of {meta.key(command.process.pod)} exited with {code}"
        if self.on_exit(operator):
            command.crashed_with = None
            command.process.waive_back_off()
        elif command not in self._watching:
            self._watching.append(command)

    def _vacate_leases(self, hostname: str) -> None:
        """Or it would wait in real time for its own lease to run out. Leaders go by their host name and a suffix."""
        self._plane.store.commit(
            Write(LEASES.name, lease | {"spec": lease["spec"] | {"holderIdentity": ""}})
            for lease in self._plane.client.list(LEASES)
            if (meta.dig(lease, "spec", "holderIdentity") or "").partition("_")[0] == hostname
        )


def user_of(command: LocalCommand) -> str:
    pod = command.process.pod
    return users.service_account(meta.namespace(pod), pod["spec"].get("serviceAccountName", "default")).name


def _is_lasting(pod: Object, container: Object) -> bool:
    is_regular = any(each["name"] == container["name"] for each in pod["spec"]["containers"])
    return pod["spec"].get("restartPolicy") == "Always" if is_regular else pods.is_sidecar(container)
