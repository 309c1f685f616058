"""Journal what no single component decides: a pod's phases and its end."""

from fakecp.domain import pods
from fakecp.sdk.journal import Journal
from fakecp.storage.store import Change

COMPONENT = "cluster"


def observe(journal: Journal, change: Change) -> None:
    pod = change.record.object
    if change.previous and (phase := pods.phase(pod)) != pods.phase(change.previous.object):
        reason = pod["status"].get("reason")
        journal.record(COMPONENT, phase.lower(), pod, f"Its phase is {phase}{f' ({reason})' if reason else ''}.")
    if change.deleted:
        journal.record(COMPONENT, "gone", pod, "It no longer exists.")
