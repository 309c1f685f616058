"""Where a request leaves this server. What carries it further is imported on first use."""

import re

from starlette.responses import Response
from starlette.types import Receive, Scope

from fakecp.api.meta import Object
from fakecp.calls.connections import Connection
from fakecp.registry.handler import Backend
from fakecp.registry.reaching.api_services import ApiServices

_OF_A_VERSION = re.compile("(?:/openapi/v3)?/apis/([^/]+)/([^/]+)")


def api_service(apis: ApiServices, path: str) -> Object | None:
    """The APIService whose server answers at this path."""
    found = _OF_A_VERSION.match(path) if apis.remote else None
    return apis.forwarded(found[1], found[2]) if found else None


async def forward(apis: ApiServices, api: Object, scope: Scope, receive: Receive) -> Response:
    from fakecp.server.reaching import aggregation

    return await aggregation.forward(apis, api, scope, receive)


async def connect(backend: Backend, connection: Connection, scope: Scope, receive: Receive) -> Response:
    from fakecp.server.reaching import connecting

    return await connecting.respond(connection, backend.commands.next_reset, scope, receive)


def groups(apis: ApiServices, own: dict[str, list[str]]) -> dict[str, list[str]]:
    if not apis.remote:
        return own
    from fakecp.server.reaching import aggregation

    return aggregation.with_remote_groups(apis, own)


async def described_versions(apis: ApiServices) -> dict[tuple[str, str], Object]:
    if not apis.remote:
        return {}
    from fakecp.server.reaching import aggregation

    return await aggregation.described_versions(apis)


async def openapi_paths(apis: ApiServices) -> Object:
    if not apis.remote:
        return {}
    from fakecp.server.reaching import aggregation

    return await aggregation.openapi_paths(apis)
