"""A state to come back to: the objects, the clock, the journal, and the names that will be generated next."""

import time

from fakecp.sdk.clock import Clock
from fakecp.sdk.entropy import Entropy
from fakecp.sdk.journal import Journal
from fakecp.storage.snapshot import Snapshot
from fakecp.storage.store import Store


class Checkpoint:
    def __init__(self, store: Store, clock: Clock, entropy: Entropy, journal: Journal) -> None:
        self._store, self._clock, self._entropy, self._journal = store, clock, entropy, journal
        self.objects, self._names = Snapshot(store), entropy.names.getstate()
        self.revision, self._bookmark = store.revision, journal.bookmark(store.revision)
        self.taken_at = clock.now()
        self._lead = self.taken_at - time.time()

    def restore(self, *, frozen: bool) -> None:
        """A running clock gets its lead over real time back, and a frozen one its very time."""
        now = self.taken_at if frozen else max(time.time() + self._lead, self.taken_at)
        self.objects.restore()
        self._journal.return_to(self._bookmark, self._store.revision)
        self._entropy.names.setstate(self._names)
        self._clock.set(now, frozen=frozen)
        self._store.log.set_setting("lead", str(now - time.time()))

    def discard(self) -> None:
        self.objects.discard()
