"""Where a program listens: on this machine's loopback, or in a network of its own with relays to and from it."""

import asyncio
import contextlib
import functools
import socket
import sys
import threading
import urllib.parse
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from fakecp.calls.webhooks import Address

LOOPBACK = "127.0.0.1"
CONNECT_SECONDS = 10
CHUNK_BYTES = 64 * 1024


class Network:
    """The machine's own."""

    def __init__(self, server: str) -> None:
        self.server = server
        """The API server's URL, as the program has to use it."""
        self.options: list[str] = []
        """For bubblewrap."""
        self.launcher: list[str] = []
        """Goes before the command."""
        self.descriptors: list[int] = []

    def open(self) -> None:
        """The process has been started."""

    def connect(self, port: int, timeout_seconds: float) -> socket.socket:
        """It blocks."""
        return socket.create_connection((LOOPBACK, port), timeout_seconds)

    def address(self, port: int) -> Address:
        """Where on this machine a port of the program is reached."""
        return LOOPBACK, port

    def close(self) -> None:
        """The process has ended."""


class PrivateNetwork(Network):
    """A socket belongs to the network that it was made in, so a helper in there makes them and hands them out."""

    def __init__(self, server: str) -> None:
        url = urllib.parse.urlsplit(server)
        super().__init__(f"https://{LOOPBACK}:{url.port}")
        self._outside = (url.hostname, url.port or 0)
        self._ours, self._theirs = socket.socketpair()
        self._asking = threading.Lock()
        self._listener: socket.socket | None = None
        self._relays: dict[int, Address] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self.options, self.descriptors = ["--unshare-net"], [self._theirs.fileno()]
        helper = str(Path(__file__).with_name("socket_maker.py"))
        self.launcher = [sys.executable, "-I", "-S", helper, str(self._theirs.fileno()), str(url.port)]

    def open(self) -> None:
        self._theirs.close()
        self._spawn(self._lead_out())

    def connect(self, port: int, timeout_seconds: float) -> socket.socket:
        self._take_listener()
        with self._asking:
            self._ours.sendall(b".")
            channel = self._receive()
        try:
            channel.settimeout(timeout_seconds)
            channel.connect((LOOPBACK, port))
        except OSError:
            channel.close()
            raise
        return channel

    def address(self, port: int) -> Address:
        if port not in self._relays:
            listener = socket.create_server((LOOPBACK, 0))
            self._relays[port] = listener.getsockname()
            self._spawn(self._accept(listener, functools.partial(self.connect, port, CONNECT_SECONDS)))
        return self._relays[port]

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._ours.close()
        self._theirs.close()

    def _take_listener(self) -> socket.socket:
        """The helper's first socket listens where the program looks for the API server."""
        with self._asking:
            self._listener = self._listener or self._receive()
        return self._listener

    def _receive(self) -> socket.socket:
        _, descriptors, *_ = socket.recv_fds(self._ours, 1, 1)
        if not descriptors:
            raise ConnectionRefusedError
        return socket.socket(fileno=descriptors[0])

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _lead_out(self) -> None:
        with contextlib.suppress(OSError):
            listener = await asyncio.to_thread(self._take_listener)
            await self._accept(listener, functools.partial(socket.create_connection, self._outside))

    async def _accept(self, listener: socket.socket, connect: Callable[[], socket.socket]) -> None:
        with listener:
            listener.setblocking(False)
            while True:
                caller, _ = await asyncio.get_running_loop().sock_accept(listener)
                self._spawn(_relay(caller, connect))


async def _relay(caller: socket.socket, connect: Callable[[], socket.socket]) -> None:
    with caller, contextlib.suppress(OSError), await asyncio.to_thread(connect) as callee:
        for each in (caller, callee):
            each.setblocking(False)
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await asyncio.gather(_copy(caller, callee), _copy(callee, caller))


async def _copy(source: socket.socket, target: socket.socket) -> None:
    loop = asyncio.get_running_loop()
    with contextlib.suppress(OSError):
        while chunk := await loop.sock_recv(source, CHUNK_BYTES):
            await loop.sock_sendall(target, chunk)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)
