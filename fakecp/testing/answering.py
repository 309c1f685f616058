"""Answer the server's exec calls with a function. One thread does the talking, and each call gets one of its own."""

import asyncio
import concurrent.futures
import contextlib
import io
import json
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from fakecp.calls.connections import OUTCOME, STDERR, STDOUT
from fakecp.testing.connection import ClusterError, Connection

CRASHED = 126
MESSAGE_BYTES = 2**20


@dataclass(frozen=True)
class ExecCall:
    """What an answering function gets. The three streams are binary files."""

    user: str
    namespace: str
    pod: str
    container: str
    command: list[str]
    tty: bool
    stdin: BinaryIO
    stdout: BinaryIO
    stderr: BinaryIO


Function = Callable[[ExecCall], str | bytes | int | None]


def start(connection: Connection, query: str, function: Function) -> None:
    """Returns once the server knows of the function. The server ends it, at a reset or when it stops."""
    registered: concurrent.futures.Future[None] = concurrent.futures.Future()

    async def listen() -> None:
        try:
            announcements = await connection.web_socket(f"exec/answer?{query}")
            await announcements.recv()
        except Exception as error:
            registered.set_exception(error)
            return
        registered.set_result(None)
        calls: set[asyncio.Task[None]] = set()
        with contextlib.suppress(ConnectionClosed):
            async for message in announcements:
                calls.add(task := asyncio.create_task(_serve(connection, function, json.loads(message))))
                task.add_done_callback(calls.discard)
        await asyncio.gather(*calls)

    threading.Thread(target=asyncio.run, args=(listen(),), daemon=True).start()
    registered.result()


async def _serve(connection: Connection, function: Function, announced: dict[str, Any]) -> None:
    try:
        socket = await connection.web_socket(f"exec/calls/{announced['id']}")
    except ClusterError:
        return
    facts = {name: announced[name] for name in ("user", "namespace", "pod", "container", "command", "tty")}
    streams: dict[str, Any] = {"stdout": _Output(socket, STDOUT), "stderr": _Output(socket, STDERR)}
    call = ExecCall(**facts, **streams, stdin=io.BufferedReader(_Input(socket)))
    exit_code: concurrent.futures.Future[int] = concurrent.futures.Future()
    threading.Thread(target=_run, args=(function, call, exit_code), daemon=True).start()
    with contextlib.suppress(ConnectionClosed):
        await socket.send(bytes([OUTCOME, await asyncio.wrap_future(exit_code)]))
        # Input that nobody reads would hold up the server's farewell.
        async for _ in socket:
            pass


def _run(function: Function, call: ExecCall, exit_code: concurrent.futures.Future[int]) -> None:
    """An exception also ends the thread, where pytest reports it."""
    code = CRASHED
    try:
        code = _conclude(call, function(call))
    except _HungUp:
        pass
    except BaseException:
        with contextlib.suppress(_HungUp):
            call.stderr.write(traceback.format_exc().encode())
        raise
    finally:
        exit_code.set_result(code)


def _conclude(call: ExecCall, result: object) -> int:
    if isinstance(result, str | bytes):
        call.stdout.write(result.encode() if isinstance(result, str) else result)
    elif result is not None and not (type(result) is int and 0 <= result <= 255):
        raise TypeError(f"an answer is text, bytes, an exit code from 0 to 255 or None, not {result!r}")
    return result if isinstance(result, int) else 0


class _HungUp(BrokenPipeError):
    """The command has been cut off."""


class _Input(io.RawIOBase):
    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._unread, self._ended = socket, memoryview(b""), False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (self._unread or self._ended):
            with contextlib.suppress(ConnectionClosed):
                arrival = asyncio.run_coroutine_threadsafe(self._socket.recv(decode=False), self._socket.loop)
                self._unread = memoryview(arrival.result())[1:]
            self._ended = not self._unread
        taken, self._unread = self._unread[: len(buffer)], self._unread[len(buffer) :]
        buffer[: len(taken)] = taken
        return len(taken)


class _Output(io.RawIOBase):
    def __init__(self, socket: ClientConnection, channel: int) -> None:
        self._socket, self._channel = socket, bytes([channel])

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        view = memoryview(data).cast("B")
        try:
            for at in range(0, len(view), MESSAGE_BYTES):
                sending = self._socket.send(self._channel + view[at : at + MESSAGE_BYTES])
                asyncio.run_coroutine_threadsafe(sending, self._socket.loop).result()
        except ConnectionClosed:
            raise _HungUp("the command has been ended") from None
        return len(view)
