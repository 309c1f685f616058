import hmac
from collections.abc import Iterable

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Route

from fakecp.api.errors import Unauthorized
from fakecp.api.meta import Object, ObjectKey
from fakecp.control.plane import ControlPlane
from fakecp.gocompat import times
from fakecp.server import control, page, responses

VIEWER_HEADER = "x-fakecp-viewer"
"""Not Authorization, so that the page's credential means nothing to any other route."""


def page_link(plane: ControlPlane) -> str:
    """The credential is in the fragment, which a browser sends to nobody."""
    return f"{plane.server}{page.PATH}#{_viewer_credential(plane)}"


class Explaining:
    """Pods' stories, the live page and the report."""

    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane

    def routes(self) -> Iterable[BaseRoute]:
        yield control.route("GET", "namespaces/{namespace}/pods/{name}/why", self._why)
        yield Route(f"{control.PREFIX}/report", self._report, methods=["GET", "POST"])
        yield Route(page.PATH, self._page)
        yield Route(f"{page.PATH}/overview", self._overview)
        yield Route(f"{page.PATH}/story", self._story)

    async def _why(self, request: Request) -> Object:
        return self._story_of(ObjectKey(**request.path_params), "")

    async def _report(self, request: Request) -> Response:
        from fakecp.control.explain import failed_test, overview, story

        test = await control.body_as(failed_test.FailedTest, request)
        stories = story.of_all(self.plane.client, self.plane.journal)
        saved = {"overview": await overview.of(self.plane), "stories": stories, "test": test.test}
        return HTMLResponse(page.html(saved))

    async def _page(self, request: Request) -> Response:
        return HTMLResponse(page.html(None))

    async def _overview(self, request: Request) -> Response:
        from fakecp.control.explain import overview

        self._admit_viewer(request)
        version = f"{self.plane.store.revision}.{self.plane.journal.version}"
        if request.query_params.get("seen") == version:
            return responses.json({"version": version, "now": times.timestamp(self.plane.clock.now())})
        return responses.json(await overview.of(self.plane) | {"version": version})

    async def _story(self, request: Request) -> Response:
        self._admit_viewer(request)
        namespace, name, uid = (request.query_params.get(part, "") for part in ("namespace", "name", "uid"))
        return responses.json(self._story_of(ObjectKey(namespace, name), uid))

    def _story_of(self, key: ObjectKey, uid: str) -> Object:
        from fakecp.control.explain import story

        return story.of(key, uid, self.plane.client, self.plane.journal)

    def _admit_viewer(self, request: Request) -> None:
        given = request.headers.get(VIEWER_HEADER, "")
        if not hmac.compare_digest(given.encode(), _viewer_credential(self.plane).encode()):
            raise Unauthorized("Unauthorized")


def _viewer_credential(plane: ControlPlane) -> str:
    """Derived from the admin's, so that it lasts as long, and does not lead back to it."""
    return hmac.new(plane.credentials.admin_token.encode(), b"viewer", "sha256").hexdigest()[:32]
