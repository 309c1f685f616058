"""One run of a scenario. Each of its requests waits until the cluster is at rest, so that its steps repeat."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from starlette.responses import Response

from fakecp.api import meta, users
from fakecp.api.errors import BadRequest
from fakecp.api.meta import Object
from fakecp.api.users import Access
from fakecp.control.exploring import pictures
from fakecp.control.exploring.newcomers import Newcomers
from fakecp.control.exploring.perturbations import Perturbation, Place, Site
from fakecp.control.exploring.pictures import Identity
from fakecp.control.exploring.reference import Reference, Trace
from fakecp.control.exploring.trap import Trap
from fakecp.control.operators import record, rest
from fakecp.control.operators.record import Operator
from fakecp.control.operators.roster import READS, Roster
from fakecp.registry.request import Request
from fakecp.server.traffic import Proceed
from fakecp.storage.store import Change

REST_SECONDS = 60
MAX_CRASHES = 3
LINGER_MARGIN = 0.25
POLL_SECONDS = 0.02


class Run:
    def __init__(
        self, roster: Roster, reference: Reference, newcomers: Newcomers, perturbation: Perturbation | None
    ) -> None:
        self.trace = Trace()
        self.orders: asyncio.Queue[Object] = asyncio.Queue()
        """For the kit, which has the processes."""
        self.finding: Object | None = None
        self.crashes = 0
        self.trap = Trap(roster, perturbation, self.orders.put_nowait) if perturbation else None
        self._roster, self._reference, self._newcomers = roster, reference, newcomers
        self._state: dict[Identity, Object | None] = {}
        self._counts: Counter[tuple[bool, str, str]] = Counter()
        self._writing: dict[asyncio.Task[Any] | None, list[Change]] = {}
        self._turn = asyncio.Lock()
        self._first_rest: float | None = None
        """In this step, or since the trap sprang."""
        self._last_write = 0.0
        self._compared: tuple[object, list[Object]] = None, []
        self._unsubscribe = roster.plane.store.subscribe(None, self._note_change)
        roster.direct(self._escort)
        roster.programs.on_exit = self.note_crash

    def close(self) -> None:
        self._unsubscribe()
        self._roster.direct(None)
        self._roster.programs.on_exit = None
        if self.trap:
            self.trap.close()
        self.orders.put_nowait({"order": "end"})

    async def let_scenario_look(self) -> None:
        await self._pause(ends_step=False)
        self._refuse_after_finding()

    async def begin_step(self, verb: str, resource: str) -> Place:
        await self._pause(ends_step=True)
        self._refuse_after_finding()
        self._counts[False, verb, resource] += 1
        self.trace.steps.append(place := Place(verb, resource, self._counts[False, verb, resource]))
        return place

    async def finish(self) -> None:
        await self._pause(ends_step=True, at_end=True)

    def differences(self) -> list[Object]:
        """From the undisturbed runs at this step."""
        return self._compare(self._reference.index_for(self.trace, at_end=False) if self.trap else None)

    def note_crash(self, operator: Operator) -> bool:
        """Whether it is started again, as a kubelet would do it. Ending at an error is a fair way to get over that."""
        if self.trap and self.trap.sprung_at and self.crashes < MAX_CRASHES:
            self.crashes += 1
            self.trap.restart(operator)
            return True
        self._find("crash", operator.crash)
        return False

    # Requests

    async def _escort(self, access: Access, request: Request, proceed: Proceed) -> Response | None:
        operator = self._roster.by_user.get(access.user.name)
        if access.resource in record.BACKGROUND:
            return await proceed()
        if operator or access.user.name.startswith(users.SERVICE_ACCOUNT_PREFIX):
            if operator and self.trap:
                self.trap.note_request()
            if access.verb in READS or operator is None or not operator.can_restart:
                return await proceed()
            return await self._operator_write(operator, access, request, proceed)
        if access.verb in READS:
            await self.let_scenario_look()
            return await proceed()
        place = await self.begin_step(access.verb, _resource(access))

        def note(target: str) -> None:
            if any(each.phase == "running" and each.can_restart for each in self._roster.by_user.values()):
                self.trace.sites.append(Site(place, target, by_operator=False))

        if self.trap and self.trap.waits_at(place, by_operator=False):
            return await self.trap.spring_at_step(lambda: self._write(proceed, note))
        return await self._write(proceed, note)

    async def _operator_write(
        self, operator: Operator, access: Access, request: Request, proceed: Proceed
    ) -> Response | None:
        like = (True, access.verb, _resource(access))
        has_changed = False

        def note(target: str) -> None:
            nonlocal has_changed
            has_changed, self._last_write = True, time.monotonic()
            self._counts[like] += 1
            watched = any(each[0] == record.collection_of(access) for each in self._roster.open_watches(operator))
            place = Place(*like[1:], self._counts[like])
            self.trace.sites.append(Site(place, target, True, _can_conflict(request), watched))

        if self.trap and self.trap.waits_at(Place(*like[1:], self._counts[like] + 1), by_operator=True):
            if self.trap.kind == "conflict" and not _can_conflict(request):
                return await self._write(proceed, note)
            self._first_rest = None
            return await self.trap.spring_at_write(
                operator, access, request, lambda: self._write(proceed, note), lambda: has_changed
            )
        return await self._write(proceed, note)

    async def _write(self, proceed: Proceed, note: Callable[[str], None]) -> Response | None:
        changes = self._writing[asyncio.current_task()] = []
        try:
            return await proceed()
        finally:
            del self._writing[asyncio.current_task()]
            self.trace.written.update(pictures.family(each.collection, each.record.object) for each in changes)
            if changes:
                note(str(changes[0].key))

    def _note_change(self, change: Change) -> None:
        if record.is_background(change.collection) or not change.key.name:
            return
        identity = (change.collection, change.key)
        if identity not in self._state and change.previous:
            self._reference.initial.setdefault(identity, change.previous.object)
        self._state[identity] = None if change.deleted else change.record.object
        self._writing.get(asyncio.current_task(), []).append(change)

    # Between the steps

    async def _pause(self, *, ends_step: bool, at_end: bool = False) -> None:
        async with self._turn:
            if self.finding:
                return
            try:
                if self.trap is None:
                    await self._linger()
                elif (differences := await self._converge(self.trap, at_end=at_end)) and ends_step:
                    when = f"after the scenario's {self.trace.steps[-1]}" if self.trace.steps else "at the start"
                    self._find("differs", f"{when}, the cluster differs from the undisturbed runs", differences)
            except rest.NoRest as error:
                self._find("no-rest", error.message)
            except rest.Crashed as error:
                self._find("crash", error.message)
            if ends_step:
                self.trace.states.append(dict(self._state))
                self.trace.lingering.append(max(self._last_write - (self._first_rest or self._last_write), 0))
                self._first_rest = None

    @property
    def _patience(self) -> float:
        return max((each.patience for each in self._roster.by_user.values() if each.phase != "stopped"), default=0)

    async def _rest(self) -> float:
        """Returns how long ago the first rest of this step was."""
        await self._newcomers.rest(REST_SECONDS)
        self._reference.hosts.update(self._roster.programs.hosts())
        self._first_rest = self._first_rest or time.monotonic()
        return time.monotonic() - self._first_rest

    async def _linger(self) -> None:
        """The first run waits at each step for what operators do on a timer. The others wait as long as that took."""
        wait = self._patience
        if self._reference.traces:
            seen = self._reference.traces[0].lingering[len(self.trace.states) :][:1]
            wait = seen[0] + LINGER_MARGIN if any(seen) else 0
        while await self._rest() < wait:
            await asyncio.sleep(POLL_SECONDS)

    async def _converge(self, trap: Trap, *, at_end: bool) -> list[Object]:
        """An operator may back off before it tries again, so a state that differs gets time to come right."""
        index = self._reference.index_for(self.trace, at_end=at_end)
        while True:
            is_overdue = await self._rest() >= self._patience
            if await trap.wait_until_released():
                self._first_rest = None
                continue
            differences = self._compare(index)
            if is_overdue or not (differences or trap.awaits_reaction):
                trap.awaits_reaction = False
                return differences
            await asyncio.sleep(POLL_SECONDS)

    def _compare(self, index: int | None) -> list[Object]:
        """A scenario that polls asks for the same comparison many times."""
        key = (index, self._roster.plane.store.revision)
        if self._compared[0] != key:
            self._compared = key, [] if index is None else self._reference.differences(index, self.trace, self._state)
        return self._compared[1]

    def _find(self, kind: str, message: str, differences: list[Object] | None = None) -> None:
        if self.finding is None:
            self.finding = {"kind": kind, "message": message, "differences": differences or []}
            self.orders.put_nowait({"order": "abort"})

    def _refuse_after_finding(self) -> None:
        if self.finding:
            raise BadRequest(f"fakecp has ended this run: {self.finding['message']}")


def _resource(access: Access) -> str:
    return "/".join(filter(None, (access.resource, access.subresource)))


def _can_conflict(request: Request) -> bool:
    """Only a write that names the version which it has read."""
    return request.verb in ("update", "patch") and bool(meta.dig(request.body, "metadata", "resourceVersion"))
