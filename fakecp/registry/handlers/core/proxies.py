"""What `pods/proxy` and `services/proxy` share."""

import dataclasses
from typing import ClassVar

from fakecp.api.errors import BadRequest
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.calls.connections import Proxy, unreachable
from fakecp.registry import kubelets
from fakecp.registry.handler import Handler
from fakecp.registry.reaching import destinations
from fakecp.registry.request import Reply, Request


class ProxyHandler(Handler):
    options_kind: ClassVar[str]

    async def locate(self, request: Request, scheme: str, port: str, asked: str) -> Proxy:
        """The request names the object alone; `asked` is the whole `[SCHEME:]NAME[:PORT]`."""
        raise NotImplementedError

    async def get(self, request: Request) -> Reply:
        path = {"path": f"/{request.rest}"} if request.rest else {}
        await kubelets.admit_connection(self.backend, request, self.options_kind, path)
        parts = request.name.split(":")
        scheme, name, port, *excess = parts if len(parts) > 2 else ["", *parts, ""][:3]
        if excess or not name or scheme not in ("", "http", "https"):
            raise BadRequest(f"invalid {request.resource.kind.lower()} request {quote(request.name)}")
        return await self.locate(dataclasses.replace(request, name=name), scheme or "http", port, request.name)

    create = update = patch = delete = get

    def to_pod(self, pod: Object, scheme: str, port: int) -> Proxy:
        host = f"{pod['status'].get('podIP')}:{port}"
        if address := self.backend.destinations.of_pod(pod, port):
            return Proxy(scheme, address, host)
        raise unreachable(f"dial tcp {host}: connect: connection refused ({destinations.advice_for_pod(pod, port)})")


def number(port: str) -> int | None:
    return int(port) if port.isascii() and port.isdigit() and len(port) < 19 else None
