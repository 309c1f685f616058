"""From a reply that is a connection to the response that carries it."""

import asyncio
import contextlib
import functools
from collections.abc import Awaitable, Callable

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from fakecp.api.errors import BadRequest
from fakecp.calls import connections
from fakecp.calls.connections import Connection, PortForward, Proxy, RemoteCommand
from fakecp.server.reaching import channels, port_forwards, raw, remote_commands
from fakecp.server.reaching.channels import WebSocket


class _Upgraded(Response):
    def __init__(self, converse: Callable[[WebSocket], Awaitable[None]], protocol: str, reset: asyncio.Event) -> None:
        self._converse, self._protocol, self._reset = converse, protocol, reset
        self.status_code, self.raw_headers = 101, []

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        socket, is_web_socket = WebSocket(receive, send), scope["type"] == "websocket"
        # A client that hangs up, or that breaks the protocol, only ends its own connection.
        with contextlib.suppress(OSError, ValueError):
            if is_web_socket:
                await socket.accept(self._protocol)
            await connections.first_of(self._converse(socket), self._reset.wait())
        if is_web_socket:
            with contextlib.suppress(OSError, RuntimeError):
                await socket.close()


async def respond(connection: Connection, reset: asyncio.Event, scope: Scope, receive: Receive) -> Response:
    """A reset ends a command or a forwarding that is under way."""
    if isinstance(connection, Proxy):
        from fakecp.server.reaching import proxying

        return await proxying.respond(connection, scope, receive)
    if isinstance(connection, RemoteCommand):
        return _command(connection, reset, scope)
    return _forwarding(connection, reset, scope)


def _command(command: RemoteCommand, reset: asyncio.Event, scope: Scope) -> Response:
    if scope["type"] == "websocket":
        protocol = channels.chosen_protocol(scope, remote_commands.OVER_WEB_SOCKET)
        return _Upgraded(
            functools.partial(remote_commands.over_web_socket, command, protocol=protocol), protocol, reset
        )
    protocol = raw.spdy_protocol(scope, remote_commands.OVER_SPDY)
    return _Upgraded(lambda _: remote_commands.over_spdy(command, scope, protocol), protocol, reset)


def _forwarding(forward: PortForward, reset: asyncio.Event, scope: Scope) -> Response:
    if scope["type"] == "websocket":
        protocol = channels.chosen_protocol(scope, port_forwards.OVER_WEB_SOCKET)
        if protocol != port_forwards.TUNNEL:
            _check_ports(forward)
        return _Upgraded(functools.partial(port_forwards.over_web_socket, forward, protocol=protocol), protocol, reset)
    protocol = raw.spdy_protocol(scope, port_forwards.OVER_SPDY)

    async def converse(_: WebSocket) -> None:
        async with raw.spdy_session(scope, protocol) as session:
            await port_forwards.over_spdy(forward, session)

    return _Upgraded(converse, protocol, reset)


def _check_ports(forward: PortForward) -> None:
    if not forward.ports:
        raise BadRequest('query parameter "port" is required')
    if 0 in forward.ports:
        raise BadRequest('port "0" must be > 0')
    if len(forward.ports) > port_forwards.MAX_PORTS:
        raise BadRequest(f"one WebSocket can forward {port_forwards.MAX_PORTS} ports at most")
