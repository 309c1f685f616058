"""What a client gets to see of the cluster, when a fault makes that older than it is."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterable

from starlette.types import Message, Send

from fakecp.api.users import Access
from fakecp.registry.request import Request
from fakecp.server.faults import Armed, Faults


class OpenWatch:
    """Sends a watch's events when the faults let it. Those behind them wait in the watch's own backlog."""

    def __init__(self, access: Access, send: Send, faults: Callable[[], Faults]) -> None:
        self.access, self._send, self._faults = access, send, faults
        self.under_way = False
        """Events are lagging, or the client is not reading. Held events are not under way."""
        self.is_lagging = False
        self.last_sent = 0.0

    async def send(self, message: Message) -> None:
        self.under_way = True
        if message.get("body") and self._faults().armed:
            await self._wait_for_release()
        await self._send(message)
        self.under_way, self.last_sent = False, time.monotonic()

    async def _wait_for_release(self) -> None:
        began = time.monotonic()
        for armed in self._staging():
            armed.hits += 1
        while staging := [armed.fault for armed in self._staging()]:
            self.under_way = self.is_lagging = not any(fault.hold for fault in staging)
            left = began + max(fault.lag for fault in staging) - time.monotonic() if self.under_way else None
            if left is not None and left <= 0:
                break
            with contextlib.suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._faults().lifted.wait(), left)
        self.under_way, self.is_lagging = True, False

    def _staging(self) -> list[Armed]:
        return [armed for armed in self._faults().covering(self.access) if armed.fault.hold or armed.fault.lag]


def make_stale(request: Request, faults: Iterable[Armed]) -> None:
    """Only a list of any version, or of one not older than a given one, may come from a cache that is behind."""
    armed = next((each for each in faults if each.fault.stale), None)
    query = request.query
    version, match = query.get("resourceVersion", ""), query.get("resourceVersionMatch", "")
    if armed is None or query.get("continue") or not (version.isascii() and version.isdigit() and len(version) <= 20):
        return
    takes_older = match == "NotOlderThan" or (not match and (version == "0" or query.get("limit", "0") == "0"))
    if takes_older and int(version) <= armed.revision:
        armed.hits += 1
        # A list of any version ignores its limit.
        kept = {name: value for name, value in query.items() if (name, version) != ("limit", "0")}
        request.query = kept | {"resourceVersion": str(armed.revision), "resourceVersionMatch": "Exact"}
