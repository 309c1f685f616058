"""The frame of the control API. Its routes are for cluster admins only; `fakecp.control` supplies what they do."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fakecp.api import errors
from fakecp.api.errors import BadRequest, UsageError
from fakecp.server import decoding, responses

PREFIX = "/fakecp/v1"
CLOCK_FEED = f"{PREFIX}/clock/watch"
"""Open to every account, so that a program in a pod can follow the clock too."""
T = TypeVar("T")


def route(method: str, path: str, action: Callable[[Request], Awaitable[Any]]) -> Route:
    """The action's result is sent as JSON, unless it is a Response. None is a Status of success."""

    async def endpoint(request: Request) -> Response:
        result = await action(request)
        if isinstance(result, Response):
            return result
        return responses.json(errors.status(status="Success") if result is None else result)

    return Route(f"{PREFIX}/{path}", endpoint, methods=[method])


async def body_as(model: type[T], request: Request) -> T:
    """The JSON body, checked against a dataclass. An empty body is an empty object."""
    from fakecp.files import models

    try:
        return models.parse_json(model, await decoding.read_body(request.receive) or b"{}")
    except UsageError as error:
        raise BadRequest(str(error)) from None
