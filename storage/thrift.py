"""Pods and their events are most of a large cluster's memory. This keeps less of each."""

from collections import deque

from fakecp.api.meta import Object, ObjectKey
from fakecp.sdk.cache import Cache
from fakecp.storage.log import RevisionLog
from fakecp.storage.record import Record, Shelved, share

RECENT = 512
"""So many of the newest records stay whole, for the watches that are about to send them. A test seldom has more."""


class Thrift:
    def __init__(self, log: RevisionLog, pods: Cache[Record], events: Cache[Record]) -> None:
        self._log, self._pods, self._events = log, pods, events
        self._recent: deque[tuple[Cache[Record], ObjectKey, int]] = deque()
        self._alike: dict[str, Object] = {}
        """The last pod in each phase."""

    def note_pod(self, key: ObjectKey, record: Record, previous: Record | None) -> None:
        pod = record.object
        phase = pod.get("status", {}).get("phase", "")
        like = self._alike.get(phase, {})
        before = previous.object if previous else {}
        # What the write has not touched is shared already.
        share(pod, {part: value for part, value in like.items() if pod.get(part) is not before.get(part)})
        if phase in ("Pending", "Running"):
            self._alike[phase] = pod
        if phase != "Pending":
            self._remember(self._pods, key, record.revision)

    def note_event(self, key: ObjectKey, record: Record) -> None:
        self._remember(self._events, key, record.revision)

    def _remember(self, cache: Cache[Record], key: ObjectKey, revision: int) -> None:
        self._recent.append((cache, key, revision))
        if len(self._recent) <= RECENT:
            return
        cache, key, revision = self._recent.popleft()
        if (record := cache.get(key)) is None or record.revision != revision:
            return
        if cache is self._pods:
            # Controllers read the object. A client that asks for the JSON brings that back.
            del record.raw
        else:
            cache.swap(key, Shelved(self._log, revision))
