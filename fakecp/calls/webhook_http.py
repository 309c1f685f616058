"""One request to a webhook, with failures in the words of Go's client."""

import os
import ssl
from collections.abc import Iterator

import httpx

MAX_RESPONSE_BYTES = 64 * 2**20
MAX_REQUESTS = 10
_HEADERS = {
    "User-Agent": "kube-apiserver-admission",
    "Accept": "application/json, */*",
    "Accept-Encoding": "gzip",
    "Content-Type": "application/json",
}


async def post(url: str, body: bytes, trust: ssl.SSLContext, address: tuple[str, int] | None) -> tuple[int, bytes]:
    """`address` is where the URL's host is really served. Raises ValueError."""
    try:
        transport = _Transport(trust, httpx.URL(url), address)
        async with (
            httpx.AsyncClient(transport=transport, trust_env=False, max_redirects=MAX_REQUESTS - 1) as client,
            client.stream("POST", url, content=body, headers=_HEADERS, timeout=None, follow_redirects=True) as response,
        ):
            received = bytearray()
            async for chunk in response.aiter_bytes():
                received += chunk
                if len(received) > MAX_RESPONSE_BYTES:
                    raise ValueError(f"the response is larger than {MAX_RESPONSE_BYTES} bytes")
            return response.status_code, bytes(received)
    except httpx.TooManyRedirects:
        raise ValueError(f"stopped after {MAX_REQUESTS} redirects") from None
    except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError) as error:
        raise ValueError("EOF" if "without sending a response" in str(error) else str(error) or "EOF") from None


class _Transport(httpx.AsyncHTTPTransport):
    def __init__(self, trust: ssl.SSLContext, url: httpx.URL, address: tuple[str, int] | None) -> None:
        super().__init__(verify=trust, trust_env=False)
        self._url, self._address = url, address

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url, extensions = request.url, dict(request.extensions)
        if self._address and url.netloc == self._url.netloc:
            extensions["sni_hostname"] = url.host
            url = url.copy_with(host=self._address[0], port=self._address[1])
        sent = httpx.Request(request.method, url, headers=request.headers, stream=request.stream, extensions=extensions)
        try:
            return await super().handle_async_request(sent)
        except httpx.ConnectError as error:
            raise ValueError(why_not_connected(error, f"{url.host}:{url.port or 443}")) from None


def why_not_connected(error: BaseException, place: str) -> str:
    *_, cause = _causes(error)
    if isinstance(cause, ssl.SSLCertVerificationError):
        unknown = "self-signed" in cause.verify_message or "issuer" in cause.verify_message
        why = "certificate signed by unknown authority" if unknown else cause.verify_message
        return f"tls: failed to verify certificate: x509: {why}"
    if isinstance(cause, OSError) and not isinstance(cause, ssl.SSLError) and (cause.errno or 0) > 0:
        return f"dial tcp {place}: connect: {os.strerror(cause.errno or 0).lower()}"
    return f"dial tcp {place}: {cause}"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Down to the first that the system or TLS reported."""
    while error is not None:
        yield error
        if isinstance(error, OSError) and error.errno:
            return
        error = next(iter(getattr(error, "exceptions", ())), None) or error.__cause__ or error.__context__
