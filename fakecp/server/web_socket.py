"""Carry a streamed response over a WebSocket: a text message for each event of a watch, binary ones for a log."""

from starlette.types import Message, Receive, Scope, Send

BINARY = "binary.k8s.io"


async def as_http(scope: Scope, receive: Receive, send: Send, *, by_line: bool) -> tuple[Receive, Send]:
    async def listen() -> Message:
        return {"type": (await receive())["type"].replace("websocket", "http")}

    async def speak(message: Message) -> None:
        if message["type"] == "http.response.start":
            await send({"type": "websocket.accept", "subprotocol": BINARY if BINARY in scope["subprotocols"] else None})
        elif not message.get("more_body"):
            await send({"type": "websocket.close", "code": 1000})
        elif by_line:
            for line in message["body"].splitlines(keepends=True):
                await send({"type": "websocket.send", "text": line.decode()})
        else:
            await send({"type": "websocket.send", "bytes": message["body"]})

    await receive()
    return listen, speak
