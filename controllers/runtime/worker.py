"""One controller's work queue and the task that drains it."""

from __future__ import annotations

import asyncio
import functools
from collections import OrderedDict
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from fakecp.api.clock import Timer
from fakecp.api.errors import Conflict, StatusError
from fakecp.api.meta import Object
from fakecp.api.protocols import Cancel, Client
from fakecp.controllers.runtime.controller import Controller, Watch

if TYPE_CHECKING:
    from fakecp.controllers.runtime.manager import Manager

KEYS_PER_TURN = 16
"""Then HTTP and the other workers get their turn. Counting keys, not time, keeps seeded runs repeatable."""
IMMEDIATE_RETRIES = 5
FIRST_BACK_OFF_SECONDS, MAX_BACK_OFF_SECONDS = 0.05, 1000.0


class Worker:
    controller: Controller[Any]

    def __init__(self, name: str, client: Client, manager: Manager) -> None:
        self.name = name
        self.current: Hashable | None = None
        self.pending: OrderedDict[Hashable, None] = OrderedDict()
        self._client, self._manager, self._clock = client, manager, manager.environment.clock
        self._timers: dict[Hashable, Timer] = {}
        self._failures: dict[Hashable, int] = {}
        self._watches: list[Cancel] = []
        self._task: asyncio.Task[None] | None = None
        self._stopped = False

    def begin(self, controller: Controller[Any]) -> None:
        self.controller = controller
        for watch in controller.watches():
            self.watch(watch)
        controller.start()

    def watch(self, watch: Watch[Any]) -> Cancel:
        def changed(old: Object | None, new: Object | None) -> None:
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
        self.pending[key] = None
        if self._task is None:
            self._manager.mark_busy(self)
            self._task = asyncio.get_running_loop().create_task(self._drain())

    def enqueue_at(self, key: Hashable, when: float) -> None:
        self._cancel_timer(key)
        self._timers[key] = self._clock.call_at(when, functools.partial(self.enqueue, key))

    def retry_failed(self) -> None:
        """Do not wait for the back-off: what caused the failures may be gone."""
        for key in list(self._failures):
            self.enqueue(key)

    def interrupt(self) -> None:
        """Cancel the running reconcile and forget back-offs. No key is lost."""
        keys = [*([] if self.current is None else [self.current]), *self.pending, *self._failures]
        self._cancel_task()
        self._failures.clear()
        self._manager.mark_idle(self)
        for key in keys:
            self.enqueue(key)

    def stop(self) -> None:
        if self._stopped:
            return
        self._stopped = True
        self.pending.clear()
        for cancel in self._watches:
            cancel()
        for key in list(self._timers):
            self._cancel_timer(key)
        self._cancel_task()
        self._manager.forget(self)
        self.controller.stop()

    def _cancel_task(self) -> None:
        if self._task is not None:
            self._task.cancel()
        self._task = self.current = None

    def _cancel_timer(self, key: Hashable) -> None:
        if timer := self._timers.pop(key, None):
            timer.cancel()

    async def _drain(self) -> None:
        done = 0
        while self.pending:
            self.current, _ = self.pending.popitem(last=False)
            await self._reconcile(self.current)
            self.current = None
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
            if not isinstance(error, StatusError) or failures == 1:
                self._manager.report(self.name, str(key), error)
            delay = min(FIRST_BACK_OFF_SECONDS * 2 ** min(failures - 1, 20), MAX_BACK_OFF_SECONDS)
            self.enqueue_at(key, self._clock.now() + delay)
        else:
            self._failures.pop(key, None)
            if requeue is not None and not self._stopped:
                self.enqueue_at(key, requeue.at)
