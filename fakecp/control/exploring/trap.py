"""Carries out the one perturbation of a run."""

import asyncio
import contextlib
import dataclasses
import time
from collections.abc import Callable

from starlette.responses import Response

from fakecp.api.errors import StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.users import Access
from fakecp.control.exploring.perturbations import Perturbation, Place
from fakecp.control.operators import fields, record, rest
from fakecp.control.operators.record import Operator
from fakecp.control.operators.roster import Roster
from fakecp.registry.request import Request, Single
from fakecp.server.faults import Fault, Match
from fakecp.server.traffic import Proceed
from fakecp.storage.store import Write

MAX_LAG_SECONDS = 2
"""An operator that retries until its cache has caught up would never rest before that."""


class Trap:
    def __init__(self, roster: Roster, perturbation: Perturbation, order: Callable[[Object], None]) -> None:
        self.kind, self._site = perturbation
        self.sprung_at = 0.0
        self.awaits_reaction = False
        """The state may be right, but the operator does not know, and may yet create the object again."""
        self._roster, self._plane, self._order = roster, roster.plane, order
        self._holds: list[int] = []
        self._lagging: asyncio.Task[None] | None = None

    def close(self) -> None:
        if self._lagging:
            self._lagging.cancel()
        self._release()

    def waits_at(self, place: Place, *, by_operator: bool) -> bool:
        return not self.sprung_at and (place, by_operator) == (self._site.place, self._site.by_operator)

    def note_request(self) -> None:
        self.awaits_reaction = False

    def restart(self, operator: Operator) -> None:
        operator.expect_start()
        operator.severed = True
        if operator.is_program:
            self._roster.programs.interrupt(operator)
        else:
            self._order({"order": "restart", "operator": operator.name})

    async def wait_until_released(self) -> bool:
        """Whether there was a lag to wait for."""
        lagging, self._lagging = self._lagging, None
        if lagging:
            await lagging
        return lagging is not None

    async def spring_at_write(
        self, operator: Operator, access: Access, request: Request, proceed: Proceed, has_changed: Callable[[], bool]
    ) -> Response | None:
        if self.kind in ("error", "conflict") and (not await self._would_change(access, request) or self.sprung_at):
            return await proceed()
        self.sprung_at = time.monotonic()
        if self.kind == "error":
            raise Fault(status=500).refusal(access)
        if self.kind == "conflict":
            self._overtake(request)
            return await proceed()
        if self.kind == "lag":
            self._hold(operator, record.collection_of(access))
        try:
            response = await proceed()
        finally:
            if not has_changed():
                # The write that counts is yet to come.
                self.sprung_at = 0
                self._release()
        if not self.sprung_at:
            return response
        if self.kind == "lag":
            self._lagging = asyncio.create_task(self._release_at_rest())
            return response
        if self.kind == "kill":
            self.restart(operator)
        else:
            self.awaits_reaction = access.verb == "create"
        return None

    async def spring_at_step(self, proceed: Proceed) -> Response | None:
        self.sprung_at = time.monotonic()
        operators = [each for each in self._roster.by_user.values() if each.phase == "running" and each.can_restart]
        for operator in operators:
            # Blinded first and killed afterwards, so that its webhooks still admit the write.
            self._hold(operator)
        try:
            response = await proceed()
            await self._plane.manager.settle(None)
            if self.kind == "compact":
                self._plane.store.forget_history()
            for operator in operators:
                if self.kind == "down":
                    self.restart(operator)
                self._plane.traffic.close_watches(Match(user=operator.user))
            # The closed watches have to be gone before their events are let go.
            await asyncio.sleep(rest.POLL_SECONDS)
        finally:
            self._release()
        return response

    async def _would_change(self, access: Access, request: Request) -> bool:
        """Many operators repeat writes that change nothing. Failing one of those would try nothing."""
        key = ObjectKey(request.namespace, access.name)
        exists = self._plane.store.collection(request.served.collection).get(key) is not None
        if request.dry_run or request.verb not in ("update", "patch") or not exists:
            missed = not exists if request.verb == "delete" else exists and not request.subresource
            return not (request.dry_run or missed)
        execute = self._plane.registry.execute
        try:
            before = await execute(dataclasses.replace(request, verb="get", query={}, warnings=[]))
            after = await execute(dataclasses.replace(request, query={**request.query, "dryRun": "All"}, warnings=[]))
        except StatusError:
            return False
        return (
            isinstance(before, Single)
            and isinstance(after, Single)
            and bool(fields.changed(before.object, after.object))
        )

    def _overtake(self, request: Request) -> None:
        """A conflict always comes with the event of the other write, and an operator may rightly rely on that."""
        store, collection = self._plane.store, request.served.collection
        if current := store.collection(collection).get(request.key):
            store.commit([Write(collection, current.object)])

    def _hold(self, operator: Operator, resource: str = "") -> None:
        operator.is_blinded = True
        self._holds.append(self._plane.traffic.faults.add(Fault(user=operator.user, resource=resource, hold=True)))

    def _release(self) -> None:
        self._plane.traffic.faults.remove(*self._holds)
        self._holds = []
        for operator in self._roster.by_user.values():
            operator.is_blinded = False
            operator.stir()

    async def _release_at_rest(self) -> None:
        with contextlib.suppress(StatusError):
            await rest.wait(self._roster, MAX_LAG_SECONDS)
        self._release()
