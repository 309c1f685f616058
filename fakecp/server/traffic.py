"""Every HTTP request on a resource passes here: it is logged, and it meets the faults that a test has asked for."""

import asyncio
import contextlib
import dataclasses
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

import orjson
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from fakecp.api import users
from fakecp.api.errors import Conflict, StatusError, TooManyRequests
from fakecp.api.users import Access
from fakecp.registry.request import Request
from fakecp.sdk.clock import Clock
from fakecp.sdk.resets import Resets
from fakecp.server import views
from fakecp.server.faults import Faults, Match
from fakecp.server.views import OpenWatch

LOG_SIZE = 10_000
MAX_WATCHES = 2_000
MESSAGE_LENGTH = 1_000
TEST_KIT = "fakecp-test-kit"
"""The user agent of `Cluster`'s own helpers, which would otherwise use up faults and fill the log."""
DROPPED = 0
_CONFIDENTIAL = ("secrets", "tokenreviews")

Answer = Callable[[], Awaitable[Response]]
Proceed = Callable[[], Awaitable[Response | None]]
Escort = Callable[[Access, Request, Proceed], Awaitable[Response | None]]
"""Stands around a request, and decides when and whether it proceeds."""


class Exchange(NamedTuple):
    at: float
    access: Access
    user_agent: str
    code: int
    message: str
    """Of a refusal."""


class Need(NamedTuple):
    verb: str
    group: str
    resource: str
    subresource: str
    namespace: str


Needs = dict[str, dict[Need, bool]]
"""What each service account has asked for, and whether RBAC always let it."""


class Traffic:
    def __init__(self, clock: Clock, resets: Resets) -> None:
        self.faults = Faults()
        self.log: deque[Exchange] = deque(maxlen=LOG_SIZE)
        self.overflow = 0
        """How many requests have fallen out of the log since it was cleared."""
        self.needs: Needs = {}
        self.needs_ever: Needs = {}
        self.resets = 0
        self.escort: Escort | None = None
        self.on_watch: Callable[[OpenWatch], None] = lambda watch: None
        self.on_watch_cut: Callable[[OpenWatch], None] = lambda watch: None
        self._clock = clock
        self._next_reset = asyncio.Event()
        self._watches: dict[asyncio.Task[Any], OpenWatch] = {}
        resets.call(self._start_over, on_restore=False)

    def _start_over(self) -> None:
        self._next_reset.set()
        self._next_reset = asyncio.Event()
        self.resets += 1
        self.faults.remove(*self.faults.armed)
        self.faults = Faults()
        self.clear_log()
        self.needs.clear()
        # An informer that stays open never asks again for what it needed to start.
        for access in (watch.access for watch in self._watches.values()):
            self.note_need(access, allowed=True)
            self.note_need(dataclasses.replace(access, verb="list"), allowed=True, ever=False)

    def clear_log(self) -> None:
        self.log.clear()
        self.overflow = 0

    def watches_of(self, user: str) -> list[OpenWatch]:
        return [watch for watch in self._watches.values() if watch.access.user.name == user]

    def close_watches(self, match: Match) -> int:
        closing = [task for task, watch in self._watches.items() if match.covers(watch.access)]
        for task in closing:
            self.on_watch_cut(self._watches.pop(task))
            task.cancel()
        return len(closing)

    async def disturb(self, access: Access, agent: str, answer: Answer, request: Request | None) -> Response | None:
        """Carry a request out, unless a fault has it otherwise. None stands for a dropped connection.

        There is no `request` if another server answers.
        """
        if self.escort is None or request is None:
            return await self._meet_faults(access, agent, answer, request)
        return await self.escort(access, request, lambda: self._meet_faults(access, agent, answer, request))

    async def _meet_faults(
        self, access: Access, agent: str, answer: Answer, request: Request | None
    ) -> Response | None:
        if agent == TEST_KIT:
            return await answer()
        if access.verb == "watch" and len(self._watches) >= MAX_WATCHES:
            raise TooManyRequests(f"fakecp holds {MAX_WATCHES} open watches at most", {"retryAfterSeconds": 1})
        if request and access.verb == "list":
            views.make_stale(request, self.faults.covering(access))
        if (fault := self.faults.meet(access)) is None:
            return await answer()
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self._next_reset.wait(), fault.delay)
            raise Conflict("the cluster was reset while this request was under way")
        if fault.status:
            raise fault.refusal(access)
        if not fault.drop:
            return await answer()
        if fault.drop == "after":
            with contextlib.suppress(StatusError):
                await answer()
        return None

    async def deliver(
        self, access: Access, response: Response | None, scope: Scope, receive: Receive, send: Send
    ) -> None:
        if response is None:
            scope["state"]["hang_up"]()
            while (await receive())["type"] != "http.disconnect":
                pass
        elif access.verb == "watch" and scope["type"] == "http":
            await self._watch(access, response, scope, receive, send)
        else:
            await response(scope, receive, send)

    def note_need(self, access: Access, *, allowed: bool, ever: bool = True) -> None:
        if access.user.name.startswith(users.SERVICE_ACCOUNT_PREFIX):
            need = Need(access.verb, access.group, access.resource, access.subresource, access.namespace)
            for tally in (self.needs, self.needs_ever) if ever else (self.needs,):
                needs = tally.setdefault(access.user.name, {})
                needs[need] = allowed and needs.get(need, True)

    def record(self, access: Access, agent: str, response: Response | None, resets_before: int) -> None:
        """A request that began before a reset belongs to the test before it."""
        if agent == TEST_KIT or resets_before != self.resets:
            return
        code = DROPPED if response is None else response.status_code
        message = ""
        if response is not None and code >= 400 and response.media_type == "application/json":
            # The complaint about a body may quote it.
            is_sensitive = access.resource in _CONFIDENTIAL and code in (400, 422, 500)
            message = orjson.loads(response.body).get("reason" if is_sensitive else "message", "")[:MESSAGE_LENGTH]
        if code == 201 and access.verb != "create":
            # An update or an apply that creates needs that verb too.
            self.note_need(dataclasses.replace(access, verb="create"), allowed=True)
        self.overflow += len(self.log) == LOG_SIZE
        self.log.append(Exchange(self._clock.now(), access, agent, code, message))

    async def _watch(self, access: Access, response: Response, scope: Scope, receive: Receive, send: Send) -> None:
        task = asyncio.current_task()
        assert task is not None
        watch = self._watches[task] = OpenWatch(access, send, lambda: self.faults)
        self.on_watch(watch)
        try:
            await response(scope, receive, watch.send)
        except asyncio.CancelledError:
            if task in self._watches:
                raise
            await send({"type": "http.response.body"})
        finally:
            self._watches.pop(task, None)
