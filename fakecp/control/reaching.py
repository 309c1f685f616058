"""The control API's routes for what lies behind pods and Services."""

import base64
import contextlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from starlette.requests import Request
from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from fakecp.api.errors import BadRequest, NotFound, UsageError
from fakecp.api.meta import Object
from fakecp.calls import connections
from fakecp.calls.connections import OUTCOME, STDERR, STDIN, STDOUT
from fakecp.control.plane import ControlPlane
from fakecp.files.settings import Settings
from fakecp.gocompat import times
from fakecp.registry.reaching.commands import Answerer, Call, CommandChoice, Execution
from fakecp.registry.reaching.destinations import PortMapping
from fakecp.server import control

ABANDONED = 137
"""The exit code of a command whose function went away without one."""


@dataclass(frozen=True)
class Skip(Settings):
    service: str


class Reaching:
    def __init__(self, plane: ControlPlane) -> None:
        backend = plane.registry.backend
        self._destinations, self._commands = backend.destinations, backend.commands

    def routes(self) -> Iterable[BaseRoute]:
        yield control.route("POST", "ports", self._map)
        yield control.route("POST", "ports/skipped", self._skip)
        yield control.route("DELETE", "ports", self._unmap)
        yield control.route("GET", "exec", self._list)
        yield control.route("DELETE", "exec", self._clear)
        yield WebSocketRoute(f"{control.PREFIX}/exec/answer", self._announce_calls)
        yield WebSocketRoute(f"{control.PREFIX}/exec/calls/{{id}}", self._carry_call)

    async def _map(self, request: Request) -> None:
        self._destinations.add(await control.body_as(PortMapping, request))

    async def _skip(self, request: Request) -> None:
        service = (await control.body_as(Skip, request)).service
        if not re.fullmatch(r"\*|[^/]+/[^/]+", service):
            raise BadRequest(f"a service to skip is given as NAMESPACE/NAME or *, not as {service}")
        self._destinations.skip(service)

    async def _unmap(self, request: Request) -> None:
        self._destinations.clear()

    async def _list(self, request: Request) -> Object:
        return {"items": [_describe(each) for each in self._commands.log], "overflow": self._commands.overflow}

    async def _clear(self, request: Request) -> None:
        self._commands.clear_log()

    async def _announce_calls(self, socket: WebSocket) -> None:
        """The query says which commands are wanted. An empty message confirms it, and one follows for each call."""
        from fakecp.files import models

        try:
            answerer = Answerer(models.parse(CommandChoice, dict(socket.query_params)))
        except UsageError as error:
            raise BadRequest(str(error)) from None

        async def announce() -> None:
            await socket.send_json({})
            while call := await answerer.announced.get():
                await socket.send_json({"id": call.id} | _describe(call.execution))

        await socket.accept()
        self._commands.answerers.insert(0, answerer)
        try:
            with contextlib.suppress(WebSocketDisconnect):
                await connections.first_of(announce(), socket.receive())
        finally:
            if answerer in self._commands.answerers:
                self._commands.answerers.remove(answerer)
            for call in answerer.open.values():
                _end(call, ABANDONED)
        await _close(socket)

    async def _carry_call(self, socket: WebSocket) -> None:
        """Messages begin with their channel. An empty one of STDIN ends it, and OUTCOME has the exit code as a byte."""
        wanted = socket.path_params["id"]
        call = next((each.open[wanted] for each in self._commands.answerers if wanted in each.open), None)
        if call is None:
            raise NotFound("the command has ended")

        async def send_input() -> None:
            while data := await call.console.read():
                await socket.send_bytes(bytes([STDIN]) + data)
            await socket.send_bytes(bytes([STDIN]))
            await call.over.wait()

        async def take_output() -> None:
            while (message := await socket.receive_bytes())[0] in (STDOUT, STDERR):
                await call.console.write(message[0], message[1:])
            _end(call, message[1] if message[0] == OUTCOME else ABANDONED)

        await socket.accept()
        with contextlib.suppress(WebSocketDisconnect, OSError, LookupError):
            await connections.first_of(take_output(), send_input(), call.over.wait())
        _end(call, ABANDONED)
        await _close(socket)


def _end(call: Call, exit_code: int) -> None:
    if not call.over.is_set():
        call.exit_code = exit_code
        call.over.set()


async def _close(socket: WebSocket) -> None:
    with contextlib.suppress(RuntimeError, WebSocketDisconnect):
        await socket.close()


def _describe(execution: Execution) -> Object:
    own = {name: getattr(execution, name) for name in ("user", "namespace", "pod", "container", "command", "tty")}
    stdin = base64.b64encode(execution.stdin).decode()
    return {"time": times.timestamp(execution.at), **own, "stdin": stdin, "exitCode": execution.exit_code}
