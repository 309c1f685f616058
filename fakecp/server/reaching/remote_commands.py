"""Carry an exec or an attach over a WebSocket or over SPDY."""

import asyncio
import contextlib
from collections.abc import Mapping

import orjson
from starlette.types import Scope

from fakecp.calls.connections import OUTCOME, RESIZE, STDERR, STDIN, STDOUT, RemoteCommand
from fakecp.server.reaching import lanes, raw, spdy
from fakecp.server.reaching.channels import Channels, WebSocket
from fakecp.server.reaching.lanes import Lane

OVER_WEB_SOCKET = tuple(f"{start}channel.k8s.io" for start in ("v5.", "v4.", "v4.base64.", "", "base64."))
OVER_SPDY = tuple(f"{start}channel.k8s.io" for start in ("v4.", "v3.", "v2.", ""))
_STREAM_TYPES = {"stdin": STDIN, "stdout": STDOUT, "stderr": STDERR, "error": OUTCOME, "resize": RESIZE}


class _Console:
    def __init__(self, command: RemoteCommand, streams: Mapping[int, Lane]) -> None:
        self._lanes, self._tty = {n: streams[n] for n in _channels(command)}, command.tty

    async def read(self) -> bytes:
        return await self._lanes[STDIN].read() if STDIN in self._lanes else b""

    async def write(self, channel: int, data: bytes) -> None:
        if self._tty:
            channel, data = STDOUT, data.replace(b"\n", b"\r\n")
        if channel in self._lanes:
            # The output of a command whose client has gone is lost.
            with contextlib.suppress(OSError):
                await self._lanes[channel].write(data)


async def over_web_socket(command: RemoteCommand, socket: WebSocket, protocol: str) -> None:
    channels = Channels(socket, protocol, RESIZE, command.channels & {STDIN})
    # An empty message tells the client that the channels are open.
    await channels.send(min(_channels(command) - {STDIN}, default=OUTCOME), b"")
    await lanes.converse(channels.listen(), _run(command, dict(enumerate(channels.lanes)), protocol))


async def over_spdy(command: RemoteCommand, scope: Scope, protocol: str) -> None:
    async def converse(session: spdy.Session) -> None:
        resizes = command.tty and protocol.startswith(("v3", "v4"))
        expected = _channels(command) | {OUTCOME} | ({RESIZE} if resizes else set())
        streams: dict[int, spdy.Stream] = {}
        while not streams.keys() >= expected:
            stream = await session.opened.get()
            streams[channel := _STREAM_TYPES.get(stream.headers.get("streamtype", ""), -1)] = stream
            if channel != STDIN:
                stream.ignore()
        await _run(command, streams, protocol)
        for stream in streams.values():
            await session.finish(stream)
        # The client hangs up once it has read everything.
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(session.ended.wait(), lanes.PARTING_SECONDS)

    async with raw.spdy_session(scope, protocol) as session:
        await lanes.converse(session.listen(), converse(session))


def _channels(command: RemoteCommand) -> frozenset[int]:
    """A terminal has one stream for all output."""
    return command.channels - {STDERR} if command.tty else command.channels


async def _run(command: RemoteCommand, streams: Mapping[int, Lane], protocol: str) -> None:
    code = await command.run(_Console(command, streams))
    message = f"command terminated with non-zero exit code: exit code {code}" if code else ""
    causes = [{"reason": "ExitCode", "message": str(code)}]
    failure = {"status": "Failure", "message": message, "reason": "NonZeroExitCode", "details": {"causes": causes}}
    status = orjson.dumps({"metadata": {}} | (failure if code else {"status": "Success"}))
    await streams[OUTCOME].write(status if protocol.startswith(("v4", "v5")) else message.encode())
