"""Journal the changes of a node that bear on its pods: conditions, taints, and its end."""

from fakecp.api import conditions, meta
from fakecp.api.meta import Object
from fakecp.domain import placement
from fakecp.sdk.journal import Journal
from fakecp.storage.store import Change

COMPONENT = "cluster"


def observe(journal: Journal, change: Change) -> None:
    node = change.record.object

    def record(action: str, summary: str) -> None:
        journal.record(COMPONENT, action, node, summary, node=meta.name(node))

    if change.deleted:
        record("gone", "It no longer exists.")
    elif change.previous:
        before = change.previous.object
        for condition in conditions.of(node):
            name, status = condition["type"], condition["status"]
            well = "True" if name == "Ready" else "False"
            if status != (conditions.named(before, name)["status"] or well):
                said = f" ({condition['message']})" if condition.get("message") else ""
                record("recovered" if status == well else "troubled", f"{name} is {status}{said}.")
        old, new = _taints(before), _taints(node)
        for taint in sorted(new - old):
            record("tainted", f"It has the taint {taint}.")
        for taint in sorted(old - new):
            record("untainted", f"It no longer has the taint {taint}.")


def _taints(node: Object) -> set[str]:
    """Every node begins with the taint not-ready, and later its Ready condition tells the same."""
    return {placement.taint_text(each) for each in placement.taints(node) if each["key"] != placement.NOT_READY_TAINT}
