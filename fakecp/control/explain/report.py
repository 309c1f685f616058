"""All that a report holds: the page's view, every story that it links to, and what a failed test adds."""

from dataclasses import dataclass, field

from fakecp.api.meta import Object
from fakecp.control.explain import overview, requests, timeline, writes
from fakecp.control.explain.causes import Causes
from fakecp.control.explain.discretion import Discretion
from fakecp.control.explain.naming import LATEST, Ref
from fakecp.control.explain.story import Stories
from fakecp.files.settings import Settings

LOG_LINES = 2_000


@dataclass(frozen=True)
class Finding(Settings):
    title: str
    text: str = ""
    objects: list[str] = field(default_factory=list)
    """Each as KIND/NAMESPACE/NAME."""


@dataclass(frozen=True)
class FailedTest(Settings):
    test: str = ""
    failure: str = ""
    logs: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)


def of(test: FailedTest, causes: Causes, discretion: Discretion, used: overview.Usage) -> Object:
    view, stories = causes.view, Stories(causes, discretion)
    history, traffic = writes.of_all(view.plane), view.plane.traffic
    told = {ref: stories.tell(ref, history.get(ref, [])) for ref in _worth_telling(causes, history)}
    return {
        "overview": overview.of(causes, stories, used),
        "timeline": timeline.of(view),
        "stories": list(told.values()),
        "test": test.test,
        "failure": test.failure,
        "logs": [_log(name, text) for name, text in test.logs.items()],
        "findings": [
            {"title": each.title, "text": each.text, "objects": [f"{name}/{LATEST}" for name in each.objects]}
            for each in test.findings
        ],
        "requests": {"entries": requests.folded(view, traffic.log), "dropped": traffic.overflow},
    }


def _worth_telling(causes: Causes, history: writes.History) -> list[Ref]:
    """All but the untouched furniture of the preset. Of several with one name, the latest comes last."""
    view, start = causes.view, causes.view.plane.baseline.revision
    written = [ref for ref, versions in history.items() if versions[-1].row.id > start and ref not in view.objects]
    journalled = map(Ref.about, view.plane.journal.decisions)
    listed = {*overview.workloads(view), *(ref for ref, versions in history.items() if versions[-1].row.id > start)}
    present = [
        ref
        for ref, obj in view.objects.items()
        if ref in listed or ref.kind in ("Pod", "Node") or not view.is_top(obj) or view.children(ref) or causes.of(obj)
    ]
    return sorted(dict.fromkeys((*written, *journalled, *present)), key=lambda ref: ref in view.objects)


def _log(name: str, text: str) -> Object:
    lines = text.splitlines()
    return {"name": name, "text": "\n".join(lines[-LOG_LINES:]), "dropped": max(len(lines) - LOG_LINES, 0)}
