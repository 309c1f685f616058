from collections.abc import Iterable
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from fakecp.api.meta import Object
from fakecp.control.operating import Operators
from fakecp.control.plane import ControlPlane
from fakecp.files.settings import Settings
from fakecp.gocompat import times
from fakecp.server import control, responses

SETTLE_TIMEOUT_SECONDS = 60.0
MAX_ADVANCE_SECONDS = 100 * times.YEAR


@dataclass(frozen=True)
class Settle(Settings):
    timeout_seconds: float = SETTLE_TIMEOUT_SECONDS


@dataclass(frozen=True)
class Advance(Settings):
    seconds: float
    timeout_seconds: float = SETTLE_TIMEOUT_SECONDS

    def __post_init__(self) -> None:
        if not 0 <= self.seconds <= MAX_ADVANCE_SECONDS:
            raise ValueError("seconds must lie between 0 and 100 years: only a reset takes the clock back")


class Steering:
    """The control API's routes for time and state."""

    def __init__(self, plane: ControlPlane) -> None:
        self.plane, self._operators = plane, Operators(plane)

    def routes(self) -> Iterable[BaseRoute]:
        yield control.route("POST", "settle", self._settle)
        yield control.route("POST", "reset", self._reset)
        yield control.route("GET", "clock", self._clock)
        yield Route(control.CLOCK_FEED, self._watch_clock)
        yield control.route("POST", "clock/advance", self._advance)
        yield control.route("POST", "clock/freeze", self._freeze)
        yield control.route("POST", "clock/resume", self._resume)
        yield control.route("GET", "failures", self._failures)
        yield from self._operators.routes()

    async def _settle(self, request: Request) -> None:
        asked = await control.body_as(Settle, request)
        async with self.plane.steering:
            await self.plane.manager.settle(asked.timeout_seconds)
        await self._operators.settle(asked.timeout_seconds)

    async def _reset(self, request: Request) -> None:
        async with self.plane.steering:
            await self.plane.reset(SETTLE_TIMEOUT_SECONDS)

    async def _watch_clock(self, request: Request) -> Response:
        return responses.Streamed(self.plane.clock_feed.lines(), "application/json")

    async def _clock(self, request: Request) -> Object:
        return {"now": times.micro_timestamp(self.plane.clock.now()), "frozen": self.plane.clock.frozen}

    async def _advance(self, request: Request) -> Object:
        asked = await control.body_as(Advance, request)
        await self._operators.before_step("advance", "clock")
        async with self.plane.steering:
            await self.plane.advance(asked.seconds, asked.timeout_seconds)
        await self._operators.settle(asked.timeout_seconds)
        return await self._clock(request)

    async def _freeze(self, request: Request) -> Object:
        async with self.plane.steering:
            self.plane.clock.freeze()
            self.plane.clock_feed.publish()
        return await self._clock(request)

    async def _resume(self, request: Request) -> Object:
        async with self.plane.steering:
            self.plane.clock.resume()
            self.plane.clock_feed.publish()
        return await self._clock(request)

    async def _failures(self, request: Request) -> list[Object]:
        return [failure._asdict() for failure in self.plane.manager.failures]
