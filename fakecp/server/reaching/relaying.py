"""Pass a request on to another server, and its answer back, as both arrive."""

import asyncio
import contextlib
import re
import ssl
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

import httpx
from starlette.requests import ClientDisconnect
from starlette.requests import Request as Incoming
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from fakecp.calls import connections, webhook_http
from fakecp.calls.webhooks import Address
from fakecp.server.reaching import raw

HeaderList = list[tuple[bytes, bytes]]
_OF_ONE_HOP = re.compile(rb"connection|proxy-.*|keep-alive|te|trailer|transfer-encoding|upgrade")
_CREDENTIALS = re.compile(rb"authorization|impersonate-.*|x-remote-(user|uid|group|extra-.*)")
_TOKEN_AS_PROTOCOL = re.compile(rb"base64url\.bearer\.authorization\.k8s\.io\.[^,]*,?\s*")


@dataclass(frozen=True)
class Upstream:
    address: Address
    tls: ssl.SSLContext | None
    name: str
    """The one that its certificate is checked for."""

    async def ask(
        self, method: str, target: bytes, headers: HeaderList, body: AsyncIterator[bytes] | None = None
    ) -> httpx.Response:
        """The target goes out as it is. Close the answer. Raises ValueError."""
        url = httpx.URL(scheme="https" if self.tls else "http", host=self.address[0], port=self.address[1])
        request = httpx.Request(method, url, headers=headers, content=body)
        request.extensions |= {"target": target, "sni_hostname": self.name, "timeout": {"connect": raw.DIAL_SECONDS}}
        once = httpx.Limits(max_keepalive_connections=0)
        transport = httpx.AsyncHTTPTransport(verify=self.tls or unchecked(), trust_env=False, limits=once)
        try:
            return await transport.handle_async_request(request)
        except httpx.ConnectError as error:
            raise ValueError(webhook_http.why_not_connected(error, "{}:{}".format(*self.address))) from None
        except (httpx.HTTPError, ssl.SSLError) as error:
            raise ValueError("EOF" if "without sending a response" in str(error) else str(error) or "EOF") from None


class Relayed(Response):
    def __init__(self, answer: httpx.Response) -> None:
        self.answer, self.status_code = answer, answer.status_code
        lowered = ((name.lower(), value) for name, value in answer.headers.raw)
        # This server states the date and the audit ID itself.
        self.raw_headers = [(n, v) for n, v in lowered if not (_OF_ONE_HOP.fullmatch(n) or n in (b"date", b"audit-id"))]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def pass_on() -> None:
            async for chunk in self.answer.aiter_raw():
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await send({"type": "http.response.body"})

        async with contextlib.aclosing(self.answer):
            await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
            try:
                await connections.first_of(pass_on(), _hang_up(receive))
            except httpx.HTTPError:
                # An answer that breaks off must not look complete.
                scope["state"]["hang_up"]()
                await _hang_up(receive)


class _Spliced(Response):
    """An upgrade is for the other server to answer, so from here on only bytes pass."""

    def __init__(self, wire: raw.Wire, head: bytes) -> None:
        self._wire, self._head, self.status_code, self.raw_headers = wire, head, int(head.split()[1]), []

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with contextlib.closing(self._wire.writer), contextlib.suppress(OSError, EOFError):
            async with raw.taken_over(scope) as client:
                await client.write(self._head)
                if self.status_code == 101:
                    both_ways = raw.copy(client.read, self._wire.write), raw.copy(self._wire.read, client.write)
                    await connections.first_of(*both_ways)
                else:
                    # No later request of this client may get through without being authorized.
                    await client.write(await self._refusal())

    async def _refusal(self) -> bytes:
        reader = self._wire.reader
        if length := re.search(rb"(?im)^content-length: *(\d{1,6})\r", self._head):
            return await reader.readexactly(int(length[1]))
        return await reader.readuntil(b"0\r\n\r\n") if b"chunked" in self._head.lower() else await self._wire.read()


async def relay(
    upstream: Upstream, path: bytes, added: Sequence[tuple[str, str]], scope: Scope, receive: Receive
) -> Response:
    """`added` takes the place of the client's headers of those names. Its credentials stay here."""
    own = [(name.lower().encode(), value.encode()) for name, value in added]
    replaced = {name for name, _ in own}
    passed = [(n, v) for n, v in scope["headers"] if n not in replaced and not _CREDENTIALS.fullmatch(n)] + own
    if scope.get("client"):
        passed.append((b"x-forwarded-for", scope["client"][0].encode()))
    target = path + (b"?" + scope["query_string"] if scope["query_string"] else b"")
    method = scope.get("method", "GET")
    try:
        if raw.upgrade_of(scope):
            return await _upgrade(upstream, b"%b %b HTTP/1.1" % (method.encode(), target), passed)
        has_body = any(name in (b"content-length", b"transfer-encoding") for name, _ in passed)
        headers = [(name, value) for name, value in passed if not _OF_ONE_HOP.fullmatch(name) and name != b"expect"]
        sent = asyncio.Event()

        async def body() -> AsyncIterator[bytes]:
            async for chunk in Incoming(scope, receive).stream():
                yield chunk
            sent.set()

        async def given_up() -> httpx.Response:
            if has_body:
                await sent.wait()
            await _hang_up(receive)
            raise ClientDisconnect

        asking = upstream.ask(method, target, headers, body() if has_body else None)
        return Relayed(await connections.first_of(asking, given_up()))
    except ValueError as error:
        raise connections.unreachable(str(error)) from None


async def _upgrade(upstream: Upstream, first_line: bytes, headers: HeaderList) -> Response:
    if any(re.search(b"[\r\n\0]", value) for _, value in headers):
        raise ValueError("net/http: invalid header field value")
    lines = [b"%b: %b" % (name, _TOKEN_AS_PROTOCOL.sub(b"", value).rstrip(b", ")) for name, value in headers]
    wire = await raw.dial(upstream.address, upstream.tls, upstream.name)
    try:
        await wire.write(b"\r\n".join([first_line, *lines, b"", b""]))
        return _Spliced(wire, await asyncio.wait_for(wire.reader.readuntil(b"\r\n\r\n"), raw.DIAL_SECONDS))
    except (OSError, EOFError, ValueError, IndexError, asyncio.TimeoutError, asyncio.LimitOverrunError) as error:
        wire.writer.close()
        raise ValueError(f"error reading response from backend: {error}") from None


async def _hang_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def unchecked() -> ssl.SSLContext:
    """Takes any certificate."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
