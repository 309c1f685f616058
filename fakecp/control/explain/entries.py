"""A decision of the journal as an entry of a story or of the timeline."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from fakecp.api.meta import Object
from fakecp.control.explain import evictions, naming
from fakecp.control.explain.naming import LATEST, Ref
from fakecp.gocompat import times
from fakecp.sdk.journal import Decision

ALARMING = frozenset(
    (
        "evicted",
        "preempted",
        "refused",
        "rejected",
        "unschedulable",
        "crashed",
        "failed",
        "troubled",
        "unready",
        "blocked",
    )
)
PARTICULARS_IN_BRIEF = 3
_FOR_MACHINES = ("owners",)

Refused = dict[str, dict[str, list[str]]]


def of(decision: Decision, count: int = 1) -> Object:
    return {
        "time": times.micro_timestamp(decision.at),
        "component": decision.component,
        "action": decision.action,
        "alarming": decision.action in ALARMING,
        "summary": summary(decision),
        "count": count,
        "links": list(links(decision)),
    }


def in_full(decision: Decision, count: int = 1) -> Object:
    return of(decision, count) | {"details": decision.details, "lines": list(_lines(decision))}


def folded(decisions: Iterable[Decision]) -> list[tuple[Decision, int]]:
    """The last of each series of repeats, with their number. A crash loop or a retried write takes one entry."""
    last: dict[object, tuple[Decision, int]] = {}
    for decision in decisions:
        # A refusal's message may hold a generated name, which differs each time.
        is_attempt = decision.action == "refused" and decision.name.endswith("-")
        what = decision.encoded_details if is_attempt else decision.summary
        series = (*decision[1:7], what)
        last[series] = (decision, last.pop(series, (decision, 0))[1] + 1)
    return list(last.values())


def is_ranked(decision: Decision) -> bool:
    return (decision.component, decision.action) == ("kubelet", "evicted") and '"ranking"' in decision.encoded_details


def summary(decision: Decision) -> str:
    if not is_ranked(decision):
        return decision.summary
    # The rest of the kubelet's message is in the pod's event, with its numbers as upstream writes them.
    return f"{decision.summary.partition('. ')[0]}. {evictions.rule(decision.details, decision.uid)}"


def refusals_in_brief(refused: Refused) -> str:
    def brief(reason: str, groups: dict[str, list[str]]) -> str:
        particulars = sorted(filter(None, groups), key=lambda each: -len(groups[each]))
        shown = [*particulars[:PARTICULARS_IN_BRIEF], *["..."] * (len(particulars) > PARTICULARS_IN_BRIEF)]
        return f"{_size(groups)} {reason}" + (f" ({', '.join(shown)})" if shown else "")

    return "; ".join(brief(*each) for each in _commonest_first(refused))


def _size(groups: dict[str, list[str]]) -> int:
    return sum(map(len, groups.values()))


def _commonest_first(refused: Refused) -> list[tuple[str, dict[str, list[str]]]]:
    return sorted(refused.items(), key=lambda each: (-_size(each[1]), each[0]))


def node_link(name: str) -> Object:
    return {"relation": "node", "id": Ref("Node", "", name, LATEST).id}


def links(decision: Decision) -> Iterator[Object]:
    details = decision.details
    if isinstance(node := details.get("node"), str) and node and decision.kind != "Node":
        yield node_link(node)
    for relation, name in (("replaces", "replaces"), ("successor", "replacement")):
        if f"{name}Uid" in details:
            yield {"relation": relation, "id": Ref("Pod", decision.namespace, details[name], details[f"{name}Uid"]).id}


def _lines(decision: Decision) -> Iterator[str]:
    """Single values are in the summary already; tables and lists are not."""
    details, made = decision.details, (decision.component, decision.action)
    if is_ranked(decision):
        yield from evictions.lines(details)
    elif made == ("admission", "admitted"):
        yield from (f"{plugin} {', '.join(map(_change, each))}" for plugin, each in details["changes"].items())
    elif made == ("scheduler", "scheduled"):
        yield f"best scores: {_plain(details['scores'])}"
        yield from (f"{naming.counted(count, 'node')} refused: {why}" for why, count in details["refusals"].items())
    elif made == ("scheduler", "unschedulable"):
        for reason, groups in _commonest_first(details["refused"]):
            for particular, nodes in sorted(groups.items(), key=lambda each: -len(each[1])):
                why = reason + (particular and f" ({particular})")
                yield f"{naming.counted(len(nodes), 'node')}: {why}: {naming.runs(nodes)}"
    else:
        for title, value in details.items():
            if isinstance(value, dict):
                yield from (f"{title} {name}: {_plain(each)}" for name, each in value.items())
            elif isinstance(value, list) and title not in _FOR_MACHINES:
                yield from (f"{title} {rank}: {_plain(each)}" for rank, each in enumerate(value, start=1))


def _change(change: Object) -> str:
    if "to" not in change:
        return f"removed {change['path']} ({change['from']})" if "from" in change else f"changed {change['path']}"
    return f"set {change['path']} to {change['to']}" + (f" (from {change['from']})" if "from" in change else "")


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_compact(each)}" for name, each in value.items())
    return "; ".join(map(_compact, value)) if isinstance(value, list) else _compact(value)


def _compact(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()
