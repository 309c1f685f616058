"""The ASGI application: a gate, and behind it the resources and Starlette's router for everything else."""

import functools
import logging
from collections.abc import Callable, Iterable, Iterator

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import BaseRoute, Router
from starlette.types import Receive, Scope, Send

from fakecp.api.errors import InternalError, MethodNotAllowed, StatusError
from fakecp.api.users import Access, User
from fakecp.auth import impersonation
from fakecp.auth.authentication import Authenticator
from fakecp.registry.registry import Registry
from fakecp.server import (
    control,
    discovery,
    elsewhere,
    health,
    issuer,
    negotiation,
    openapi,
    page,
    paths,
    responses,
    stamping,
)
from fakecp.server.hooks import Hooks
from fakecp.server.metrics import Metrics
from fakecp.server.resources import ResourceEndpoint
from fakecp.server.traffic import Traffic

logger = logging.getLogger(__name__)


class Routes:
    """Each group is made for its first request, as compiling all the paths would take a twentieth of the start."""

    def __init__(self, own: Callable[[], Iterable[BaseRoute]], steering: Callable[[], Iterable[BaseRoute]]) -> None:
        self._own, self._steering = (functools.cache(functools.partial(_router, each)) for each in (own, steering))

    def __iter__(self) -> Iterator[BaseRoute]:
        return iter([*self._own().routes, *self._steering().routes])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # With an application there, the router raises where it would answer by itself.
        scope["app"] = self
        try:
            await (self._steering if scope["path"].startswith("/fakecp/") else self._own)()(scope, receive, send)
        except HTTPException as error:
            refusal = MethodNotAllowed.route() if error.status_code == 405 else responses.NoPage()
            await responses.refusal(refusal)(scope, receive, send)


def _router(routes: Callable[[], Iterable[BaseRoute]]) -> Router:
    return Router(list(routes()))


class Gate:
    """Authenticates and authorizes every request. Those on resources go no further through the router.

    The scope's `caller`, `user`, `request` and `outcome` are left there for the audit log.
    Its `header` has the first value of each header.
    """

    def __init__(
        self, routes: Routes, authenticator: Authenticator, registry: Registry, resources: ResourceEndpoint
    ) -> None:
        self.routes, self._authenticator, self._registry = routes, authenticator, registry
        self._resources = resources

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["header"] = headers = {
            name.decode("latin-1"): value.decode("latin-1") for name, value in reversed(scope["headers"])
        }
        send = stamping.stamped(send, headers.get("audit-id"))
        try:
            caller = self._authenticator.user_of(headers.get("authorization", ""), scope["state"]["certificate"])
            scope["caller"] = caller
            authorizer = self._registry.backend.authorizer
            scope["user"] = user = impersonation.acting_user(caller, scope["headers"], authorizer)
            path, scope["path"] = scope["path"], scope["path"].rstrip("/") or "/"
            if target := paths.parse(scope["path"]):
                await self._resources.serve(user, target, scope, receive, send)
            else:
                # The page has a credential of its own, and its routes check that.
                if not f"{scope['path']}/".startswith(f"{page.PATH}/"):
                    self._registry.authorize(_access(user, scope.get("method", "GET"), path))
                apis = self._registry.backend.api_services
                api = elsewhere.api_service(apis, path)
                answer = await elsewhere.forward(apis, api, scope, receive) if api else self.routes
                await answer(scope, receive, send)
        except ClientDisconnect:
            pass
        except impersonation.NoUser as error:
            await responses.plain(f'Internal Server Error: "{scope["path"]}": {error}\n', 500)(scope, receive, send)
        except StatusError as error:
            scope["outcome"] = error
            await responses.refusal(error, negotiation.for_refusal(headers.get("accept", "")))(scope, receive, send)
        except Exception as error:
            logger.exception("%s %s failed", scope.get("method"), scope["path"])
            await responses.refusal(InternalError.of(f"fakecp failed: {error!r}"))(scope, receive, send)


def _access(user: User, method: str, path: str) -> Access:
    if path == control.CLOCK_FEED:
        return Access(user, "get", path="/api")
    if path.startswith(control.PREFIX):
        return Access(user, "*", "*", "*")
    return Access(user, method.lower(), path=path)


def build(
    authenticator: Authenticator,
    registry: Registry,
    traffic: Traffic,
    steering: Callable[[], Iterable[BaseRoute]],
    hooks: Hooks,
) -> Gate:
    catalog, metrics = registry.backend.catalog, Metrics(registry.backend)

    def own() -> Iterable[BaseRoute]:
        yield from discovery.routes(catalog, registry.backend.api_services)
        yield from openapi.routes(catalog, registry.backend.api_services)
        yield from health.routes(hooks.readiness_checks, metrics)
        yield metrics.route()
        yield from issuer.routes(authenticator.accounts)

    return Gate(Routes(own, steering), authenticator, registry, ResourceEndpoint(registry, traffic, metrics, hooks))
