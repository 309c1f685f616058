"""The outcome of a command, told over a WebSocket in Kubernetes' channel protocols."""

import base64

import orjson
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from fakecp.api.errors import BadRequest
from fakecp.registry.request import Executed
from fakecp.server import responses

PROTOCOLS = (
    "v5.channel.k8s.io",
    "v4.channel.k8s.io",
    "v4.base64.channel.k8s.io",
    "channel.k8s.io",
    "base64.channel.k8s.io",
)
STDOUT, STDERR, OUTCOME = 1, 2, 3
FRAME_BYTES = 32 * 1024


class Channels(Response):
    def __init__(self, executed: Executed) -> None:
        self._executed, self.status_code, self.raw_headers = executed, 101, []

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        offered = scope.get("subprotocols", ())
        protocol = next((each for each in offered if each in PROTOCOLS), None)
        if scope["type"] != "websocket" or (offered and protocol is None):
            spoken = f"fakecp speaks WebSocket with {', '.join(PROTOCOLS)}, and no SPDY"
            await responses.refusal(BadRequest(f"Upgrade request required: {spoken}"))(scope, receive, send)
            return
        await receive()
        await send({"type": "websocket.accept", "subprotocol": protocol})
        # An empty frame tells the client that the channels are open.
        frames = [(STDOUT, b"")]
        for channel, text in ((STDOUT, self._executed.stdout), (STDERR, self._executed.stderr)):
            data = text.encode()
            frames += ((channel, data[start : start + FRAME_BYTES]) for start in range(0, len(data), FRAME_BYTES))
        if outcome := _outcome(self._executed.exit_code, as_status=(protocol or "").startswith("v")):
            frames.append((OUTCOME, outcome))
        for channel, data in frames:
            await send(_frame(channel, data, encoded="base64" in (protocol or "")))
        await send({"type": "websocket.close", "code": 1000})


def _frame(channel: int, data: bytes, *, encoded: bool) -> Message:
    if encoded:
        return {"type": "websocket.send", "text": f"{channel}{base64.b64encode(data).decode()}"}
    return {"type": "websocket.send", "bytes": bytes([channel]) + data}


def _outcome(code: int, *, as_status: bool) -> bytes:
    message = f"command terminated with non-zero exit code: exit code {code}" if code else ""
    if not as_status:
        return message.encode()
    causes = [{"reason": "ExitCode", "message": str(code)}]
    failure = {"status": "Failure", "message": message, "reason": "NonZeroExitCode", "details": {"causes": causes}}
    return orjson.dumps({"metadata": {}} | (failure if code else {"status": "Success"}))
