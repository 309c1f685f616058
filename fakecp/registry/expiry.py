"""Events go some time after their last write. Upstream leaves that to a lease in etcd, so no plugin is asked."""

from collections import OrderedDict

from fakecp.api.meta import ObjectKey
from fakecp.api.resources import EVENTS
from fakecp.registry.handler import Backend
from fakecp.sdk.clock import Timer
from fakecp.storage.store import Change, Write

LEASE_REUSE_SECONDS, LEASE_REUSE_SHARE = 60, 0.05
"""A lease is longer by the smaller of these, and the writes of that span share it."""


class EventExpiry:
    def __init__(self, backend: Backend, ttl_seconds: float) -> None:
        self._store, self._clock, self._ttl = backend.store, backend.clock, ttl_seconds
        self._deadlines: OrderedDict[ObjectKey, float] = OrderedDict()
        self._lease = 0.0
        self._timer: Timer | None = None
        self._store.subscribe(EVENTS.name, self._written)
        backend.resets.call(self._start_over)
        self._start_over()

    def _start_over(self) -> None:
        """What a data file or a snapshot brings has its whole time again."""
        self._deadlines.clear()
        self._lease = 0.0
        if self._timer:
            self._timer.cancel()
        self._timer = None
        for key in sorted(self._store.collection(EVENTS.name).keys()):
            self._renew(key)

    def _written(self, change: Change) -> None:
        self._deadlines.pop(change.key, None)
        if not change.deleted:
            self._renew(change.key)

    def _renew(self, key: ObjectKey) -> None:
        due = self._clock.now() + self._ttl
        if self._lease < due:
            self._lease = due + min(LEASE_REUSE_SECONDS, self._ttl * LEASE_REUSE_SHARE)
        self._deadlines[key] = self._lease
        self._timer = self._timer or self._clock.call_at(self._lease, self._expire)

    def _expire(self) -> None:
        now, events, writes = self._clock.now(), self._store.collection(EVENTS.name), []
        self._timer = None
        for key, deadline in self._deadlines.items():
            if deadline > now:
                self._timer = self._clock.call_at(deadline, self._expire)
                break
            if record := events.get(key):
                writes.append(Write(EVENTS.name, record.object, deleted=True))
        self._store.commit(writes)
