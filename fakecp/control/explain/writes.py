"""An object's writes, with their authors and diffs. They are worked out from the store's revision log when asked."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import orjson

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import EVENTS
from fakecp.control.explain.naming import Ref
from fakecp.control.plane import ControlPlane
from fakecp.domain import differences
from fakecp.gocompat import times
from fakecp.storage.log import Row

MAX_WRITES = 50
MAX_LINES = 60


class Version(NamedTuple):
    row: Row
    before: bytes | None


History = dict[Ref, list[Version]]


def of_name(plane: ControlPlane, collections: Iterable[str], ref: Ref) -> History:
    """Of every object that has had this name, the latest last."""
    return _by_object(plane, (each for name in collections for each in plane.store.log.rows_of(name, *ref.key)))


def of_all(plane: ControlPlane) -> History:
    return _by_object(plane, (each for each in plane.store.log.all_rows_after(0) if each[0].collection != EVENTS.name))


def _by_object(plane: ControlPlane, rows: Iterable[tuple[Row, bytes | None]]) -> History:
    history: History = {}
    latest: dict[int, Ref] = {}
    for row, before in rows:
        if plane.journal.authorship.stands(row.id):
            ref = latest[row.id] = latest[row.previous] if row.previous in latest else Ref.to(orjson.loads(row.value))
            history.setdefault(ref, []).append(Version(row, before))
    return history


def told(plane: ControlPlane, versions: list[Version], blank: Callable[[str], str]) -> Object:
    """`earlierWrites` says that there were more than these."""
    whole = [each for each in versions[-MAX_WRITES:] if each.before or not each.row.previous]
    is_complete = bool(whole) and not whole[0].row.previous
    return {"writes": [_entry(plane, each, blank) for each in whole], "earlierWrites": not is_complete}


def lines(old: Object, new: Object, blank: Callable[[str], str], limit: int | None = None) -> list[str]:
    found = differences.between(old, new)
    more = [f"... and {len(found) - limit} more fields"] if limit and len(found) > limit else []
    return [each.line(blank) for each in found[:limit]] + more


def _entry(plane: ControlPlane, version: Version, blank: Callable[[str], str]) -> Object:
    row, new = version.row, orjson.loads(version.row.value)
    old = orjson.loads(version.before) if version.before else {}
    entry = {"revision": row.id, "action": "deleted" if row.deleted else "changed" if old else "created"}
    if old and meta.is_deleting(new) and not meta.is_deleting(old):
        entry["action"] = "marked for deletion"
    if known := plane.journal.authorship.of(row.id):
        entry |= {"time": times.micro_timestamp(known[0]), **known[1]._asdict()}
        entry["agent"] = known[1].agent.partition("/")[0]
    else:
        created = "" if old else new["metadata"].get("creationTimestamp") or ""
        entry |= {"time": created, "user": "", "agent": "", "verb": "", "subresource": ""}
    # A replica begins as its owner's template, which that owner's story has.
    is_replica = not old and new["kind"] == "Pod" and meta.controller_of(new)
    return entry | {"lines": [] if row.deleted or is_replica else lines(old, new, blank, MAX_LINES)}


def last_state(versions: list[Version]) -> Object:
    return dict(orjson.loads(versions[-1].row.value)) if versions else {}
