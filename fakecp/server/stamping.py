"""The headers that every reply has."""

import email.utils
import functools
import random
import time
from collections.abc import Awaitable

from starlette.types import Message, Send

from fakecp.sdk import entropy

_IDS = random.Random()


@functools.lru_cache(maxsize=1)
def _date(second: int) -> bytes:
    return email.utils.formatdate(second, usegmt=True).encode()


def stamped(send: Send, audit_id: str | None) -> Send:
    """A client may choose the request's audit ID."""

    def send_stamped(message: Message) -> Awaitable[None]:
        if message["type"] == "http.response.start":
            own = message["headers"]
            added = [
                (b"audit-id", (audit_id or entropy.uuid_of(_IDS.getrandbits(128))).encode("latin-1")),
                (b"date", _date(int(time.time()))),
            ]
            if all(name != b"cache-control" for name, _ in own):
                added.append((b"cache-control", b"no-cache, private"))
            message["headers"] = own + added
        return send(message)

    return send_stamped
