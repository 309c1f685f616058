"""One call of grpc.health.v1.Health/Check. It takes so little of HTTP/2 that a gRPC library is not worth its weight."""

import socket

from fakecp.api.field import quote

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
DATA, HEADERS, RESET, SETTINGS, GO_AWAY = 0, 1, 3, 4, 7
END_STREAM = ACKNOWLEDGED = 1
END_HEADERS = 4
FRAME_HEAD_BYTES, MESSAGE_HEAD_BYTES, MAX_FRAME_BYTES = 9, 5, 16_384
STATUSES = {1: "SERVING", 2: "NOT_SERVING", 3: "SERVICE_UNKNOWN"}
REQUEST = {
    ":method": "POST",
    ":scheme": "http",
    ":path": "/grpc.health.v1.Health/Check",
    ":authority": "localhost",
    "content-type": "application/grpc",
    "te": "trailers",
}


def failure(channel: socket.socket, service: str) -> str | None:
    """Raises OSError."""
    headers = b"".join(b"\0" + _sized(name) + _sized(value) for name, value in REQUEST.items())
    message = b"\x0a" + _sized(service)
    body = b"\0" + len(message).to_bytes(4, "big") + message
    channel.sendall(PREFACE + _frame(SETTINGS, 0, 0) + _frame(HEADERS, END_HEADERS, 1, headers))
    channel.sendall(_frame(DATA, END_STREAM, 1, body))
    if not (answer := _answer(channel)):
        return f"error: health rpc probe failed: no status for the service {quote(service)}"
    # The reply's only field is its status, which is left out when it is 0.
    status = STATUSES.get(answer[-1] if len(answer) > MESSAGE_HEAD_BYTES else 0, "UNKNOWN")
    return None if status == "SERVING" else f"service unhealthy (responded with {quote(status)})"


def _answer(channel: socket.socket) -> bytes:
    answer = b""
    with channel.makefile("rb") as frames:
        while len(head := frames.read(FRAME_HEAD_BYTES)) == FRAME_HEAD_BYTES:
            size, kind, flags = int.from_bytes(head[:3], "big"), head[3], head[4]
            if size > MAX_FRAME_BYTES or kind in (RESET, GO_AWAY):
                break
            payload = frames.read(size)
            if kind == SETTINGS and not flags & ACKNOWLEDGED:
                channel.sendall(_frame(SETTINGS, ACKNOWLEDGED, 0))
            answer += payload if kind == DATA else b""
            if kind in (DATA, HEADERS) and flags & END_STREAM:
                return answer
    return b""


def _frame(kind: int, flags: int, stream: int, payload: bytes = b"") -> bytes:
    return len(payload).to_bytes(3, "big") + bytes([kind, flags]) + stream.to_bytes(4, "big") + payload


def _sized(text: str) -> bytes:
    """With its length as a protobuf varint. Below 127 that is also how HPACK writes it."""
    size, head = len(data := text.encode()), b""
    while size > 0x7F:
        size, head = size >> 7, head + bytes([size & 0x7F | 0x80])
    return head + bytes([size]) + data
