"""One pod's story."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from fakecp.api import meta
from fakecp.api.errors import NotFound
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import EVENTS, PODS
from fakecp.domain import pods
from fakecp.gocompat import times
from fakecp.kinds.core import pod_table
from fakecp.sdk.journal import Decision, Journal
from fakecp.sdk.protocols import Reader

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def of(key: ObjectKey, uid: str, reader: Reader, journal: Journal) -> Object:
    """Without a UID, it is that of the latest pod of this name."""
    named = [each for each in journal.decisions if each.name == key.name and _is_about(each, key)]
    pod = reader.find(PODS, key)
    if pod is None and not named:
        raise NotFound(f"pod {key} does not exist, and the journal has nothing on it")
    uid = uid or (meta.uid(pod) if pod else named[-1].uid)
    events = [each for each in reader.list(EVENTS, key.namespace) if each["involvedObject"].get("uid") == uid]
    story = _assemble(key, uid, pod if pod and meta.uid(pod) == uid else None, named, events)
    return story | {"text": "\n".join(_lines(story))}


def of_all(reader: Reader, journal: Journal) -> dict[str, Object]:
    """By UID."""
    decisions: defaultdict[ObjectKey, list[Decision]] = defaultdict(list)
    events: defaultdict[str, list[Object]] = defaultdict(list)
    present = {meta.uid(pod): pod for pod in reader.list(PODS)}
    keys = {uid: meta.key(pod) for uid, pod in present.items()}
    for decision in (each for each in journal.decisions if each.kind == PODS.kind):
        keys[decision.uid] = ObjectKey(decision.namespace, decision.name)
        decisions[keys[decision.uid]].append(decision)
    for event in reader.list(EVENTS):
        events[event["involvedObject"].get("uid", "")].append(event)
    return {uid: _assemble(key, uid, present.get(uid), decisions[key], events[uid]) for uid, key in keys.items()}


def entry(decision: Decision) -> Object:
    return {
        "time": times.micro_timestamp(decision.at),
        "component": decision.component,
        "action": decision.action,
        "summary": decision.summary,
    }


def state_of(pod: Object) -> str:
    """As kubectl's STATUS column has it, but a container's exit does not hide the reason of a pod's failure."""
    return str(pod["status"].get("reason") or pod_table.cells(pod, 0)[2])


def _is_about(decision: Decision, key: ObjectKey) -> bool:
    return (decision.kind, decision.namespace) == (PODS.kind, key.namespace)


def _assemble(
    key: ObjectKey, uid: str, pod: Object | None, named: Sequence[Decision], events: Iterable[Object]
) -> Object:
    # An attempt that admission refused has a name but no UID.
    own = [each for each in named if each.uid == uid]
    annotations = meta.annotations(pod) if pod else {}
    return {
        **key._asdict(),
        "uid": uid,
        "state": state_of(pod) if pod else "Deleted" if uid else "Refused",
        "node": pods.node_name(pod) if pod else "",
        "labels": meta.labels(pod) if pod else {},
        "annotations": {name: value for name, value in annotations.items() if name != _LAST_APPLIED},
        "decisions": [entry(each) | {"details": each.details, "lines": list(_details(each))} for each in own],
        "events": [
            {name: event.get(name, "") for name in ("type", "reason", "message")} | {"count": event.get("count", 1)}
            for event in events
        ],
    }


def _details(decision: Decision) -> Iterator[str]:
    """Single values are in the summary already; tables and lists are not."""
    for title, value in decision.details.items():
        if title == "changes":
            yield from (f"{plugin} {', '.join(map(_change, each))}" for plugin, each in value.items())
        elif isinstance(value, dict):
            yield from (f"{title} {name}: {_plain(each)}" for name, each in value.items())
        elif isinstance(value, list | tuple):
            yield from (f"{title} {rank}: {_plain(each)}" for rank, each in enumerate(value, start=1))


def _change(change: Object) -> str:
    if "to" not in change:
        return f"removed {change['path']} ({change['from']})" if "from" in change else f"changed {change['path']}"
    return f"set {change['path']} to {change['to']}" + (f" (from {change['from']})" if "from" in change else "")


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_compact(each)}" for name, each in value.items())
    return "; ".join(map(_compact, value)) if isinstance(value, list | tuple) else _compact(value)


def _compact(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def _lines(story: Object) -> Iterator[str]:
    yield f"pod {story['namespace']}/{story['name']}: {story['state']}{story['node'] and ' on ' + story['node']}"
    width = max((len(each["component"]) for each in story["decisions"]), default=0)
    for each in story["decisions"]:
        yield f"{each['time'][:19]}Z  {each['component']:{width}}  {each['action']}: {each['summary']}"
        yield from (f"{'':{width + 26}}{line}" for line in each["lines"])
    if story["events"]:
        yield "Events:"
    for event in story["events"]:
        repeats = f" (x{event['count']})" if event["count"] > 1 else ""
        yield f"  {event['type']} {event['reason']}: {event['message'].strip()}{repeats}"
