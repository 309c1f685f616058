"""The HTTP application of a control plane: Kubernetes' API, the control API, and the routes of extensions."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute

from fakecp.control.explaining import Explaining
from fakecp.control.faults import Faults
from fakecp.control.plane import ControlPlane
from fakecp.control.reaching import Reaching
from fakecp.control.requests import Requests
from fakecp.control.snapshots import Snapshots
from fakecp.control.steering import Steering
from fakecp.sdk import modules
from fakecp.sdk.extension import Call, Route, Text
from fakecp.server import app, control, decoding
from fakecp.server.hooks import Hooks


def of(plane: ControlPlane) -> app.Gate:
    snapshots = Snapshots(plane)
    parts = (Steering(plane), snapshots, Faults(plane), Requests(plane), Explaining(plane, snapshots), Reaching(plane))

    def routes() -> Iterable[BaseRoute]:
        yield from (route for part in parts for route in part.routes())
        yield from (_mounted(plane, route) for extension in plane.extensions for route in extension.routes)

    hooks = Hooks(plane.extensions, plane.manager, plane.resets)
    return app.build(plane.registry.backend.authenticator, plane.registry, plane.traffic, routes, hooks)


def _mounted(plane: ControlPlane, route: Route) -> BaseRoute:
    async def answer(request: Request) -> Any:
        action: Callable[[Call], Awaitable[Any]] = modules.resolve(route.action)
        body = await decoding.read_body(request.receive)
        result = await action(Call({**request.query_params, **request.path_params}, body, plane.manager))
        return Response(result.content, media_type=result.media_type) if isinstance(result, Text) else result

    return control.route(route.method, route.path, answer)
