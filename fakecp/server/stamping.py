"""The headers that every reply has."""

import email.utils
import functools
import time
import uuid

from starlette.types import Message, Send


@functools.lru_cache(maxsize=1)
def _date(second: int) -> bytes:
    return email.utils.formatdate(second, usegmt=True).encode()


def stamped(send: Send, audit_id: str | None) -> Send:
    """A client may choose the request's audit ID."""

    async def send_stamped(message: Message) -> None:
        if message["type"] == "http.response.start":
            own = message["headers"]
            added = [
                (b"audit-id", (audit_id or str(uuid.uuid4())).encode("latin-1")),
                (b"date", _date(int(time.time()))),
            ]
            if all(name != b"cache-control" for name, _ in own):
                added.append((b"cache-control", b"no-cache, private"))
            message["headers"] = own + added
        await send(message)

    return send_stamped
