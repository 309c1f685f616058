"""What to show somebody whose test has failed."""

import contextlib
import itertools
import textwrap
from collections.abc import Iterable, Iterator

from fakecp.api import conditions, meta
from fakecp.api.meta import Object
from fakecp.api.resources import PODS
from fakecp.files import yaml_text
from fakecp.testing.connection import ClusterError, Connection
from fakecp.testing.objects import Objects, Overdue
from fakecp.testing.requests import ClusterRequests

SHOWN = 25
SHOWN_CRASHES = 5


def of_cluster(connection: Connection, objects: Objects) -> str:
    sections = {
        "Warning events": map(_event, _by_time(objects.list("events", None, fields="type=Warning"))),
        "Pending pods": map(_pending, objects.list("pods", None, fields="status.phase=Pending")),
        "Refused requests": _refusals(connection) if connection.steerable else (),
        "Controller errors": _failures(connection) if connection.steerable else (),
    }
    crashes = of_crashed_containers(connection, objects)
    unhealthy = connection.control("GET", "unhealthy") if connection.steerable else []
    # The likeliest causes come first, whereas in the other sections the latest lines count most.
    first = _section(
        "Unhealthy" + f" (the first {SHOWN} of {len(unhealthy)})" * (len(unhealthy) > SHOWN), unhealthy[:SHOWN]
    )
    return first + "".join(_section(title, lines) for title, lines in sections.items()) + crashes


def of_crashed_containers(connection: Connection, objects: Objects) -> str:
    return "".join(itertools.islice(_crashes(connection, objects), SHOWN_CRASHES))


def of_crash(who: str, code: int | None, output: str) -> str:
    lines = textwrap.indent(output.rstrip(), "  ")
    return f"{who} exited with {code}" + (f". Its last lines:\n{lines}" if lines else ", and printed nothing")


def container_log(connection: Connection, namespace: str, pod: str, container: str, *, crashed: bool) -> str:
    """Of the present run of a container, or of the last one that has ended."""
    path = PODS.path(namespace, pod, "log") + f"?container={container}&tailLines={SHOWN if crashed else 2000}"
    with contextlib.suppress(ClusterError):
        status = connection.request("GET", PODS.path(namespace, pod))["status"]
        has_ended = any(each["name"] == container and "terminated" in each["state"] for each in _statuses(status))
        for previous in (True, False) if crashed and not has_ended else (False, True):
            with contextlib.suppress(ClusterError):
                return str(connection.request("GET", path + "&previous=true" * previous))
    return ""


def both_logs(connection: Connection, namespace: str, pod: str, container: str) -> str:
    """Of a container's previous run and its present one."""
    path, logs = PODS.path(namespace, pod, "log") + f"?container={container}", []
    with contextlib.suppress(ClusterError):
        status = connection.request("GET", PODS.path(namespace, pod))["status"]
        for each in (each for each in _statuses(status) if each["name"] == container):
            if each.get("lastState"):
                with contextlib.suppress(ClusterError):
                    logs.append(connection.request("GET", f"{path}&previous=true"))
            if "waiting" not in each["state"]:
                logs.append(connection.request("GET", path))
    return "".join(logs)


def _crashes(connection: Connection, objects: Objects) -> Iterator[str]:
    for pod in objects.list("pods", None):
        for status in _statuses(pod["status"]):
            ended = meta.dig(status, "state", "terminated") or meta.dig(status, "lastState", "terminated")
            if ended and ended["exitCode"]:
                log = container_log(connection, *meta.key(pod), status["name"], crashed=True)
                yield of_crash(f"The container {status['name']} of {meta.key(pod)}", ended["exitCode"], log) + "\n"


def _statuses(status: Object) -> list[Object]:
    return [*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())]


def of_wait(objects: Objects, overdue: Overdue) -> str:
    if overdue.last is None:
        return "It does not exist.\n"
    last = overdue.last
    events = objects.list("events", None, fields=f"involvedObject.uid={meta.uid(last)}")
    held_by = meta.finalizers(last) if meta.is_deleting(last) else ()
    return (
        (f"The condition raised {overdue.problem!r}.\n" if overdue.problem else "")
        + (f"It is at generation {generation}.\n" if (generation := meta.of(last).get("generation", 1)) > 1 else "")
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
    statuses = _statuses(pod["status"])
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
