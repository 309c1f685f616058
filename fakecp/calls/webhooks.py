"""Calls to users' admission and conversion webhooks."""

import asyncio
import base64
import functools
import posixpath
import ssl
import urllib.parse
from collections.abc import Callable
from typing import Any

import orjson

from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey

REVIEW_VERSIONS = ("v1", "v1beta1")
UNUSABLE_BUNDLE = "unable to load root certificates: unable to parse bytes as PEM block"

Address = tuple[str, int]
Resolver = Callable[[ObjectKey, int], Address | None]
"""From a Service and one of its ports to where that is served, if the resolver knows."""


class CallError(Exception):
    """The webhook gave no usable answer."""


class NoProcess(CallError):
    """On a real cluster the webhook would have been called."""


class Webhooks:
    def __init__(self) -> None:
        self.resolvers: list[Resolver] = []
        """Asked in order, since no Service's address leads anywhere."""
        self.is_skipped: Callable[[ObjectKey], bool] = lambda service: False

    def skips(self, config: Object) -> bool:
        """Whether the user wants the webhook of this `clientConfig` passed over, and nothing answers for it."""
        if (service := config.get("service")) is None or not self.is_skipped(_key(service)):
            return False
        try:
            return self._resolve(service) is None
        except ValueError:
            return True

    async def call(self, config: Object, review: Object, timeout_seconds: int) -> Any:
        """Post a review to the webhook of a `clientConfig`, and return the JSON that it answers."""
        from fakecp.calls import webhook_http

        service = config.get("service")
        given = urllib.parse.urlsplit(config["url"] if service is None else _service_url(service))
        # Go joins the path, which cleans it. envtest makes such paths as `//validate`.
        path = posixpath.normpath("/" + given.path.lstrip("/"))
        url = given._replace(path=path, query=f"timeout={timeout_seconds}s").geturl()
        try:
            address = None if service is None else self._resolve(service)
            if service and not address:
                # Without a conversion there would be no object to go on with.
                ways = ways_to_serve(_key(service), skipping=review["kind"] == "AdmissionReview")
                lack = f"no endpoints available for service {quote(service['name'])}: fakecp runs no process behind it"
                raise NoProcess(f"Post {quote(url)}: {lack}: {ways}")
            exchange = webhook_http.post(url, orjson.dumps(review), _trust(config.get("caBundle", "")), address)
            code, body = await asyncio.wait_for(exchange, timeout_seconds)
        except asyncio.TimeoutError:
            raise CallError(f"Post {quote(url)}: context deadline exceeded") from None
        except ValueError as error:
            raise CallError(f"Post {quote(url)}: {error}") from None
        if not 200 <= code <= 206:
            raise CallError(_refusal(code, body.decode(errors="replace").strip()[:2048]))
        try:
            return orjson.loads(body)
        except orjson.JSONDecodeError as error:
            raise CallError(f"couldn't get version/kind; json parse error: {error}") from None

    def _resolve(self, service: Object) -> Address | None:
        return next(filter(None, (resolve(_key(service), service["port"]) for resolve in self.resolvers)), None)


def ways_to_serve(service: ObjectKey, *, skipping: bool) -> str:
    ways = f"give it one with --program IMAGE=COMMAND or --map-service {service}=PORT"
    return f"{ways}, or skip it with --skip-service {service}" if skipping else ways


def _key(service: Object) -> ObjectKey:
    return ObjectKey(service["namespace"], service["name"])


def _service_url(service: Object) -> str:
    return f"https://{service['name']}.{service['namespace']}.svc:{service['port']}{service.get('path') or '/'}"


def trusting(bundle: str) -> ssl.SSLContext:
    """A new context that trusts a `caBundle`. Raises ValueError."""
    try:
        context = ssl.create_default_context(cadata=base64.b64decode(bundle).decode() or None)
    except (ssl.SSLError, ValueError, TypeError):
        raise ValueError(UNUSABLE_BUNDLE) from None
    # As in Go: no demands on a certificate's extensions, and any certificate of the bundle is an anchor.
    context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
    context.hostname_checks_common_name = False
    return context


_trust = functools.lru_cache(maxsize=64)(trusting)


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
