"""A connection that has left HTTP. ASGI has no way to ask for that, so it is taken from under the HTTP server."""

import asyncio
import contextlib
import os
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence

from starlette.datastructures import Headers
from starlette.types import Scope

from fakecp.api.errors import BadRequest, Forbidden
from fakecp.calls.webhooks import Address
from fakecp.server.reaching import spdy

READ_BYTES = 256 * 1024
DIAL_SECONDS = 30
FLUSH_SECONDS = 30


class Wire:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer, self._turn = reader, writer, asyncio.Lock()

    async def read(self) -> bytes:
        return await self.reader.read(READ_BYTES)

    async def write(self, data: bytes) -> None:
        # Early releases of Python 3.10 let only one task wait for room.
        async with self._turn:
            if self.writer.is_closing():
                raise ConnectionResetError
            self.writer.write(data)
            await self.writer.drain()


class _Successor(asyncio.StreamReaderProtocol):
    """Tells the HTTP server's protocol of the end, so that it no longer expects a response."""

    def __init__(self, reader: asyncio.StreamReader, predecessor: asyncio.BaseProtocol) -> None:
        super().__init__(reader)
        self._predecessor, self.lost = predecessor, asyncio.Event()

    def connection_lost(self, error: Exception | None) -> None:
        super().connection_lost(None)
        self._predecessor.connection_lost(error)
        self.lost.set()


def upgrade_of(scope: Scope) -> str:
    headers = Headers(scope=scope)
    return headers.get("upgrade", "").lower() if "upgrade" in ",".join(headers.getlist("connection")).lower() else ""


@contextlib.asynccontextmanager
async def taken_over(scope: Scope) -> AsyncIterator[Wire]:
    transport: asyncio.Transport = scope["state"]["transport"]
    if transport.is_closing():
        raise ConnectionResetError
    reader = asyncio.StreamReader(READ_BYTES)
    protocol = _Successor(reader, transport.get_protocol())
    transport.set_protocol(protocol)
    protocol.connection_made(transport)
    try:
        yield Wire(reader, asyncio.StreamWriter(transport, protocol, reader, asyncio.get_running_loop()))
    finally:
        transport.close()
        try:
            await asyncio.wait_for(protocol.lost.wait(), FLUSH_SECONDS)
        except asyncio.TimeoutError:
            transport.abort()
            await protocol.lost.wait()


def spdy_protocol(scope: Scope, spoken: Sequence[str]) -> str:
    if upgrade_of(scope) != "spdy/3.1":
        raise BadRequest("Upgrade request required")
    offered = [p.strip() for line in Headers(scope=scope).getlist("x-stream-protocol-version") for p in line.split(",")]
    if not offered:
        raise BadRequest("unable to upgrade: X-Stream-Protocol-Version is required")
    if found := next((each for each in offered if each in spoken), None):
        return found
    lists = f"client supports [{' '.join(offered)}], server accepts [{' '.join(spoken)}]"
    raise Forbidden(f"unable to upgrade: unable to negotiate protocol: {lists}")


@contextlib.asynccontextmanager
async def spdy_session(scope: Scope, protocol: str) -> AsyncIterator[spdy.Session]:
    head = f"Connection: Upgrade\r\nUpgrade: SPDY/3.1\r\nX-Stream-Protocol-Version: {protocol}"
    async with taken_over(scope) as wire:
        await wire.write(f"HTTP/1.1 101 Switching Protocols\r\n{head}\r\n\r\n".encode())
        yield spdy.Session(wire.read, wire.write)


async def dial(address: Address, tls: ssl.SSLContext | None = None, name: str | None = None) -> Wire:
    """Raises ValueError, in the words of Go."""
    try:
        opening = asyncio.open_connection(*address, ssl=tls, server_hostname=name if tls else None, limit=READ_BYTES)
        return Wire(*await asyncio.wait_for(opening, DIAL_SECONDS))
    except ConnectionError as error:
        why = f"connect: {os.strerror(error.errno).lower()}" if error.errno else "EOF"
    except (OSError, asyncio.TimeoutError) as error:
        why = str(error) or "i/o timeout"
    raise ValueError(f"dial tcp {address[0]}:{address[1]}: {why}")


async def copy(read: Callable[[], Awaitable[bytes]], write: Callable[[bytes], Awaitable[None]]) -> None:
    while data := await read():
        await write(data)
