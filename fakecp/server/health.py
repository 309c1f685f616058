"""Health and version routes."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from fakecp.schema import builtin
from fakecp.server import responses


async def _healthy(request: Request) -> Response:
    """The port is served only once the cluster is ready, so an answer is itself the check."""
    return PlainTextResponse("ok")


async def _version(request: Request) -> Response:
    return responses.json(builtin.table("version"))


def routes() -> list[Route]:
    return [Route("/version", _version), *(Route(path, _healthy) for path in ("/healthz", "/livez", "/readyz"))]
