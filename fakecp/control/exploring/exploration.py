"""The runs of one exploration, each from the state in which it began."""

import asyncio
import dataclasses
from dataclasses import dataclass, field

from starlette.requests import Request

from fakecp.api.errors import BadRequest, NotFound
from fakecp.api.meta import Object
from fakecp.control.exploring import perturbations
from fakecp.control.exploring.newcomers import Newcomers
from fakecp.control.exploring.perturbations import Perturbation
from fakecp.control.exploring.reference import Reference
from fakecp.control.exploring.run import REST_SECONDS, Run
from fakecp.control.operators import record
from fakecp.control.operators.record import Operator
from fakecp.control.operators.roster import Roster
from fakecp.files.settings import Settings
from fakecp.server import control

ORDER_SECONDS = 60


@dataclass(frozen=True)
class Options(Settings):
    ignore: list[str] = field(default_factory=list)
    quiet: float | None = None
    patience: float | None = None
    """Both are for programs."""

    def __post_init__(self) -> None:
        record.check_times(self.quiet, self.patience)


@dataclass(frozen=True)
class Begin(Settings):
    perturbation: str = ""


@dataclass(frozen=True)
class Finish(Settings):
    failed: bool


class Exploration:
    def __init__(self, roster: Roster, options: Options, newcomers: Newcomers) -> None:
        self.run: Run | None = None
        self._newcomers, self._held = newcomers, set(roster.programs.held)
        self._known_programs: set[str] | None = {each.user for each in _programs(roster)}
        """Until the first run has ended."""
        self._roster, self._plane = roster, roster.plane
        self._reference = Reference(options.ignore)
        self._checkpoint = self._plane.checkpoint()
        self._faults = {key: dataclasses.replace(each) for key, each in self._plane.traffic.faults.armed.items()}
        self._planned: dict[str, Perturbation] = {}
        self._runs = 0

    @classmethod
    async def begin(cls, roster: Roster, options: Options) -> "Exploration":
        roster.forget_gone_programs()
        roster.time_programs(options.quiet, options.patience)
        newcomers = Newcomers(roster)
        await newcomers.rest(REST_SECONDS)
        return cls(roster, options, newcomers)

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
        programs = self._roster.programs
        async with plane.steering:
            for operator in _programs(self._roster):
                await programs.stop(operator, 0)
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
        self.run = Run(self._roster, self._reference, self._newcomers, self._planned.get(asked.perturbation))
        programs.forget_ended()
        for operator in (each for each in _programs(self._roster) if each.user not in self._held):
            programs.start(operator)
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
        known, self._known_programs = self._known_programs, None
        # What a program wrote before its first watch has gone unseen, so the run in which it appeared does not count.
        is_whole = known is None or all(each.user in known for each in _programs(self._roster))
        if run.trap is None and is_whole and not (asked.failed or run.finding):
            self._reference.traces.append(run.trace)
        reached = bool(run.trap and run.trap.sprung_at)
        outcome = {"finding": run.finding, "differences": differences, "reached": reached, "crashes": run.crashes}
        return outcome | {"learnt": len(self._reference.traces)}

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


def _programs(roster: Roster) -> list[Operator]:
    return [each for each in roster.by_user.values() if each.is_program and each.can_restart]
