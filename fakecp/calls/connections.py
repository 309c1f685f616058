"""The replies that join a client to something behind the API server, free of the protocol that carries them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from fakecp.api.errors import ServiceUnavailable
from fakecp.calls.webhooks import Address

STDIN, STDOUT, STDERR, OUTCOME, RESIZE, CLOSE = 0, 1, 2, 3, 4, 255
"""The channels of a remote command."""
T = TypeVar("T")


class Console(Protocol):
    async def read(self) -> bytes:
        """The next part of standard input, or nothing at its end."""

    async def write(self, channel: int, data: bytes) -> None: ...


@dataclass(frozen=True)
class RemoteCommand:
    """An exec or an attach."""

    channels: frozenset[int]
    """Those of STDIN, STDOUT and STDERR that the client asked for."""
    tty: bool
    run: Callable[[Console], Awaitable[int]]
    """Returns the exit code."""


@dataclass(frozen=True)
class PortForward:
    ports: Sequence[int]
    """Only the channel protocols name them in advance."""
    about: str
    """The pod, as a failure names it."""
    locate: Callable[[int], Address]
    """Raises ValueError."""


@dataclass(frozen=True)
class Proxy:
    scheme: str
    address: Address
    host: str
    """What a real API server would have dialled."""


Connection = RemoteCommand | PortForward | Proxy


def unreachable(why: str) -> ServiceUnavailable:
    return ServiceUnavailable(f"error trying to reach service: {why}")


async def first_of(*work: Awaitable[T]) -> T:
    """The result of whichever ends first, the earliest argument in a tie. The others are cancelled."""
    tasks: list[asyncio.Future[Any]] = [asyncio.ensure_future(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        result: T = next(task for task in tasks if task in done).result()
        return result
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
