"""The runs of one exploration, each from the state in which it began."""

import asyncio
import dataclasses
from dataclasses import dataclass, field

from starlette.requests import Request

from fakecp.api.errors import BadRequest, NotFound
from fakecp.api.meta import Object
from fakecp.control.exploring import perturbations
from fakecp.control.exploring.perturbations import Perturbation
from fakecp.control.exploring.reference import Reference
from fakecp.control.exploring.run import REST_SECONDS, Run
from fakecp.control.operators.roster import Roster
from fakecp.files.settings import Settings
from fakecp.server import control

ORDER_SECONDS = 60


@dataclass(frozen=True)
class Options(Settings):
    ignore: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Begin(Settings):
    perturbation: str = ""


@dataclass(frozen=True)
class Finish(Settings):
    failed: bool


class Exploration:
    def __init__(self, roster: Roster, options: Options) -> None:
        self.run: Run | None = None
        self._roster, self._plane = roster, roster.plane
        self._reference = Reference(options.ignore)
        self._checkpoint = self._plane.checkpoint()
        self._faults = {key: dataclasses.replace(each) for key, each in self._plane.traffic.faults.armed.items()}
        self._planned: dict[str, Perturbation] = {}
        self._runs = 0

    def close(self) -> None:
        self._end_run()
        self._checkpoint.discard()

    async def act(self, action: str, request: Request) -> Object:
        if action == "begin":
            return await self._begin(await control.body_as(Begin, request))
        if action == "orders":
            return await self._next_order()
        if action == "finish" and self.run:
            return await self._finish(self.run, await control.body_as(Finish, request))
        if action == "plan" and self._reference.traces:
            return self._plan()
        raise NotFound(f"the exploration cannot {action} now")

    async def _begin(self, asked: Begin) -> Object:
        if asked.perturbation not in ("", *self._planned):
            raise BadRequest(f"no perturbation is called {asked.perturbation!r}")
        self._end_run()
        plane, faults = self._plane, self._plane.traffic.faults
        async with plane.steering:
            await plane.restore(self._checkpoint, REST_SECONDS)
        faults.remove(*faults.armed)
        faults.armed |= {key: dataclasses.replace(each) for key, each in self._faults.items()}
        plane.traffic.clear_log()
        for operator in self._roster.by_user.values():
            operator.forget_history()
            operator.last_watches = set()
        # A restore would repeat the generated names, and they would be taken for fixed ones.
        self._runs += 1
        plane.entropy.names.seed(f"{plane.entropy.names.random()}/{self._runs}")
        self.run = Run(self._roster, self._reference, self._planned.get(asked.perturbation))
        return {}

    async def _next_order(self) -> Object:
        try:
            return await asyncio.wait_for(self.run.orders.get(), ORDER_SECONDS) if self.run else {"order": "end"}
        except asyncio.TimeoutError:
            return {"order": "wait"}

    async def _finish(self, run: Run, asked: Finish) -> Object:
        differences = run.differences() if asked.failed else []
        if not asked.failed:
            await run.finish()
        self._end_run()
        if run.trap is None and not (asked.failed or run.finding):
            self._reference.traces.append(run.trace)
        reached = bool(run.trap and run.trap.sprung_at)
        return {"finding": run.finding, "differences": differences, "reached": reached, "crashes": run.crashes}

    def _end_run(self) -> None:
        if self.run:
            self.run.close()
        self.run = None

    def _plan(self) -> Object:
        reference = self._reference
        self._planned = {each.id: each for each in perturbations.plan(reference.sites())}
        return {
            "perturbations": {name: str(each) for name, each in self._planned.items()},
            "disagreements": reference.disagreements(),
            "varying": reference.varying(),
            "comparesSteps": reference.compares_steps(),
        }
