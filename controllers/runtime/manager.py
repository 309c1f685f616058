"""Hosts controllers, and knows when they are at rest."""

import asyncio
import functools
import logging
import traceback
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from fakecp.api.errors import StatusError
from fakecp.controllers.runtime.sleeper import Sleeper
from fakecp.controllers.runtime.worker import RemoteWorker, Supervisor, Worker
from fakecp.sdk import modules
from fakecp.sdk.controller import C, Context, ControllerEntry, Environment, Factory, Program
from fakecp.sdk.events import EventHistory, EventRecorder
from fakecp.sdk.protocols import Client, NodeAgent

logger = logging.getLogger(__name__)


class Failure(NamedTuple):
    controller: str
    key: str
    message: str
    crashed: bool
    """A fault of ours, as opposed to a refusal by the API server."""


class Manager(Supervisor):
    def __init__(self, client: Client, environment: Environment, programs: Sequence[Program]) -> None:
        """The client serves only to derive each controller's own."""
        self.client, self.environment, self.programs = client, environment, programs
        self.node_agent: NodeAgent | None = None
        self.workers: list[Worker] = []
        self.failures: deque[Failure] = deque(maxlen=200)
        self._history = EventHistory(environment.clock, environment.resets)
        environment.resets.call(self.failures.clear)
        self._busy: set[Worker] = set()
        self._at_rest = asyncio.Event()

    def start(self, entry: ControllerEntry) -> Worker:
        client = self.client.acting_as(entry.user, entry.manager, entry.reads_as)
        factory: Factory = functools.partial(Sleeper, entry) if entry.subjects else modules.resolve(entry.factory)
        return self.host(entry.name, factory, client, entry.component)

    def running(self, kind: type[C]) -> list[C]:
        return [worker.controller for worker in self.workers if isinstance(worker.controller, kind)]

    def host(self, name: str, factory: Factory, client: Client, component: str = "") -> Worker:
        worker = (RemoteWorker if self.environment.foreign else Worker)(name, client, self.environment.clock, self)
        events = EventRecorder(client, self._history, component or name)
        worker.begin(functools.partial(factory, Context(client, events, self.environment, worker, self)))
        self.workers.append(worker)
        return worker

    def stop(self) -> None:
        for worker in list(self.workers):
            worker.stop()

    async def settle(self, timeout_seconds: float | None) -> None:
        """Return once nothing is queued or in flight. Timers and back-offs that lie ahead do not count."""
        if not self._busy:
            return
        try:
            await asyncio.wait_for(self._until_at_rest(), timeout_seconds)
        except asyncio.TimeoutError:
            restless = ", ".join(sorted(f"{w.name} on {next(iter(w.current or w.pending), '')}" for w in self._busy))
            message = f"the controllers did not come to rest within {timeout_seconds:g}s: {restless}"
            raise StatusError.from_status({"code": 504, "reason": "Timeout", "message": message}) from None

    async def advance(self, seconds: float, timeout_seconds: float | None) -> None:
        """Fire the timers in order and settle after each. Meanwhile the clock moves only from timer to timer."""
        clock = self.environment.clock
        was_frozen = clock.frozen
        clock.freeze()
        try:
            target = clock.now() + seconds
            await self.settle(timeout_seconds)
            while (deadline := clock.next_deadline()) is not None and deadline <= target:
                clock.move_to(deadline)
                await self.settle(timeout_seconds)
            clock.move_to(target)
            self.advanced()
            await self.settle(timeout_seconds)
        finally:
            if not was_frozen:
                clock.resume()

    def advanced(self) -> None:
        for worker in list(self.workers):
            worker.controller.advanced()

    def stand_down(self) -> None:
        for worker in self.workers:
            worker.stand_down()

    def rewind(self, since: float) -> None:
        """The cluster has gone back to its state of that time."""
        for worker in list(self.workers):
            if worker in self.workers:
                worker.rewind(since)

    def mark_untouched(self) -> None:
        """The cluster is in its first state, so the next reset may keep each controller that stays untouched."""
        for worker in self.workers:
            worker.touched = False

    def report(self, controller: str, key: str, error: Exception) -> None:
        crashed = not isinstance(error, StatusError)
        message = "".join(traceback.format_exception(error)) if crashed else str(error)
        self.failures.append(Failure(controller, key, message, crashed))
        logger.log(logging.ERROR if crashed else logging.INFO, "%s failed on %s: %s", controller, key, message)

    def mark_busy(self, worker: Worker) -> None:
        self._busy.add(worker)
        self._at_rest.clear()

    def mark_idle(self, worker: Worker) -> None:
        self._busy.discard(worker)
        if not self._busy:
            self._at_rest.set()

    def forget(self, worker: Worker) -> None:
        self.workers.remove(worker)

    async def _until_at_rest(self) -> None:
        while self._busy:
            await self._at_rest.wait()
