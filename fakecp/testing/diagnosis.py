"""What to show somebody whose test has failed."""

from collections.abc import Iterable, Iterator

from fakecp.api import conditions, meta
from fakecp.api.meta import Object
from fakecp.files import yaml_text
from fakecp.testing.connection import Connection
from fakecp.testing.objects import Objects, Overdue
from fakecp.testing.requests import ClusterRequests

SHOWN = 25


def of_cluster(connection: Connection, objects: Objects) -> str:
    sections = {
        "Warning events": map(_event, _by_time(objects.list("events", None, fields="type=Warning"))),
        "Pending pods": map(_pending, objects.list("pods", None, fields="status.phase=Pending")),
        "Refused requests": _refusals(connection) if connection.steerable else (),
        "Controller errors": _failures(connection) if connection.steerable else (),
    }
    return "".join(_section(title, lines) for title, lines in sections.items())


def of_wait(objects: Objects, overdue: Overdue) -> str:
    if overdue.last is None:
        return "It does not exist.\n"
    last = overdue.last
    events = objects.list("events", None, fields=f"involvedObject.uid={meta.uid(last)}")
    held_by = meta.finalizers(last) if meta.is_deleting(last) else ()
    return (
        (f"The condition raised {overdue.problem!r}.\n" if overdue.problem else "")
        + _section("Its deletion waits for", held_by)
        + _section("Its status", yaml_text.dump(last["status"]).splitlines() if last.get("status") else (), limit=80)
        + _section("Its events", map(_event, _by_time(events)))
    )


def _section(title: str, lines: Iterable[str], limit: int = SHOWN) -> str:
    distinct = list(lines)
    heading = f"{title} (the last {limit} of {len(distinct)})" if len(distinct) > limit else title
    return f"{heading}:\n" + "".join(f"  {line}\n" for line in distinct[-limit:]) if distinct else ""


def _by_time(events: list[Object]) -> list[Object]:
    return sorted(events, key=lambda event: event.get("lastTimestamp") or event["metadata"]["creationTimestamp"])


def _event(event: Object) -> str:
    about = event["involvedObject"]
    subject = "/".join(filter(None, (about.get("namespace"), about.get("name"))))
    repeats = f" (x{event['count']})" if event.get("count", 1) > 1 else ""
    return f"{about.get('kind', '')} {subject}: {event.get('reason', '')}: {event.get('message', '')}{repeats}"


def _pending(pod: Object) -> str:
    statuses = [*pod["status"].get("initContainerStatuses", ()), *pod["status"].get("containerStatuses", ())]
    unscheduled = [each for each in conditions.of(pod) if (each["type"], each["status"]) == ("PodScheduled", "False")]
    causes = [*unscheduled, *filter(None, (meta.dig(status, "state", "waiting") for status in statuses))]
    reasons = [": ".join(filter(None, (cause.get("reason"), cause.get("message")))) for cause in causes]
    waiting_for = "no kubelet has started it" if "nodeName" in pod["spec"] else "no scheduler has looked at it"
    return f"{meta.key(pod)}: {'; '.join(dict.fromkeys(reasons)) or waiting_for}"


def _refusals(connection: Connection) -> Iterable[str]:
    logged, _ = ClusterRequests(connection).latest()
    # Looking for what is not there yet is how every operator begins.
    refused = (each for each in logged if not 0 < each.code < 400 and (each.verb, each.code) != ("get", 404))
    return dict.fromkeys(map(str, refused))


def _failures(connection: Connection) -> Iterator[str]:
    for failure in connection.control("GET", "failures"):
        yield f"{failure['controller']} on {failure['key']}: {failure['message']}"
