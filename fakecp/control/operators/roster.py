"""The operators of a cluster. While there is none, requests and commits pay nothing for them."""

import asyncio
import functools
import secrets
import time
from typing import Any

from starlette.responses import Response

from fakecp.api import meta, users
from fakecp.api.errors import AlreadyExists
from fakecp.api.users import Access, User
from fakecp.control.operators import record
from fakecp.control.operators.programs import Programs
from fakecp.control.operators.record import Operator, Written
from fakecp.control.plane import ControlPlane
from fakecp.registry import options
from fakecp.registry.request import Request
from fakecp.sdk.protocols import Cancel
from fakecp.server.traffic import Escort, Proceed
from fakecp.server.views import OpenWatch
from fakecp.storage.store import Change

READS = ("get", "list", "watch")
KILL_SECONDS = 10


class Roster:
    def __init__(self, plane: ControlPlane) -> None:
        self.by_user: dict[str, Operator] = {}
        self.plane, self.programs = plane, Programs(plane, self.by_user)
        self.quiet_of_programs, self.patience_with_programs = record.QUIET_SECONDS, record.PATIENCE_SECONDS
        self._director: Escort | None = None
        self._unsubscribe: Cancel | None = None
        self._writing: dict[asyncio.Task[Any] | None, tuple[Operator, str]] = {}
        """The operator and the field manager of each write under way, by the task that serves it."""
        plane.traffic.on_watch, plane.traffic.on_watch_cut = self._note_watch, self._note_cut
        plane.registry.backend.authenticator.sources.append(self._user_of)
        plane.resets.call(self._start_over, on_restore=False)

    def add(self, operator: Operator) -> None:
        if (known := self.by_user.get(operator.user)) and self._has_gone(known):
            self.remove(known)
        for other in self.by_user.values():
            if other.name == operator.name or other.user == operator.user:
                raise AlreadyExists(f"there is an operator {other.name!r} already, which acts as {other.user}")
        self.by_user[operator.user] = operator
        self._attend()

    def remove(self, operator: Operator) -> None:
        del self.by_user[operator.user]
        self.programs.release(operator.user)
        self._attend()

    def direct(self, director: Escort | None) -> None:
        """Let an exploration stand around every request."""
        self._director = director
        self._attend()

    def _attend(self) -> None:
        self.plane.traffic.escort = self._escort if self.by_user or self._director else None
        if self.by_user and not self._unsubscribe:
            self._unsubscribe = self.plane.store.subscribe(None, self._note_change)
        elif self._unsubscribe and not self.by_user:
            self._unsubscribe()
            self._unsubscribe = None

    def _start_over(self) -> None:
        self.programs.release(*self.programs.held)
        self.forget_gone_programs()
        self.time_programs(record.QUIET_SECONDS, record.PATIENCE_SECONDS)
        for operator in self.by_user.values():
            operator.forget_history()

    def forget_gone_programs(self) -> None:
        self.programs.forget_ended()
        for operator in list(filter(self._has_gone, self.by_user.values())):
            self.remove(operator)

    def _has_gone(self, operator: Operator) -> bool:
        return operator.is_program and not self.programs.commands(operator.user)

    def time_programs(self, quiet: float | None, patience: float | None) -> None:
        """For the present ones and those to come."""
        self.quiet_of_programs = quiet or self.quiet_of_programs
        self.patience_with_programs = patience or self.patience_with_programs
        for operator in (each for each in self.by_user.values() if each.is_program):
            operator.quiet, operator.patience = quiet or operator.quiet, patience or operator.patience

    def _user_of(self, token: str) -> User | None:
        for operator in self.by_user.values():
            if operator.token and secrets.compare_digest(token.encode(), operator.token.encode()):
                return User(operator.user, (users.MASTERS, users.AUTHENTICATED))
        return None

    async def _escort(self, access: Access, request: Request, proceed: Proceed) -> Response | None:
        if self._director:
            proceed = functools.partial(self._director, access, request, proceed)
        operator = self.by_user.get(access.user.name)
        if operator is None:
            return await proceed()
        response = None if operator.severed else await self._follow(operator, access, request, proceed)
        if response is None and operator.severed:
            # A killed process learns nothing more, not even that its connection has gone.
            deadline = time.monotonic() + KILL_SECONDS
            while operator.severed and time.monotonic() < deadline:
                await asyncio.sleep(0.02)
        return response

    async def _follow(self, operator: Operator, access: Access, request: Request, proceed: Proceed) -> Response | None:
        if access.resource in record.BACKGROUND:
            return await proceed()
        task = asyncio.current_task()
        operator.in_flight.append(access)
        if self.plane.traffic.faults.barring(access):
            operator.barred.append(access)
        operator.asked[access.verb, record.collection_of(access)] += 1
        if access.verb == "watch" and request.query.keys() & {"resourceVersion", "sendInitialEvents"}:
            operator.has_informers = True
        if access.verb not in READS:
            self._writing[task] = operator, options.manager(request)
        try:
            return await proceed()
        finally:
            self._writing.pop(task, None)
            operator.in_flight.remove(access)
            operator.stir()

    def _note_change(self, change: Change) -> None:
        if record.is_background(change.collection):
            return
        if writer := self._writing.get(asyncio.current_task()):
            writer[0].writes.append(Written(change, writer[1]))
            writer[0].write_count += 1
        for operator in self.by_user.values():
            if any(change.collection == each[0] for each in self.open_watches(operator) | operator.last_watches):
                operator.stir()
                operator.barred.clear()
                if change.deleted:
                    operator.births.pop(meta.uid(change.record.object), None)
                elif not change.previous:
                    operator.births[meta.uid(change.record.object)] = change.record.revision

    def open_watches(self, operator: Operator) -> set[record.Watched]:
        return {record.watched(watch.access) for watch in self.plane.traffic.watches_of(operator.user)}

    def _note_watch(self, watch: OpenWatch) -> None:
        user = watch.access.user.name
        if user.startswith(users.SERVICE_ACCOUNT_PREFIX) and self.programs.note_watch(user):
            self._add_program(user)
        if (operator := self.by_user.get(user)) is None:
            return
        operator.stir()
        if operator.phase == "starting" and not operator.severed:
            operator.phase = "running"
            operator.expect(*operator.last_watches)
            operator.ready_by = time.monotonic() + operator.patience

    def _add_program(self, user: str) -> None:
        if user not in self.by_user:
            times = (self.quiet_of_programs, self.patience_with_programs)
            pids = functools.partial(self.programs.pids, user)
            self.add(Operator(user, user, "", *times, pids, is_program=True, can_restart=False, has_informers=True))
        if (operator := self.by_user[user]).is_program:
            operator.can_restart |= bool(self.programs.lasting(user))
            if operator.phase == "stopped" and user not in self.programs.held:
                operator.phase, operator.rested_at = "running", 0
                if self.programs.on_exit:
                    operator.expect_start()

    def _note_cut(self, watch: OpenWatch) -> None:
        if operator := self.by_user.get(watch.access.user.name):
            operator.expect(record.watched(watch.access))
            operator.stir()
