"""JSON requests to one cluster."""

from __future__ import annotations

import base64
import contextlib
import http.client
import json
import ssl
import threading
import time
import urllib.parse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection

TIMEOUT_SECONDS = 600
SPARE_SECONDS = 60
"""The server may have closed a connection that has lain idle for longer."""
USER_AGENT = "fakecp-test-kit"


class ClusterError(Exception):
    """The cluster did not start, or refused a request. `status` is the Status of a refusal."""

    def __init__(self, message: str, status: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.status = status


class ControlMissing(ClusterError):
    """The cluster cannot be steered in this way. Under pytest that skips the test."""


def is_told_in_full(raised: Any) -> bool:
    """A module's `__tracebackhide__`: pytest then shows the test's line and the message, and not the kit's frames."""
    return raised is not None and isinstance(raised.value, ClusterError | AssertionError)


__tracebackhide__ = is_told_in_full


def is_absence(error: ClusterError) -> bool:
    return (error.status or {}).get("code") == 404


class Connection:
    def __init__(self, server: str, authority: str, tls: ssl.SSLContext, authorization: Callable[[], str]) -> None:
        self.server, self.authority, self._tls = server, authority, tls
        self.steerable = True
        url = urllib.parse.urlsplit(server)
        self._prefix, self._authorization = url.path.rstrip("/"), authorization
        self._link = http.client.HTTPSConnection(url.netloc, context=tls, timeout=TIMEOUT_SECONDS)
        self._turn = threading.Lock()
        self._spares: list[tuple[Connection, float]] = []

    @classmethod
    def own(cls, kubeconfig: Path) -> Connection:
        """To a server that has just written this kubeconfig. It spares the import of the official client."""
        config = json.loads(kubeconfig.read_bytes())
        cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
        authority = base64.b64decode(cluster["certificate-authority-data"]).decode()
        tls = ssl.create_default_context(cadata=authority)
        return cls(cluster["server"], authority, tls, lambda: f"Bearer {token}")

    @classmethod
    def foreign(cls, kubeconfig: Path) -> Connection:
        """To whatever the current context of a kubeconfig names."""
        import yaml
        from kubernetes import client, config

        settings = client.Configuration()
        try:
            config.load_kube_config(str(kubeconfig), client_configuration=settings, persist_config=False)
            authority = Path(settings.ssl_ca_cert).read_text() if settings.ssl_ca_cert else ""
            tls = ssl.create_default_context(cadata=authority or None)
            if settings.cert_file:
                tls.load_cert_chain(settings.cert_file, settings.key_file)
        except (config.ConfigException, yaml.YAMLError, OSError, TypeError) as error:
            raise ClusterError(f"{kubeconfig} is no usable kubeconfig: {' '.join(str(error).split())}") from None
        if not settings.verify_ssl:
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE

        def authorization() -> str:
            return next((each["value"] for each in settings.auth_settings().values()), "") or ""

        connection = cls(settings.host, authority, tls, authorization)
        try:
            connection.control("GET", "clock")
        except ClusterError as error:
            if not is_absence(error) and (error.status or {}).get("code") != 403:
                raise
            connection.steerable = False
        return connection

    @contextlib.contextmanager
    def another(self) -> Iterator[Connection]:
        """Lends one to the same cluster, for a request that must not wait for its turn on this one."""
        try:
            other, idle_since = self._spares.pop()
            if time.monotonic() - idle_since > SPARE_SECONDS:
                other.close()
        except IndexError:
            other = Connection(self.server, self.authority, self._tls, self._authorization)
        other.steerable = self.steerable
        try:
            yield other
        finally:
            self._spares.append((other, time.monotonic()))

    def close(self) -> None:
        self._link.close()
        for spare, _ in self._spares:
            spare.close()

    def request(self, method: str, path: str, body: Any = None, content_type: str = "application/json") -> Any:
        payload = None if body is None else orjson.dumps(body, option=orjson.OPT_NON_STR_KEYS)
        headers = {"Authorization": self._authorization(), "User-Agent": USER_AGENT, "Content-Type": content_type}
        code, raw, is_json = self._exchange(method, self._prefix + path, payload, headers)
        answer: Any = orjson.loads(raw) if is_json else raw.decode(errors="replace")
        if code >= 400:
            status: Any = answer if is_json and "message" in answer else {"code": code, "message": str(answer).strip()}
            raise ClusterError(status["message"], status)
        return answer

    def control(self, method: str, route: str, body: Any = None) -> Any:
        return self.request(method, self._control_path(route), body)

    async def web_socket(self, route: str) -> ClientConnection:
        """To a route of the control API. The threaded client would share a TLS socket between threads."""
        from websockets import exceptions
        from websockets.asyncio.client import connect

        url = "wss" + self.server.removeprefix("https").rstrip("/") + self._control_path(route)
        headers = {"Authorization": self._authorization()}
        plain: dict[str, Any] = {"proxy": None, "ping_interval": None, "max_size": None}
        try:
            return await connect(url, ssl=self._tls, additional_headers=headers, open_timeout=TIMEOUT_SECONDS, **plain)
        except exceptions.InvalidStatus as error:
            raise ClusterError((status := orjson.loads(error.response.body))["message"], status) from None
        except (OSError, exceptions.WebSocketException) as error:
            raise ClusterError(f"no answer from {self.server}: {error}") from None

    def _control_path(self, route: str) -> str:
        if not self.steerable:
            raise ControlMissing(f"{self.server} does not offer this user fakecp's control `{route}`")
        return f"/fakecp/v1/{route}"

    def _exchange(self, method: str, url: str, body: bytes | None, headers: dict[str, str]) -> tuple[int, bytes, bool]:
        with self._turn:
            try:
                self._link.request(method, url, body, headers)
                response = self._link.getresponse()
                return response.status, response.read(), "json" in response.getheader("Content-Type", "")
            except BaseException as error:
                # An interrupted exchange leaves the connection unusable; the next request opens another.
                self._link.close()
                if isinstance(error, OSError | http.client.HTTPException):
                    raise ClusterError(f"no answer from {self.server}: {error}") from None
                raise


def escaped(part: str) -> str:
    return urllib.parse.quote(part, safe="")
