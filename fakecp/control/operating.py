"""The control API's routes through which the kit tells of the operators that it runs. The server starts no command."""

from __future__ import annotations

import asyncio
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.routing import BaseRoute

from fakecp.api import users
from fakecp.api.errors import BadRequest, NotFound
from fakecp.api.meta import Object
from fakecp.control.operators import adoption, processes, record, rest
from fakecp.control.operators.record import Operator, Phase
from fakecp.control.operators.roster import Roster
from fakecp.control.plane import ControlPlane
from fakecp.files.settings import Settings
from fakecp.server import control

if TYPE_CHECKING:
    from fakecp.control.exploring.exploration import Exploration

MAX_OPERATORS = 100


@dataclass(frozen=True)
class Enrolment(Settings):
    name: str
    quiet: float
    patience: float
    service_account: str = ""

    def __post_init__(self) -> None:
        record.check_times(self.quiet, self.patience)


@dataclass(frozen=True)
class Adoption(Settings):
    quiet: float
    patience: float
    wait_seconds: float
    image: str = ""
    service_account: str = ""

    def __post_init__(self) -> None:
        record.check_times(self.quiet, self.patience)


@dataclass(frozen=True)
class News(Settings):
    phase: Phase | None = None
    pid: int | None = None
    crash: str = ""
    ordered: bool = False
    """By an exploration, and not by its scenario."""
    wait_seconds: float = 0
    grace_seconds: float = 0
    """For the stop of a program, whose processes are the server's."""


class Operators:
    def __init__(self, plane: ControlPlane) -> None:
        self._roster = Roster(plane)
        self._exploration: Exploration | None = None
        self._beginning = asyncio.Lock()

    def routes(self) -> Iterable[BaseRoute]:
        yield control.route("GET", "operators", self._list)
        yield control.route("POST", "operators", self._enrol)
        yield control.route("POST", "operators/programs", self._adopt)
        yield control.route("DELETE", "operators/crashes", self._forget_crashes)
        yield control.route("POST", "operators/{name}/news", self._hear)
        yield control.route("GET", "operators/{name}/record", self._record)
        yield control.route("DELETE", "operators/{name}/record", self._dismiss)
        yield control.route("POST", "exploration", self._explore)
        yield control.route("POST", "exploration/{action}", self._act)
        yield control.route("DELETE", "exploration", self._end_exploration)

    async def settle(self, timeout_seconds: float) -> None:
        if self._exploration and self._exploration.run:
            await self._exploration.run.let_scenario_look()
        elif self._roster.by_user:
            await rest.wait(self._roster, timeout_seconds)

    async def before_step(self, verb: str, resource: str) -> None:
        """A control that changes the cluster is a step of a scenario, as a write is."""
        if self._exploration and self._exploration.run:
            await self._exploration.run.begin_step(verb, resource)

    async def _list(self, request: Request) -> Object:
        own = [each for each in self._roster.by_user.values() if not each.is_program]
        operators = [{"name": each.name, "user": each.user, "phase": each.phase} for each in own]
        deployed = []
        for each in (each for each in self._roster.by_user.values() if each.is_program and each.can_restart):
            self._roster.programs.follow(each)
            deployed.append({"user": each.user, "phase": each.phase, "patience": each.patience})
        return {"operators": operators, "deployed": deployed, "programs": self._roster.programs.describe()}

    async def _adopt(self, request: Request) -> Object:
        asked = await control.body_as(Adoption, request)
        operator = await adoption.find(self._roster, asked.image, asked.service_account, asked.wait_seconds)
        operator.quiet, operator.patience = asked.quiet, asked.patience
        operator.ready_by = time.monotonic() + asked.patience
        await self.settle(asked.wait_seconds)
        return {"user": operator.user}

    async def _forget_crashes(self, request: Request) -> None:
        self._roster.programs.forget_ended()

    async def _enrol(self, request: Request) -> Object:
        asked = await control.body_as(Enrolment, request)
        if len(self._roster.by_user) >= MAX_OPERATORS:
            raise BadRequest(f"there may be {MAX_OPERATORS} operators at most")
        namespace, _, account = asked.service_account.partition("/")
        user = users.service_account(namespace, account).name if account else f"operator:{asked.name}"
        token = "" if account else secrets.token_urlsafe(24)
        self._roster.add(Operator(asked.name, user, token, asked.quiet, asked.patience))
        return {"user": user, "token": token}

    async def _hear(self, request: Request) -> None:
        operator, news = self._named(request), await control.body_as(News, request)
        if news.phase == "crashed" and operator.severed:
            return
        if news.phase in ("starting", "stopped") and not news.ordered:
            await self.before_step("start" if news.phase == "starting" else "stop", "operator")
        if operator.is_program and news.phase == "stopped":
            await self._roster.programs.stop(operator, min(news.grace_seconds, record.MAX_SECONDS))
        elif operator.is_program and news.phase:
            self._roster.programs.start(operator)
        elif news.phase:
            operator.phase, operator.crash, operator.pids = news.phase, news.crash, list
            operator.severed, operator.rested_at, operator.awaited = False, 0, {}
        if news.pid and processes.is_visible(pid := news.pid):
            operator.pids = lambda: [pid]
        if news.phase == "crashed" and self._exploration and self._exploration.run:
            self._exploration.run.note_crash(operator)
        if news.wait_seconds:
            await rest.wait(self._roster, news.wait_seconds)

    async def _record(self, request: Request) -> Object:
        operator = self._named(request)
        return {
            "writes": [each.describe() for each in operator.writes],
            "overflow": operator.write_count - len(operator.writes),
            "births": operator.births,
            "watches": sorted({each[0] for each in self._roster.open_watches(operator)}),
        }

    async def _dismiss(self, request: Request) -> None:
        self._roster.remove(self._named(request))

    def _named(self, request: Request) -> Operator:
        for operator in self._roster.by_user.values():
            if operator.name == request.path_params["name"]:
                return operator
        raise NotFound(f"there is no operator {request.path_params['name']!r}")

    async def _explore(self, request: Request) -> None:
        from fakecp.control.exploring.exploration import Exploration, Options

        options = await control.body_as(Options, request)
        async with self._beginning:
            if self._exploration:
                raise BadRequest("this cluster is being explored already")
            self._exploration = await Exploration.begin(self._roster, options)

    async def _act(self, request: Request) -> Object:
        if self._exploration is None:
            raise NotFound("this cluster is not being explored")
        return await self._exploration.act(request.path_params["action"], request)

    async def _end_exploration(self, request: Request) -> None:
        if self._exploration:
            self._exploration.close()
        self._exploration = None
