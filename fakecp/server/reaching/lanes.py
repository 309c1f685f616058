"""One of the byte streams that share a connection, whichever protocol keeps them apart."""

import asyncio
from collections.abc import Awaitable, Callable

FRAME_BYTES = 32 * 1024
BUFFERED_FRAMES = 32


class Lane:
    def __init__(self, send: Callable[[bytes], Awaitable[None]]) -> None:
        self._send = send
        self._arrived: asyncio.Queue[bytes] = asyncio.Queue(BUFFERED_FRAMES)
        self._ended = self._ignored = False

    async def deliver(self, data: bytes) -> None:
        """Nothing stands for the end. A reader that lags holds up the whole connection, as upstream."""
        if not self._ignored:
            await self._arrived.put(data)

    async def read(self) -> bytes:
        data = b"" if self._ended else await self._arrived.get()
        self._ended = not data
        return data

    def ignore(self) -> None:
        """Drop what has arrived and what will."""
        self._ended = self._ignored = True
        while not self._arrived.empty():
            self._arrived.get_nowait()

    async def write(self, data: bytes) -> None:
        for start in range(0, len(data), FRAME_BYTES):
            await self._send(data[start : start + FRAME_BYTES])
