"""The answers behind the routes. Every one of them leaves through `Discretion`."""

from fakecp.api.errors import NotFound
from fakecp.api.meta import Object
from fakecp.control.checkpoint import Checkpoint
from fakecp.control.explain import changes, overview, report, text, timeline
from fakecp.control.explain.causes import Causes
from fakecp.control.explain.discretion import Discretion
from fakecp.control.explain.story import Stories
from fakecp.control.explain.view import View
from fakecp.control.plane import ControlPlane


class Explainer:
    def __init__(self, plane: ControlPlane, reset_at: int) -> None:
        self._plane, self._discretion = plane, Discretion(plane, reset_at)

    def why(self, reference: str, namespace: str) -> Object:
        story = self._discretion.applied(Stories(self._look(), self._discretion).by_reference(reference, namespace))
        return story | {"text": text.of(story)}

    def unhealthy(self) -> list[str]:
        return self._discretion.applied([f"{ref} {trouble}" for ref, trouble in self._look().unhealthy()])

    def diff(self, checkpoint: Checkpoint) -> Object:
        self._discretion.catch_up()
        return changes.since(checkpoint, self._plane, self._discretion)

    async def page(self, search: str, limit: int, opened: str) -> Object:
        used, causes = await overview.usage(self._plane), self._look()
        stories = Stories(causes, self._discretion)
        try:
            story = stories.by_id(opened) if opened else None
        except NotFound:
            story = None
        shown = {"overview": overview.of(causes, stories, used), "timeline": timeline.of(causes.view, search, limit)}
        return self._discretion.applied(shown | {"story": story})

    async def report(self, test: report.FailedTest) -> Object:
        used = await overview.usage(self._plane)
        return self._discretion.applied(report.of(test, self._look(), self._discretion, used))

    def _look(self) -> Causes:
        self._discretion.catch_up()
        return Causes(View(self._plane))
