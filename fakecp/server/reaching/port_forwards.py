"""Forward ports: each connection is a pair of lanes, one for its data and one for its failure."""

import asyncio
import contextlib

from fakecp.calls import connections
from fakecp.calls.connections import PortForward
from fakecp.server.reaching import lanes, raw, spdy
from fakecp.server.reaching.channels import Channels, WebSocket
from fakecp.server.reaching.lanes import Lane

OVER_SPDY = ("portforward.k8s.io",)
TUNNEL = "SPDY/3.1+portforward.k8s.io"
"""SPDY inside a WebSocket, which is what kubectl tries first."""
OVER_WEB_SOCKET = (TUNNEL, "v4.channel.k8s.io", "v4.base64.channel.k8s.io")
MAX_PORTS = 127
"""Each takes two channels, and a channel's number is one byte."""


async def over_web_socket(forward: PortForward, socket: WebSocket, protocol: str) -> None:
    if protocol == TUNNEL:
        await over_spdy(forward, spdy.Session(socket.read, socket.write))
        return
    count = 2 * len(forward.ports)
    channels = Channels(socket, protocol, count, range(0, count, 2))
    pairs = list(zip(forward.ports, channels.lanes[::2], channels.lanes[1::2], strict=True))
    for port, *pair in pairs:
        for lane in pair:
            await lane.write(port.to_bytes(2, "little"))

    async def carry_all() -> None:
        await asyncio.gather(*(_carry(forward, *pair) for pair in pairs))

    await lanes.converse(channels.listen(), carry_all())


async def over_spdy(forward: PortForward, session: spdy.Session) -> None:
    carrying: set[asyncio.Task[None]] = set()

    async def carry(port: int, data: spdy.Stream, errors: spdy.Stream) -> None:
        with contextlib.suppress(OSError):
            went_well = await connections.first_of(_carry(forward, port, data, errors), data.abandoned.wait())
            for stream in (data, errors):
                await (session.finish if went_well else session.reset)(stream)

    async def pair_up() -> None:
        halves: dict[str, dict[str, spdy.Stream]] = {}
        while True:
            stream = await session.opened.get()
            kind, port = stream.headers.get("streamtype", ""), stream.headers.get("port", "")
            if kind not in ("data", "error") or not (port.isdecimal() and len(port) < 6 and 0 < int(port) < 2**16):
                await session.reset(stream)
                continue
            request = stream.headers.get("requestid") or str(stream.number - 2 * (kind == "data"))
            (pair := halves.setdefault(request, {}))[kind] = stream
            if len(pair) == 2:
                del halves[request]
                pair["error"].ignore()
                carrying.add(task := asyncio.create_task(carry(int(port), pair["data"], pair["error"])))
                task.add_done_callback(carrying.discard)

    try:
        await connections.first_of(session.listen(), pair_up())
        if carrying:
            await asyncio.wait(carrying, timeout=lanes.PARTING_SECONDS)
    finally:
        for task in list(carrying):
            task.cancel()


async def _carry(forward: PortForward, port: int, data: Lane, errors: Lane) -> bool:
    """Until the local port's side ends. Whether that came without a failure."""

    async def send_on(wire: raw.Wire) -> None:
        with contextlib.suppress(OSError, RuntimeError):
            await raw.copy(data.read, wire.write)
            wire.writer.write_eof()
        data.ignore()

    try:
        wire = await raw.dial(forward.locate(port))
        with contextlib.closing(wire.writer):
            sending = asyncio.create_task(send_on(wire))
            try:
                await raw.copy(wire.read, data.write)
            finally:
                sending.cancel()
    except (ValueError, OSError) as error:
        await errors.write(f"error forwarding port {port} to {forward.about}: {error}".encode())
        return False
    finally:
        data.ignore()
    return True
