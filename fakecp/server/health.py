"""Health and version routes."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fakecp.schema import builtin
from fakecp.server import responses


async def _healthy(request: Request) -> Response:
    """The port is served only once the cluster is ready, so an answer is itself the check."""
    return responses.plain("ok")


async def _version(request: Request) -> Response:
    return responses.json(builtin.table("version"), indented=True)


def routes() -> list[Route]:
    probes, checks = ("/healthz", "/livez", "/readyz"), ("", "/ping", "/log", "/etcd")
    return [Route("/version", _version), *(Route(probe + check, _healthy) for probe in probes for check in checks)]
