"""Serve the application over TLS."""

import asyncio
import contextlib
import ipaddress
import resource
import socket
import ssl
import tempfile
from collections.abc import AsyncIterator
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from fakecp.api.errors import UsageError

MAX_HEAD_BYTES = 2**20
MAX_JOINED_BYTES = 2**16
OPEN_FILES = 10_000
KEEP_ALIVE_SECONDS = 3600
"""Longer than any client keeps an idle connection, so that none writes into one that is being closed."""


class _Corked:
    """Sends a reply's head along with its body. Waking the client twice costs more than a GET does."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._head = transport, b""
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        if not self._head and data.startswith(b"HTTP/1.1 20"):
            self._head = data
            # For a stream, whose body comes later.
            asyncio.get_running_loop().call_soon(self._flush)
        elif len(data) < MAX_JOINED_BYTES:
            data, self._head = self._head + data, b""
            self._transport.write(data)
        else:
            self._flush()
            self._transport.write(data)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        head, self._head = self._head, b""
        if head and not self.is_closing():
            self._transport.write(head)


class _Connection(HttpToolsProtocol):
    """ASGI has no way to drop a connection, or to see its certificate, so each request finds both in its `state`."""

    _head_bytes: int | None = 0
    """Received while the headers are not complete. httptools would gather them without end."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._corked = cast(asyncio.Transport, _Corked(transport))
        certificate = transport.get_extra_info("ssl_object").getpeercert(binary_form=True)
        self.app_state = {"hang_up": transport.abort, "transport": transport, "certificate": certificate}

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES and not self.transport.is_closing():
                self.send_400_response(f"The headers are larger than {MAX_HEAD_BYTES} bytes.")

    def _unsupported_upgrade_warning(self) -> None:
        """The application sees to upgrades other than to a WebSocket."""

    def on_message_begin(self) -> None:
        self._head_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()
        if self.cycle and self.cycle.transport is self.transport:
            self.cycle.transport = self._corked


def _web_socket(**arguments: Any) -> asyncio.Protocol:
    """Imported by the first client that asks for one."""
    from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

    return WebSocketsSansIOProtocol(**arguments)


def bind(host: str, port: int, *, allow_remote: bool) -> socket.socket:
    _allow_many_connections()
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        address = str(socket.getaddrinfo(host, None, family)[0][4][0])
        if not (allow_remote or ipaddress.ip_address(address).is_loopback):
            raise UsageError(f"{host} can be reached from other machines: add --allow-remote if you mean that")
        return socket.create_server((address, port), family=family)
    except (OSError, OverflowError, UnicodeError) as error:
        raise UsageError(f"cannot listen on {host} port {port}: {error}") from None


def _allow_many_connections() -> None:
    """Each watch is one, and a shell may start us with room for 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES if hard < 0 else min(OPEN_FILES, hard), hard))


@contextlib.asynccontextmanager
async def serving(app: ASGIApp, listening: socket.socket, serving_pem: str, clients: str = "") -> AsyncIterator[None]:
    """`clients` holds the authorities whose certificates a client may show. Any other fails the handshake."""
    with tempfile.NamedTemporaryFile("w") as pem:
        pem.write(serving_pem)
        pem.flush()
        config = uvicorn.Config(
            app,
            http=_Connection,
            ws=cast(type[asyncio.Protocol], _web_socket),
            # As upstream, which never hangs up on a client that is too busy to answer a ping.
            ws_ping_interval=None,
            ws_per_message_deflate=False,
            ws_max_size=32 * 2**20,
            lifespan="off",
            interface="asgi3",
            ssl_certfile=pem.name,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            log_config=None,
            access_log=False,
            proxy_headers=False,
        )
        config.load()
    if clients and config.ssl:
        config.ssl.load_verify_locations(cadata=clients)
        config.ssl.verify_mode = ssl.CERT_OPTIONAL
        # As in Go, an authority of the bundle is trusted even if it is not a root.
        config.ssl.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    # Server.serve would take over the signals and wake ten times a second, so only its start-up is used.
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    await server.startup([listening])
    try:
        yield
    finally:
        for accepting in server.servers:
            accepting.close()
        for connection in list(server.server_state.connections):
            connection.transport.abort()
        if server.server_state.tasks:
            await asyncio.wait(server.server_state.tasks, timeout=1)
