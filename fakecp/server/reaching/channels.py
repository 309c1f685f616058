"""Kubernetes' channel protocols: the first byte of each WebSocket message names its channel."""

import base64
import functools
from collections.abc import Collection, Sequence

from starlette.types import Receive, Scope, Send

from fakecp.api.errors import BadRequest
from fakecp.calls.connections import CLOSE
from fakecp.server.reaching.lanes import Lane


def chosen_protocol(scope: Scope, spoken: Sequence[str]) -> str:
    """Empty for a client that names none."""
    offered: list[str] = scope["subprotocols"]
    found = next((each for each in offered if each in spoken), "")
    if offered and not found:
        lists = [" ".join(each) for each in (offered, spoken)]
        raise BadRequest("requested protocol(s) are not supported: [{}]; supports [{}]".format(*lists))
    return found


class WebSocket:
    """A client that has gone raises OSError in `write`."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send

    async def accept(self, protocol: str) -> None:
        await self._receive()
        await self._send({"type": "websocket.accept", "subprotocol": protocol or None})

    async def read(self) -> bytes:
        """The next message that is not empty, or nothing at the end."""
        while (message := await self._receive())["type"] == "websocket.receive":
            if data := message.get("bytes") or (message.get("text") or "").encode():
                return data
        return b""

    async def write(self, data: bytes | str) -> None:
        await self._send({"type": "websocket.send", "text" if isinstance(data, str) else "bytes": data})

    async def close(self) -> None:
        await self._send({"type": "websocket.close", "code": 1000})


class Channels:
    def __init__(self, socket: WebSocket, protocol: str, count: int, readable: Collection[int]) -> None:
        self._socket, self._encoded, self._can_close = socket, "base64" in protocol, protocol.startswith("v5")
        self.lanes = [Lane(functools.partial(self.send, channel)) for channel in range(count)]
        for channel in set(range(count)).difference(readable):
            self.lanes[channel].ignore()

    async def send(self, channel: int, data: bytes) -> None:
        text = f"{chr(ord('0') + channel)}{base64.b64encode(data).decode()}" if self._encoded else None
        await self._socket.write(text or bytes([channel]) + data)

    async def listen(self) -> None:
        """Until the client hangs up. Raises ValueError for broken base64."""
        while message := await self._socket.read():
            channel, data = message[0], message[1:]
            if self._encoded:
                channel, data = channel - ord("0"), base64.b64decode(data)
            if channel == CLOSE and self._can_close and len(data) == 1:
                channel, data = data[0], b""
            elif not data:
                continue
            if 0 <= channel < len(self.lanes):
                await self.lanes[channel].deliver(data)
        for lane in self.lanes:
            lane.end()
