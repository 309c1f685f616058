"""The `proxy` subresources. As upstream, links and redirects are made to lead through the proxy again."""

import contextlib
import re

import httpx
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope

from fakecp.calls import connections
from fakecp.calls.connections import Proxy
from fakecp.server.reaching import raw, relaying

_PREFIX_SEGMENTS = len(["", "api", "v1", "namespaces", "NAMESPACE", "PLURAL", "NAME", "proxy"])
_LINK = re.compile(
    rb"""(<[a-z][^<>]*?\s(?:href|src|action|formaction|cite|poster|data|background)\s*=\s*["']?)([^"'\s>]*)""", re.I
)


async def respond(proxy: Proxy, scope: Scope, receive: Receive) -> Response:
    segments: list[bytes] = scope["raw_path"].split(b"/")
    prefix, rest = b"/".join(segments[:_PREFIX_SEGMENTS]), segments[_PREFIX_SEGMENTS:]
    if not rest and scope.get("method") in ("GET", "HEAD") and not raw.upgrade_of(scope):
        query = b"?" + scope["query_string"] if scope["query_string"] else b""
        return Response(status_code=301, headers={"Location": (prefix + b"/" + query).decode("latin-1")})
    own_host = Headers(scope=scope).get("host", "")
    forwarded = {"Uri": scope["raw_path"].decode("latin-1"), "Host": own_host, "Proto": "https"}
    added = [(f"X-Forwarded-{name}", value) for name, value in forwarded.items()]
    upstream = relaying.Upstream(proxy.address, relaying.unchecked() if proxy.scheme == "https" else None, "localhost")
    response = await relaying.relay(upstream, b"/" + b"/".join(rest), added, scope, receive)
    if not isinstance(response, relaying.Relayed):
        return response

    def through_proxy(url: bytes) -> bytes:
        hosts = b"|".join(re.escape(each.encode("latin-1")) for each in (proxy.host, own_host))
        found = re.fullmatch(rb"((?:https?:)?//(?:%b))?(/(?!/).*)" % hosts, url, re.S)
        if not found:
            return url
        origin = f"https://{own_host}".encode("latin-1") if found[1] else b""
        return origin + (found[2] if found[2].startswith(prefix) else prefix + found[2])

    headers = response.raw_headers = [(n, through_proxy(v) if n == b"location" else v) for n, v in response.raw_headers]
    if scope["method"] == "HEAD" or not response.answer.headers.get("content-type", "").startswith("text/html"):
        return response
    try:
        async with contextlib.aclosing(response.answer):
            page = await response.answer.aread()
    except httpx.HTTPError as error:
        raise connections.unreachable(str(error)) from None
    rewritten = Response(_LINK.sub(lambda link: link[1] + through_proxy(link[2]), page), response.status_code)
    rewritten.raw_headers += [each for each in headers if each[0] not in (b"content-length", b"content-encoding")]
    return rewritten
