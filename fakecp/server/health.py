"""Health and version routes."""

import functools
from collections.abc import Callable, Mapping

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from fakecp.api.field import quote
from fakecp.schema import builtin
from fakecp.server import responses
from fakecp.server.metrics import Metrics

Checks = Mapping[str, Callable[[], str]]
"""By name. Each gives the reason why it fails, or nothing."""

PROBES = ("healthz", "livez", "readyz")
_METHODS = ["GET", "POST", "PUT", "DELETE"]


def routes(added: Checks, metrics: Metrics) -> list[Route]:
    async def version(request: Request) -> Response:
        return responses.json(builtin.table("version"), indented=True)

    async def answer(probe: str, request: Request) -> Response:
        checks, name = _checks(probe, added), request.path_params.get("check")
        if name is None:
            response = _all(probe, checks, set(request.query_params.getlist("exclude")), request)
            metrics.count_probe(request.method, f"/{probe}", response.status_code)
            return response
        if name not in checks:
            raise responses.NoPage
        reason = checks[name]()
        return responses.plain(f"internal server error: {reason}\n", 500) if reason else PlainTextResponse("ok")

    probes = [
        Route(f"/{probe}{rest}", functools.partial(answer, probe), methods=_METHODS)
        for probe in PROBES
        for rest in ("", "/{check:path}")
    ]
    return [Route("/version", version), *probes]


def _checks(probe: str, added: Checks) -> Checks:
    """Upstream's own stand for steps of its start. The port is served only once ours is over, so they pass."""
    own = builtin.table("health")[probe]
    first_hook = next(index for index, name in enumerate(own) if name.startswith("poststarthook/"))
    wanted = [name for name in added if probe == "readyz" or name.startswith("poststarthook/")]
    return {name: added.get(name, str) for name in (*own[:first_hook], *wanted, *own[first_hook:])}


def _all(probe: str, checks: Checks, excluded: set[str], request: Request) -> Response:
    failed = [name for name, check in checks.items() if name not in excluded and check()]
    if not failed and "verbose" not in request.query_params:
        return responses.plain("ok")
    lines = [
        f"[-]{name} failed: reason withheld" if name in failed else f"[+]{name}{' excluded:' * (name in excluded)} ok"
        for name in checks
    ]
    if unknown := sorted(excluded - checks.keys()):
        lines.append(f"warn: some health checks cannot be excluded: no matches for {','.join(map(quote, unknown))}")
    lines.append(f"{probe} check {'failed' if failed else 'passed'}\n")
    return responses.plain("\n".join(lines), 500 if failed else 200)
