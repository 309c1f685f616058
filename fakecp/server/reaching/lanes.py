"""One of the byte streams that share a connection, whichever protocol keeps them apart."""

import asyncio
from collections.abc import Awaitable, Callable

from fakecp.calls import connections

FRAME_BYTES = 32 * 1024
BUFFERED_FRAMES = 32
PARTING_SECONDS = 5


class Lane:
    def __init__(self, send: Callable[[bytes], Awaitable[None]]) -> None:
        self._send = send
        self._arrived: asyncio.Queue[bytes] = asyncio.Queue(BUFFERED_FRAMES)
        self._ended = False

    async def deliver(self, data: bytes) -> None:
        """Nothing stands for the end. A reader that lags holds up the whole connection, as upstream."""
        if not data:
            self.end()
        elif not self._ended:
            await self._arrived.put(data)

    async def read(self) -> bytes:
        return b"" if self._ended and self._arrived.empty() else await self._arrived.get()

    def end(self) -> None:
        """What has arrived can still be read."""
        self._ended = True
        if self._arrived.empty():
            self._arrived.put_nowait(b"")

    def ignore(self) -> None:
        """Drop what has arrived and what will."""
        self._ended = True
        while not self._arrived.empty():
            self._arrived.get_nowait()

    async def write(self, data: bytes) -> None:
        for start in range(0, len(data), FRAME_BYTES):
            await self._send(data[start : start + FRAME_BYTES])


async def converse(listening: Awaitable[None], work: Awaitable[object]) -> None:
    """A client may send its last bytes and hang up at once, so the work gets a moment to take them."""

    async def listen() -> None:
        await listening
        await asyncio.sleep(PARTING_SECONDS)

    await connections.first_of(work, listen())
