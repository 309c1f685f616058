"""The state of the cluster: writes go to the log, reads come from memory.

There is one writer and no method waits, so nothing is locked. A *collection* holds the objects of one resource,
whatever version they are served in.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from fakecp.api import meta
from fakecp.api.errors import Expired
from fakecp.api.meta import Object, ObjectKey
from fakecp.sdk.cache import Cache
from fakecp.sdk.protocols import Cancel
from fakecp.storage.log import RevisionLog, Row
from fakecp.storage.record import Record
from fakecp.storage.thrift import Thrift

HISTORY = 10_000
"""So many revisions can be watched and paged from, unless they pass HISTORY_BYTES."""
COMPACT_EVERY = 2_000
HISTORY_BYTES = 64 * 2**20
"""Of versions that are no longer current. At this size the older half goes."""


class Change(NamedTuple):
    """For a deletion, `record` is the last state under the revision of the deletion."""

    collection: str
    key: ObjectKey
    record: Record
    previous: Record | None
    deleted: bool


class Write(NamedTuple):
    """Store an object under its own name or, with `deleted`, remove it."""

    collection: str
    object: Object
    deleted: bool = False


Subscriber = Callable[[Change], None]


class Store:
    def __init__(self, log: RevisionLog) -> None:
        self.log = log
        self.revision = log.last_revision()
        self.compacted = int(log.setting("compacted") or 0)
        self.epoch = 0
        """Counts restores, so that a write begun before one can be failed."""
        self._collections: defaultdict[str, Cache[Record]] = defaultdict(Cache)
        self._subscribers: defaultdict[str | None, tuple[Subscriber, ...]] = defaultdict(tuple)
        self._superseded = deque(log.superseded_sizes())
        """For each revision that replaced or deleted an object, the bytes that compacting up to it frees."""
        self._thrift = Thrift(log, self._collections["pods"], self._collections["events"])
        self._history_bytes = sum(size for _, size in self._superseded)
        for row in log.live_rows():
            self._collections[row.collection].put(ObjectKey(row.namespace, row.name), Record.decode(row.value, row.id))

    def collection(self, name: str) -> Cache[Record]:
        """For reading only."""
        return self._collections[name]

    def subscribe(self, collection: str | None, subscriber: Subscriber) -> Cancel:
        """Hear of each change right after its commit; with None, of those in every collection."""
        self._subscribers[collection] += (subscriber,)

        def cancel() -> None:
            self._subscribers[collection] = tuple(s for s in self._subscribers[collection] if s is not subscriber)

        return cancel

    def commit(self, writes: Iterable[Write]) -> Sequence[Change]:
        """One transaction, one revision for each write."""
        changes: list[Change] = []
        rows: list[Row] = []
        pending: dict[tuple[str, ObjectKey], Record | None] = {}
        for revision, (collection, obj, deleted) in enumerate(writes, start=self.revision + 1):
            key, record = meta.key(obj), Record.encode(obj, revision)
            previous = pending.get((collection, key), self._collections[collection].get(key))
            pending[collection, key] = None if deleted else record
            changes.append(Change(collection, key, record, previous, deleted))
            rows.append(Row(revision, collection, *key, deleted, previous.revision if previous else None, record.raw))
        if self.revision - self.compacted >= HISTORY + COMPACT_EVERY:
            self.compact(self.revision - HISTORY)
        if self._history_bytes > HISTORY_BYTES:
            self.compact(self._middle_of_history())
        self.log.append(rows)
        for change in changes:
            self._publish(change)
        return changes

    def _publish(self, change: Change) -> None:
        collection, key, record, previous, deleted = change
        self.revision = record.revision
        if previous:
            # This also takes a shelved record out of the log.
            size = len(previous.raw) + deleted * len(record.raw)
            self._superseded.append((self.revision, size))
            self._history_bytes += size
        self._collections[collection].put(key, None if deleted else record)
        for subscriber in self._subscribers[collection] + self._subscribers[None]:
            subscriber(change)
        if collection == "pods" and not deleted:
            self._thrift.note_pod(key, record, previous)
        elif collection == "events" and not deleted:
            self._thrift.note_event(key, record)

    def compact(self, up_to: int) -> None:
        self.log.compact(self.compacted, up_to)
        self.compacted = up_to
        while self._superseded and self._superseded[0][0] <= up_to:
            self._history_bytes -= self._superseded.popleft()[1]

    def _middle_of_history(self) -> int:
        left = self._history_bytes
        return next(revision for revision, size in self._superseded if (left := left - size) <= HISTORY_BYTES // 2)

    def forget_history(self) -> None:
        """Expire every version that was ever handed out. That takes one more revision, which nobody has seen."""
        marker = {"kind": "", "apiVersion": "", "metadata": {}}
        self.commit([Write("compactions", marker, deleted=True)])
        self.compact(self.revision)

    def changes_after(self, revision: int, collection: str) -> Iterator[Change]:
        if revision < self.compacted:
            raise Expired(f"too old resource version: {revision} ({self.compacted})")
        for row, old in self.log.rows_after(revision, collection) if revision < self.revision else ():
            previous = Record.decode(old, row.previous) if old and row.previous else None
            key = ObjectKey(row.namespace, row.name)
            yield Change(collection, key, Record.decode(row.value, row.id), previous, bool(row.deleted))

    def list_at(self, revision: int, collection: str, namespace: str) -> list[Record]:
        """The objects as they were at an earlier revision."""
        current = self._collections[collection].list(namespace)
        earlier: dict[ObjectKey, Record | None] = {}
        for change in self.changes_after(revision, collection):
            if namespace in ("", change.key.namespace):
                earlier.setdefault(change.key, change.previous)
        if not earlier:
            return current
        records = {meta.key(record.object): record for record in current} | earlier
        return [record for key in sorted(records, key="/".join) if (record := records[key])]
