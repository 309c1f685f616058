"""Tells other processes what the cluster's clock says, each time a control has changed it."""

import asyncio
from collections.abc import AsyncGenerator

import orjson

from fakecp.gocompat import times
from fakecp.sdk.clock import Clock


class ClockFeed:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._changed = asyncio.Event()
        self._restores, self._restored = 0, 0.0

    def publish(self, restored: float | None = None) -> None:
        """`restored` is the time of the state that the cluster has just gone back to."""
        if restored is not None:
            self._restores, self._restored = self._restores + 1, restored
        self._changed.set()
        self._changed = asyncio.Event()

    async def lines(self) -> AsyncGenerator[bytes, None]:
        while True:
            changed = self._changed
            reading = {"now": times.micro_timestamp(self._clock.now()), "frozen": self._clock.frozen}
            going_back = {"restores": self._restores, "restoredTo": times.micro_timestamp(self._restored)}
            yield orjson.dumps(reading | going_back, option=orjson.OPT_APPEND_NEWLINE)
            await changed.wait()
