"""Against fakecp, controllers in another process judge by that server's clock. Other servers leave them real time."""

import asyncio
import contextlib
import threading
from collections.abc import Iterator

from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.client.transport import Transport
from fakecp.controllers.runtime.manager import Manager
from fakecp.gocompat import times

FEED = "/fakecp/v1/clock/watch"
PAUSE_SECONDS = 0.2


@contextlib.contextmanager
def followed(transport: Transport, manager: Manager) -> Iterator[None]:
    """The clock is right when this is entered."""
    readings = transport.stream(FEED)
    try:
        first = next(readings)
    except StatusError as error:
        if error.code not in (403, 404):
            raise
        first = None
    stopping = threading.Event()
    if first:
        follower = _Follower(transport, manager, first, stopping)
        threading.Thread(target=follower.follow, args=(readings,), daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


class _Follower:
    def __init__(self, transport: Transport, manager: Manager, first: Object, stopping: threading.Event) -> None:
        self._transport, self._manager, self._stopping = transport, manager, stopping
        self._loop, self._restores = asyncio.get_running_loop(), first["restores"]
        self._take(first)

    def follow(self, readings: Iterator[Object]) -> None:
        while not self._stopping.is_set():
            # The server may restart, and the loop may close while this thread waits.
            with contextlib.suppress(StatusError, RuntimeError):
                for reading in readings:
                    self._loop.call_soon_threadsafe(self._take, reading)
            self._stopping.wait(PAUSE_SECONDS)
            readings = self._transport.stream(FEED)

    def _take(self, reading: Object) -> None:
        self._manager.environment.clock.set(times.parse_timestamp(reading["now"]), frozen=reading["frozen"])
        if reading["restores"] != self._restores:
            self._restores = reading["restores"]
            self._manager.environment.resets.run(is_reset=True)
            self._manager.rewind(times.parse_timestamp(reading["restoredTo"]))
        self._manager.advanced()
