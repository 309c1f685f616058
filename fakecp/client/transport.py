"""Blocking requests with retries. The official client supplies the kubeconfig's credentials and the connections."""

import functools
import itertools
import urllib.parse
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import kubernetes
import orjson
import tenacity
import urllib3

from fakecp.api import meta
from fakecp.api.errors import ServiceUnavailable, StatusError, UsageError
from fakecp.api.meta import Object

ATTEMPTS = 5
TIMEOUT_SECONDS = 60
WATCH_SECONDS = 300
MAX_RETRY_AFTER_SECONDS = 60
CONNECTIONS = 128
"""Each watched resource holds one."""

_back_off = tenacity.wait_exponential(multiplier=0.1, max=5)


class NotSent(ServiceUnavailable):
    """No connection came about, so the server has done nothing."""


def _may_retry(repeatable: bool, error: BaseException) -> bool:
    """After a lost answer or a 5xx nobody knows whether a write happened. A disruption budget's 429 is an answer."""
    if not isinstance(error, StatusError):
        return False
    by_budget = any(cause.get("reason") == "DisruptionBudget" for cause in (error.details or {}).get("causes", ()))
    turned_away = error.code == 429 and _retry_after(error) is not None and not by_budget
    return turned_away or isinstance(error, NotSent) or (repeatable and error.code >= 500)


def _is_repeatable(method: str, body: Any) -> bool:
    """A read is, and so is a write that names the very object or version that it is meant for."""
    options = meta.dig(body, "deleteOptions") or body
    versioned = method != "POST" and meta.dig(body, "metadata", "resourceVersion")
    return method == "GET" or bool(versioned or meta.dig(options, "preconditions", "uid"))


def _retry_after(error: BaseException | None) -> float | None:
    return (error.details or {}).get("retryAfterSeconds") if isinstance(error, StatusError) else None


def _pause(state: tenacity.RetryCallState) -> float:
    asked = _retry_after(state.outcome.exception() if state.outcome else None)
    return _back_off(state) if asked is None else min(asked, MAX_RETRY_AFTER_SECONDS)


class Transport:
    def __init__(self, kubeconfig: Path) -> None:
        self._configuration = kubernetes.client.Configuration()
        self._configuration.connection_pool_maxsize = CONNECTIONS
        try:
            kubernetes.config.load_kube_config(str(kubeconfig), None, self._configuration, persist_config=False)
        except Exception as error:
            # The loader passes on whatever its YAML, base64 and file handling raise.
            raise UsageError(f"cannot use the kubeconfig {kubeconfig}: {' '.join(str(error).split())}") from None
        self._pool = kubernetes.client.ApiClient(self._configuration).rest_client.pool_manager
        self.server: str = self._configuration.host.rstrip("/")
        bundle = self._configuration.ssl_ca_cert
        self.authority = Path(bundle).read_text() if bundle else ""

    def request(
        self,
        method: str,
        path: str,
        query: Mapping[str, str] | None = None,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
    ) -> Object:
        payload = None if body is None else orjson.dumps(body)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(functools.partial(_may_retry, _is_repeatable(method, body))),
            wait=_pause,
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            reraise=True,
        )
        response = retrying(self._open, method, path, query or {}, headers or {}, body=payload, timeout=TIMEOUT_SECONDS)
        answer: Object = orjson.loads(response.data)
        return answer

    def watch(self, path: str, revision: str) -> Iterator[Object]:
        """Events until the server ends the watch. An ERROR event is raised."""
        query = {
            "watch": "true",
            "resourceVersion": revision,
            "allowWatchBookmarks": "true",
            "timeoutSeconds": str(WATCH_SECONDS),
        }
        for event in self.stream(path, query):
            if event["type"] == "ERROR":
                raise StatusError.from_status(event["object"])
            yield event

    def stream(self, path: str, query: Mapping[str, str] | None = None) -> Iterator[Object]:
        """Each line of an answer, as it arrives."""
        timeout = WATCH_SECONDS + TIMEOUT_SECONDS
        response = self._open("GET", path, query or {}, {}, preload_content=False, timeout=timeout)
        try:
            yield from map(orjson.loads, response)
        except (urllib3.exceptions.HTTPError, orjson.JSONDecodeError) as error:
            raise ServiceUnavailable(f"the watch of {path} broke: {error}") from None
        finally:
            response.close()

    def list(self, path: str, query: Mapping[str, str] | None = None) -> tuple[list[Object], str]:
        """All items, each with its kind and apiVersion, and the version of the list."""
        pages = [self.request("GET", path, {**(query or {}), "limit": "500"})]
        while token := pages[-1]["metadata"].get("continue"):
            pages.append(self.request("GET", path, {**(query or {}), "limit": "500", "continue": token}))
        header = {"kind": pages[0]["kind"].removesuffix("List"), "apiVersion": pages[0]["apiVersion"]}
        items = itertools.chain.from_iterable(page["items"] or () for page in pages)
        return [header | item for item in items], pages[0]["metadata"].get("resourceVersion", "")

    def _open(self, method: str, path: str, query: Mapping[str, str], headers: Mapping[str, str], **how: Any) -> Any:
        credentials = {entry["key"]: entry["value"] for entry in self._configuration.auth_settings().values()}
        sent = {"Accept": "application/json", "Content-Type": "application/json", **credentials, **headers}
        url = f"{self.server}{urllib.parse.quote(path)}?{urllib.parse.urlencode(query)}"
        try:
            response = self._pool.request(method, url, headers=sent, retries=False, **how)
        except urllib3.exceptions.HTTPError as error:
            failure = NotSent if isinstance(error, urllib3.exceptions.ConnectTimeoutError) else ServiceUnavailable
            raise failure(f"cannot reach {self.server}: {error}") from None
        if response.status >= 300:
            raise _refusal(response)
        return response


def _refusal(response: Any) -> StatusError:
    is_status = response.headers.get("Content-Type", "").startswith("application/json")
    status = orjson.loads(response.data) if is_status else {"message": response.data.decode(errors="replace").strip()}
    error = StatusError.from_status(status | {"code": response.status})
    if (delay := response.headers.get("Retry-After", "")).isdigit():
        error.details = (error.details or {}) | {"retryAfterSeconds": int(delay)}
    return error
