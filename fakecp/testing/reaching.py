"""Put a local port behind a pod or a Service, and answer the commands that are run in pods."""

from __future__ import annotations

import base64
import builtins
import urllib.parse
from typing import TYPE_CHECKING, Any, NamedTuple

from fakecp.testing.connection import ClusterError, Connection

if TYPE_CHECKING:
    from fakecp.testing.answering import Function


class ClusterPorts:
    """Everything here lasts until the next reset."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def map(
        self, reference: str = "", *, to: int, port: int = 0, namespace: str = "", selector: str = "", image: str = ""
    ) -> None:
        """Lead one port, or all, of service/NAME, pod/NAME or the pods of a selector or an image to a local one."""
        target = _target(reference, namespace, ("pod", "service"))
        self._steer("POST", "ports", target | {"to": to, "port": port, "selector": selector, "image": image})

    def skip(self, reference: str = "", *, namespace: str = "default") -> None:
        """Pass over the webhooks and APIServices behind service/NAME, or behind any, while it leads nowhere."""
        named = _target(reference, namespace, ("service",)).get("service")
        self._steer("POST", "ports/skipped", {"service": f"{namespace}/{named}" if named else "*"})

    def clear(self) -> None:
        self._steer("DELETE", "ports", None)

    def _steer(self, method: str, route: str, body: Any) -> None:
        self._connection.control(method, route, body)
        self._connection.control("POST", "settle")


class Executed(NamedTuple):
    time: str
    user: str
    namespace: str
    pod: str
    container: str
    command: list[str]
    """Empty for an attach."""
    tty: bool
    stdin: bytes
    """The first 64 KiB."""
    exit_code: int | None
    """None while it runs, or if it was cut off."""


class ClusterExec:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def answer(
        self,
        function: Function,
        reference: str = "",
        *,
        command: str = "*",
        namespace: str = "",
        selector: str = "",
        image: str = "",
        container: str = "",
        attach: bool = False,
    ) -> None:
        """Until the next reset, call the function, in a thread, for each such exec, or with `attach` each attach.

        It returns what to print, an exit code, or None for success. The function that was given last comes first.
        """
        from fakecp.testing import answering

        choice = {"command": command, "selector": selector, "image": image, "container": container, "attach": attach}
        query = urllib.parse.urlencode(_target(reference, namespace, ("pod",)) | choice)
        answering.start(self._connection, query, function)

    def list(self, *, pod: str = "", namespace: str = "") -> builtins.list[Executed]:
        """Every exec and attach since the last reset, oldest first. Raises ClusterError if some have been lost."""
        log = self._connection.control("GET", "exec")
        if log["overflow"]:
            raise ClusterError(f"the exec log has lost its oldest {log['overflow']} entries: clear it before each step")
        found = [
            Executed(exit_code=item.pop("exitCode"), stdin=base64.b64decode(item.pop("stdin")), **item)
            for item in log["items"]
        ]
        return [each for each in found if pod in ("", each.pod) and namespace in ("", each.namespace)]

    def clear(self) -> None:
        """Empty the list."""
        self._connection.control("DELETE", "exec")


def _target(reference: str, namespace: str, kinds: tuple[str, ...]) -> dict[str, Any]:
    """A name is looked for in `default`, and anything else in every namespace, unless one is given."""
    if not reference:
        return {"namespace": namespace}
    given, _, name = reference.partition("/")
    kind = {"po": "pod", "svc": "service"}.get(given.lower(), given.lower().removesuffix("s"))
    if kind not in kinds or not name:
        raise ClusterError(f"{reference!r} is not {' or '.join(f'{each}/NAME' for each in kinds)}")
    return {"namespace": namespace or "default", kind: name}
