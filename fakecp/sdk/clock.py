"""Simulated time: real time plus an offset, or standing still. Only a reset or a restore takes it back."""

import asyncio
import heapq
import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from fakecp.gocompat import times


@dataclass(order=True, slots=True)
class Timer:
    when: float
    order: int
    callback: Callable[[], None] | None = field(compare=False)

    def cancel(self) -> None:
        self.callback = None


class Clock:
    def __init__(self, not_before: float = 0.0) -> None:
        self._offset = max(time.time(), not_before) - time.monotonic()
        self._stopped_at: float | None = None
        self._timers: list[Timer] = []
        self._sweep_at_size = 1024
        self._order = itertools.count()
        self._alarm: asyncio.TimerHandle | None = None

    def now(self) -> float:
        """Seconds since the epoch."""
        return time.monotonic() + self._offset if self._stopped_at is None else self._stopped_at

    def timestamp(self) -> str:
        return times.timestamp(self.now())

    @property
    def frozen(self) -> bool:
        return self._stopped_at is not None

    def freeze(self) -> None:
        self._stopped_at = self.now()
        self._set_alarm()

    def resume(self) -> None:
        self._offset = self.now() - time.monotonic()
        self._stopped_at = None
        self._set_alarm()

    def set(self, when: float, *, frozen: bool) -> None:
        """In either direction. Timers keep their times, and those that are due fire at the loop's next turn."""
        self._offset, self._stopped_at = when - time.monotonic(), when if frozen else None
        self._set_alarm()

    def call_at(self, when: float, callback: Callable[[], None]) -> Timer:
        if len(self._timers) >= self._sweep_at_size:
            self._timers = sorted(timer for timer in self._timers if timer.callback)
            self._sweep_at_size = 2 * len(self._timers) + 1024
        timer = Timer(when, next(self._order), callback)
        heapq.heappush(self._timers, timer)
        if self._timers[0] is timer:
            self._set_alarm()
        return timer

    def next_deadline(self) -> float | None:
        while self._timers and self._timers[0].callback is None:
            heapq.heappop(self._timers)
        return self._timers[0].when if self._timers else None

    def move_to(self, when: float) -> None:
        """Jump ahead, unless the time has passed, and fire the timers that are due."""
        ahead = max(when - self.now(), 0.0)
        self._offset += ahead
        if self._stopped_at is not None:
            self._stopped_at = max(self._stopped_at, when)
        self.fire_due()

    def fire_due(self) -> None:
        now = self.now()
        while (deadline := self.next_deadline()) is not None and deadline <= now:
            if callback := heapq.heappop(self._timers).callback:
                callback()
        self._set_alarm()

    def _set_alarm(self) -> None:
        if self._alarm is not None:
            self._alarm.cancel()
        deadline = self.next_deadline()
        if deadline is None or (self.frozen and deadline > self.now()):
            self._alarm = None
        else:
            # The loop counts in milliseconds; an alarm that rings early would spin.
            self._alarm = asyncio.get_running_loop().call_later(deadline - self.now() + 0.001, self.fire_due)
