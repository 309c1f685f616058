"""One controller's work queue and the task that drains it."""

from __future__ import annotations

import asyncio
import functools
import itertools
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Protocol

from fakecp.api.errors import Conflict
from fakecp.api.meta import Object
from fakecp.sdk.clock import Clock, Timer
from fakecp.sdk.controller import Controller, Queue, Watch
from fakecp.sdk.protocols import Cancel, Client

KEYS_PER_TURN = 16
"""Then HTTP and the other workers get their turn. Counting keys, not time, keeps seeded runs repeatable."""
LANES, LOOK_AHEAD = 16, 256
IMMEDIATE_RETRIES = 5
FIRST_BACK_OFF_SECONDS, MAX_BACK_OFF_SECONDS = 0.05, 1000.0


class Supervisor(Protocol):
    def mark_busy(self, worker: Worker) -> None: ...

    def mark_idle(self, worker: Worker) -> None: ...

    def forget(self, worker: Worker) -> None: ...

    def report(self, controller: str, key: str, error: Exception) -> None: ...


class Worker:
    controller: Controller[Any]
    _build: Callable[[], Controller[Any]]

    def __init__(self, name: str, client: Client, clock: Clock, manager: Supervisor) -> None:
        self.name = name
        self.current: list[Hashable] = []
        self.pending: OrderedDict[Hashable, None] = OrderedDict()
        self.touched = False
        """Whether its controller has heard or done anything since the cluster was last in its first state."""
        self._client, self._manager, self._clock = client, manager, clock
        self._timers: dict[Hashable, Timer] = {}
        self._failures: dict[Hashable, int] = {}
        self._reported: dict[Hashable, str] = {}
        self._watches: list[Cancel] = []
        self._owned: list[Queue] = []
        self._task: asyncio.Task[None] | None = None
        self._stopped = False

    def begin(self, build: Callable[[], Controller[Any]]) -> None:
        self._build, self.controller = build, build()
        for watch in self.controller.watches():
            self.watch(watch)
        self.controller.start()

    def watch(self, watch: Watch[Any]) -> Cancel:
        def changed(old: Object | None, new: Object | None) -> None:
            self.touched = True
            try:
                for key in watch.keys(old, new):
                    self.enqueue(key)
            except Exception as error:
                # This runs inside somebody else's write, which must not fail for it.
                self._manager.report(self.name, f"a change of {watch.resource.name}", error)

        self._watches.append(cancel := self._client.watch(watch.resource, changed))
        return cancel

    def enqueue(self, key: Hashable) -> None:
        if self._stopped:
            return
        self.pending[key], self.touched = None, True
        if self._task is None:
            self._manager.mark_busy(self)
            self._task = asyncio.get_running_loop().create_task(self._drain())

    def enqueue_at(self, key: Hashable, when: float) -> None:
        self._cancel_timer(key)
        self._timers[key] = self._clock.call_at(when, functools.partial(self.enqueue, key))

    def own(self, other: Queue) -> None:
        self._owned.append(other)

    def retry_failed(self) -> None:
        """Do not wait for the back-off: what caused the failures may be gone."""
        for key in list(self._failures):
            self.enqueue(key)

    def stand_down(self) -> None:
        """Before a reset: a controller that is going to be replaced need not hear of each object that goes."""
        if self.touched and type(self.controller).rewind is Controller.rewind:
            self._cancel_watches()

    def rewind(self, since: float) -> None:
        """After a reset: cancel the running reconcile, forget back-offs, and start over with a new controller."""
        keys = [*self.current, *self.pending, *self._failures]
        self._cancel_task()
        self._failures.clear()
        self._reported.clear()
        self._manager.mark_idle(self)
        for key in keys:
            self.enqueue(key)
        if not self.controller.rewind(since) and self.touched:
            self._end_controller()
            self.begin(self._build)

    def stop(self) -> None:
        if not self._stopped:
            self._stopped = True
            self._manager.forget(self)
            self._end_controller()

    def _end_controller(self) -> None:
        self.pending.clear()
        self._cancel_watches()
        for key in list(self._timers):
            self._cancel_timer(key)
        self._cancel_task()
        self._manager.mark_idle(self)
        self.controller.stop()
        while self._owned:
            self._owned.pop().stop()

    def _cancel_watches(self) -> None:
        while self._watches:
            self._watches.pop()()

    def _cancel_task(self) -> None:
        if self._task is not None:
            self._task.cancel()
        self._task, self.current = None, []

    def _cancel_timer(self, key: Hashable) -> None:
        if timer := self._timers.pop(key, None):
            timer.cancel()

    async def _drain(self) -> None:
        done = 0
        while self.pending:
            key, _ = self.pending.popitem(last=False)
            self.current = [key]
            await self._reconcile(key)
            self.current = []
            done += 1
            if done % KEYS_PER_TURN == 0:
                await asyncio.sleep(0)
        self._task = None
        self._manager.mark_idle(self)

    async def _reconcile(self, key: Hashable) -> None:
        self._cancel_timer(key)
        try:
            requeue = await self.controller.reconcile(key)
        except Exception as error:
            failures = self._failures[key] = self._failures.get(key, 0) + 1
            if isinstance(error, Conflict) and failures <= IMMEDIATE_RETRIES:
                self.enqueue(key)
                return
            if self._reported.get(key) != str(error):
                self._reported[key] = str(error)
                self._manager.report(self.name, str(key), error)
            delay = min(FIRST_BACK_OFF_SECONDS * 2 ** min(failures - 1, 20), MAX_BACK_OFF_SECONDS)
            self.enqueue_at(key, self._clock.now() + delay)
        else:
            self._failures.pop(key, None)
            self._reported.pop(key, None)
            if requeue is not None and not self._stopped:
                self.enqueue_at(key, requeue.at)


class RemoteWorker(Worker):
    """Each write waits for the network, so it reconciles a key of each of several lanes at once."""

    def __init__(self, name: str, client: Client, clock: Clock, manager: Supervisor) -> None:
        super().__init__(name, client, clock, manager)
        self._changed = asyncio.Event()

    def enqueue(self, key: Hashable) -> None:
        super().enqueue(key)
        self._changed.set()

    async def _drain(self) -> None:
        running: dict[Hashable, tuple[Hashable, asyncio.Task[None]]] = {}
        try:
            while self.pending or running:
                self._changed.clear()
                self._fill(running)
                await self._changed.wait()
                running = {lane: each for lane, each in running.items() if not each[1].done()}
                self.current = [key for key, _ in running.values()]
        finally:
            for _, task in running.values():
                task.cancel()
        self._task = None
        self._manager.mark_idle(self)

    def _fill(self, running: dict[Hashable, tuple[Hashable, asyncio.Task[None]]]) -> None:
        for key in list(itertools.islice(self.pending, LOOK_AHEAD)):
            if len(running) == LANES:
                break
            # A key can change its lane while it is being reconciled.
            if key not in self.current and (lane := self.controller.lane(key)) not in running:
                del self.pending[key]
                self.current.append(key)
                task = asyncio.create_task(self._reconcile(key))
                task.add_done_callback(lambda _: self._changed.set())
                running[lane] = key, task
