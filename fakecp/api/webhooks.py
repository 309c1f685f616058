"""Calls to users' admission and conversion webhooks."""

import asyncio
import base64
import functools
import os
import ssl
import urllib.parse
from collections.abc import Callable
from typing import Any

import httptools
import orjson

from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey

REVIEW_VERSIONS = ("v1", "v1beta1")
MAX_RESPONSE_BYTES = 64 * 2**20
UNUSABLE_BUNDLE = "unable to load root certificates: unable to parse bytes as PEM block"

Address = tuple[str, int]
Resolver = Callable[[ObjectKey, int], Address | None]
"""From a Service and one of its ports to where that is served, if the resolver knows."""


class CallError(Exception):
    """The webhook gave no usable answer."""


class Webhooks:
    def __init__(self) -> None:
        self.resolvers: list[Resolver] = []
        """Asked in order, since no Service's address leads anywhere."""

    async def call(self, config: Object, review: Object, timeout_seconds: int) -> Any:
        """Post a review to the webhook of a `clientConfig`, and return the JSON that it answers."""
        service = config.get("service")
        text = config["url"] if service is None else _service_url(service)
        url = urllib.parse.urlsplit(f"{text}?timeout={timeout_seconds}s")
        try:
            exchange = self._post(url, config, orjson.dumps(review))
            code, body = await asyncio.wait_for(exchange, timeout_seconds)
        except (asyncio.TimeoutError, OSError, ValueError, httptools.HttpParserError) as error:
            raise CallError(f"Post {quote(url.geturl())}: {_explained(error)}") from None
        if not 200 <= code <= 206:
            raise CallError(_refusal(code, body.decode(errors="replace").strip()[:2048]))
        try:
            return orjson.loads(body)
        except orjson.JSONDecodeError as error:
            raise CallError(f"couldn't get version/kind; json parse error: {error}") from None

    def _address(self, service: Object) -> Address:
        key = ObjectKey(service["namespace"], service["name"])
        for resolve in self.resolvers:
            if address := resolve(key, service["port"]):
                return address
        hint = f"give it a local port with --webhook-service {key}=PORT"
        raise ValueError(f"no endpoints available for service {quote(key.name)}: {hint}")

    async def _post(self, url: urllib.parse.SplitResult, config: Object, body: bytes) -> tuple[int, bytes]:
        host, port = self._address(config["service"]) if "service" in config else (url.hostname or "", url.port or 443)
        trust = _trust(config.get("caBundle", ""))
        try:
            reader, writer = await asyncio.open_connection(host, port, ssl=trust, server_hostname=url.hostname)
        except ssl.SSLError:
            raise
        except OSError as error:
            why = os.strerror(error.errno).lower() if error.errno and error.errno > 0 else error
            raise OSError(f"dial tcp {host}:{port}: connect: {why}") from None
        try:
            head = (
                f"POST {urllib.parse.quote(url.path, safe='/%:') or '/'}?{url.query} HTTP/1.1\r\nHost: {url.netloc}\r\n"
                "User-Agent: kube-apiserver-admission\r\nAccept: application/json, */*\r\nConnection: close\r\n"
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
            )
            writer.write(head.encode() + body)
            return await _Response().read(reader)
        finally:
            writer.close()


class _Response:
    def __init__(self) -> None:
        self._body, self._complete = bytearray(), False

    def on_body(self, chunk: bytes) -> None:
        self._body += chunk

    def on_message_complete(self) -> None:
        self._complete = True

    async def read(self, reader: asyncio.StreamReader) -> tuple[int, bytes]:
        parser, received = httptools.HttpResponseParser(self), 0
        while not self._complete and (chunk := await reader.read(2**16)):
            if (received := received + len(chunk)) > MAX_RESPONSE_BYTES:
                raise ValueError(f"the response is larger than {MAX_RESPONSE_BYTES} bytes")
            parser.feed_data(chunk)
        if not received:
            raise OSError("EOF")
        return parser.get_status_code(), bytes(self._body)


def _service_url(service: Object) -> str:
    return f"https://{service['name']}.{service['namespace']}.svc:{service['port']}{service.get('path') or '/'}"


@functools.lru_cache(maxsize=64)
def _trust(bundle: str) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cadata=base64.b64decode(bundle).decode() or None)
    except (ssl.SSLError, ValueError, TypeError):
        raise ValueError(UNUSABLE_BUNDLE) from None
    # As in Go: no demands on a certificate's extensions, and any certificate of the bundle is an anchor.
    context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
    context.hostname_checks_common_name = False
    return context


def wrong_kind(answer: Any, api_version: str, kind: str) -> str:
    """The complaint about an answer that is of another."""
    given_version, given_kind = (str(meta.dig(answer, name) or "") for name in ("apiVersion", "kind"))
    if (given_version, given_kind) == (api_version, kind):
        return ""
    given = f"{'' if '/' in given_version else '/'}{given_version}, Kind={given_kind}"
    return f"expected webhook response of {api_version}, Kind={kind}, got {given}"


def is_usable_bundle(bundle: str) -> bool:
    try:
        _trust(bundle)
    except ValueError:
        return False
    return True


def _explained(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        unknown = "self-signed" in error.verify_message or "issuer" in error.verify_message
        why = "certificate signed by unknown authority" if unknown else error.verify_message
        return f"tls: failed to verify certificate: x509: {why}"
    return "context deadline exceeded" if isinstance(error, asyncio.TimeoutError) else str(error)


def _refusal(code: int, text: str) -> str:
    if code >= 500 and code not in (503, 504):
        return f"an error on the server ({quote(text or 'unknown')}) has prevented the request from succeeding"
    known = {
        400: "the server rejected our request for an unknown reason",
        403: text,
        404: "the server could not find the requested resource",
        503: "the server is currently unable to handle the request",
    }
    return known.get(code, f"the server responded with the status code {code} but did not return more information")
