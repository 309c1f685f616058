"""What has happened in the whole cluster, the latest first."""

import re
from collections.abc import Iterable, Iterator

from fakecp.api.meta import Object
from fakecp.api.resources import EVENTS, NODES
from fakecp.control.explain import entries, symptoms
from fakecp.control.explain.naming import LATEST, Ref
from fakecp.control.explain.view import View, count_of, is_warning, subject_of, time_of
from fakecp.sdk.journal import Decision

_ROUTINE = frozenset(("admitted", "created", "running", "replaced"))
"""Steps that every pod takes. Its story has them."""
_PART_OF_A_MOVE = frozenset(("evicted", "gone", "succeeded", "failed"))


def of(view: View, search: str = "", limit: int | None = None) -> Object:
    """`total` counts all that match, and `dropped` the oldest decisions, which the journal no longer holds."""
    moves = dict(_moves(view))
    arrivals = {each["arrival"] for each in moves.values()}
    decisions = (
        each
        for each in view.plane.journal.decisions
        if each in moves or not (each.action in _ROUTINE or each in arrivals)
    )
    moved = {each.uid for each in moves}
    kept = (each for each in decisions if each in moves or not (each.uid in moved and each.action in _PART_OF_A_MOVE))
    found = entries.folded(kept)[::-1]
    # Without a search, only the entries that are sent need to be worded.
    worded = found if search or limit is None else found[:limit]
    shown = [_entry(view, each, count, moves.get(each)) for each, count in worded] + list(_warnings(view))
    matching = sorted(_matching(view, shown, search), key=lambda entry: entry["time"][:19], reverse=True)
    total = len(matching) + len(found) - len(worded)
    return {"entries": matching[:limit], "total": total, "dropped": view.plane.journal.dropped}


def _matching(view: View, shown: Iterable[Object], search: str) -> Iterator[Object]:
    """As the page's `matcher`: each word must occur, and a node's whole name finds that node alone."""
    words = [
        re.compile(re.escape(each) + "(?![0-9])" * bool(view.find(NODES, "", each))) for each in search.lower().split()
    ]
    for entry in shown:
        names = (each["id"].rpartition("/")[0] for each in (entry, *entry["links"]))
        text = " ".join((*names, entry["action"], entry["component"], entry["summary"])).lower()
        if all(word.search(text) for word in words):
            yield entry


def _entry(view: View, decision: Decision, count: int, move: Object | None) -> Object:
    ref = Ref.about(decision)
    entry = entries.of(decision, count) | {"id": ref.id}
    if move:
        return entry | {"action": "moved", "alarming": False, "summary": move["summary"], "links": move["links"]}
    if not entry["links"] and (placing := view.latest(ref, "scheduled")):
        entry["links"] = list(entries.links(placing))
    return entry


def _moves(view: View) -> Iterator[tuple[Decision, Object]]:
    """Each eviction by the descheduler whose pod has a successor on a node."""
    for decision in view.plane.journal.decisions:
        if decision.component != "descheduler" or decision.action != "evicted":
            continue
        if replaced := view.latest(Ref.about(decision), "replaced"):
            (link,) = entries.links(replaced)
            if arrival := view.latest(Ref.parse(link["id"]), "scheduled"):
                source, destination = decision.details["node"], arrival.details["node"]
                links = [entries.node_link(name) for name in dict.fromkeys((source, destination))] + [link]
                summary = f"From {source} to {destination}. {decision.summary}"
                yield decision, {"arrival": arrival, "summary": summary, "links": links}


def _warnings(view: View) -> Iterator[Object]:
    """The journal has the troubles of pods and their owners. An operator's are in its events."""
    for event in filter(is_warning, view.all(EVENTS)):
        if (subject := subject_of(event)).kind not in ("Pod", *symptoms.WORKLOADS):
            yield {
                "id": subject._replace(uid=subject.uid if subject.uid in view.by_uid else LATEST).id,
                "time": time_of(event),
                "component": event.get("reportingComponent") or event.get("source", {}).get("component", ""),
                "action": "warning",
                "alarming": True,
                "summary": symptoms.said(event),
                "count": count_of(event),
                "links": [],
            }
