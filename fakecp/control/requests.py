from collections.abc import Iterable

from starlette.requests import Request
from starlette.routing import BaseRoute

from fakecp.api import users
from fakecp.api.meta import Object
from fakecp.control import least_privilege
from fakecp.control.plane import ControlPlane
from fakecp.gocompat import times
from fakecp.registry.reader import StoreReader
from fakecp.server import control
from fakecp.server.traffic import Exchange, Needs


class Requests:
    """The control API's routes for what clients have asked."""

    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane

    def routes(self) -> Iterable[BaseRoute]:
        yield control.route("GET", "requests", self._list)
        yield control.route("DELETE", "requests", self._clear)
        yield control.route("GET", "rbac", self._accounts)
        yield control.route("GET", "rbac/{namespace}/{name}", self._rbac)

    async def _list(self, request: Request) -> Object:
        traffic = self.plane.traffic
        return {"items": [_describe(exchange) for exchange in traffic.log], "overflow": traffic.overflow}

    async def _clear(self, request: Request) -> None:
        self.plane.traffic.clear_log()

    async def _accounts(self, request: Request) -> list[str]:
        names = (user.removeprefix(users.SERVICE_ACCOUNT_PREFIX) for user in self._needs(request))
        return sorted(name.replace(":", "/") for name in names)

    async def _rbac(self, request: Request) -> Object:
        namespace, name = request.path_params["namespace"], request.path_params["name"]
        needs = self._needs(request).get(users.service_account(namespace, name).name, {})
        return least_privilege.review(namespace, name, needs, StoreReader(self.plane.store), self.plane.authorizer)

    def _needs(self, request: Request) -> Needs:
        traffic = self.plane.traffic
        return traffic.needs_ever if request.query_params.get("wholeRun") == "true" else traffic.needs


def _describe(exchange: Exchange) -> Object:
    access = exchange.access
    return {
        "time": times.micro_timestamp(exchange.at),
        "user": access.user.name,
        "userAgent": exchange.user_agent,
        "verb": access.verb,
        "group": access.group,
        "resource": "/".join(filter(None, (access.resource, access.subresource))),
        "namespace": access.namespace,
        "name": access.name,
        "code": exchange.code,
        "message": exchange.message,
    }
