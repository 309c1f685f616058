from __future__ import annotations

import hmac
from collections.abc import Iterable
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Route

from fakecp.api.errors import BadRequest, Unauthorized, UsageError
from fakecp.api.meta import Object
from fakecp.control import large_bodies
from fakecp.control.plane import ControlPlane
from fakecp.control.snapshots import Snapshots
from fakecp.gocompat import times
from fakecp.server import control, page, responses

if TYPE_CHECKING:
    from fakecp.control.explain.explainer import Explainer

VIEWER_HEADER = "x-fakecp-viewer"
"""Not Authorization, so that the page's credential means nothing to any other route."""
MAX_TEST_BYTES = 256 << 20


def page_link(plane: ControlPlane) -> str:
    """The credential is in the fragment, which a browser sends to nobody."""
    return f"{plane.server}{page.PATH}#{_viewer_credential(plane)}"


class Explaining:
    """Stories, diffs, the live page and the report."""

    def __init__(self, plane: ControlPlane, snapshots: Snapshots) -> None:
        self.plane, self._snapshots = plane, snapshots
        self._made: Explainer | None = None
        self._reset_at = 0
        plane.resets.call(self._forget, on_restore=False)

    def routes(self) -> Iterable[BaseRoute]:
        yield control.route("GET", "why", self._why)
        yield control.route("GET", "namespaces/{namespace}/pods/{name}/why", self._why_pod)
        yield control.route("GET", "unhealthy", self._unhealthy)
        yield control.route("GET", "diff", self._diff)
        yield Route(f"{control.PREFIX}/report", self._report, methods=["GET", "POST"])
        yield Route(page.PATH, self._page)
        yield Route(f"{page.PATH}/view", self._view)

    @property
    def _explainer(self) -> Explainer:
        from fakecp.control.explain.explainer import Explainer

        self._made = self._made or Explainer(self.plane, self._reset_at)
        return self._made

    def _forget(self) -> None:
        self._made, self._reset_at = None, self.plane.store.revision

    async def _why(self, request: Request) -> Object:
        asked = request.query_params
        if not asked.get("reference", "").rpartition("/")[2]:
            raise BadRequest("name an object as KIND/NAME, as in deployment/web")
        return self._explainer.why(asked["reference"], asked.get("namespace", "default"))

    async def _why_pod(self, request: Request) -> Object:
        return self._explainer.why(request.path_params["name"], request.path_params["namespace"])

    async def _unhealthy(self, request: Request) -> list[str]:
        return self._explainer.unhealthy()

    async def _diff(self, request: Request) -> Object:
        name = request.query_params.get("snapshot")
        return self._explainer.diff(self._snapshots.named(name) if name else self.plane.baseline)

    async def _report(self, request: Request) -> Response:
        from fakecp.control.explain.report import FailedTest
        from fakecp.files import models

        body = await large_bodies.read(request, MAX_TEST_BYTES, "a failed test's text and logs")
        try:
            test = models.parse_json(FailedTest, body or b"{}")
        except UsageError as error:
            raise BadRequest(str(error)) from None
        return HTMLResponse(page.html(await self._explainer.report(test)))

    async def _page(self, request: Request) -> Response:
        return HTMLResponse(page.html(None))

    async def _view(self, request: Request) -> Response:
        given, plane, asked = request.headers.get(VIEWER_HEADER, ""), self.plane, request.query_params
        if not hmac.compare_digest(given.encode(), _viewer_credential(plane).encode()):
            raise Unauthorized("Unauthorized")
        requests = len(plane.traffic.log) + plane.traffic.overflow
        version = f"{plane.store.revision}.{plane.journal.version}.{requests}"
        answer = {"version": version, "now": times.timestamp(plane.clock.now())}
        if asked.get("seen") == version:
            return responses.json(answer)
        if not (limit := asked.get("limit", "")).isdecimal() or len(limit) > 9:
            raise BadRequest("limit must be a number of entries")
        return responses.json(
            answer | await self._explainer.page(asked.get("search", ""), int(limit), asked.get("open", ""))
        )


def _viewer_credential(plane: ControlPlane) -> str:
    """Derived from the admin's, so that it lasts as long, and does not lead back to it."""
    return hmac.new(plane.credentials.admin_token.encode(), b"viewer", "sha256").hexdigest()[:32]
