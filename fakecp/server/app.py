"""The Starlette application."""

import logging
from collections.abc import Sequence

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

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


class Gate:
    """Authenticates and authorizes every request. Those on resources go no further through the router.

    The scope's `caller`, `user`, `request` and `outcome` are left there for the audit log.
    """

    def __init__(
        self, app: ASGIApp, authenticator: Authenticator, registry: Registry, resources: ResourceEndpoint
    ) -> None:
        self._app, self._authenticator, self._registry = app, authenticator, registry
        self._resources = resources

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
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
                await (await elsewhere.forward(apis, api, scope, receive) if api else self._app)(scope, receive, send)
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
    authenticator: Authenticator, registry: Registry, traffic: Traffic, extra_routes: Sequence[BaseRoute], hooks: Hooks
) -> Starlette:
    catalog, metrics = registry.backend.catalog, Metrics(registry.backend)
    return Starlette(
        routes=[
            *discovery.routes(catalog, registry.backend.api_services),
            *openapi.routes(catalog, registry.backend.api_services),
            *health.routes(hooks.readiness_checks, metrics),
            metrics.route(),
            *issuer.routes(authenticator.accounts),
            *extra_routes,
        ],
        middleware=[Middleware(Gate, authenticator, registry, ResourceEndpoint(registry, traffic, metrics, hooks))],
        exception_handlers={
            404: lambda *_: responses.refusal(responses.NoPage()),
            405: lambda *_: responses.refusal(MethodNotAllowed.route()),
        },
    )
