"""A state to come back to. It keeps only what has changed since, so its cost follows the changes."""

from collections.abc import Mapping

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CRDS, NAMESPACES
from fakecp.storage.record import Record
from fakecp.storage.store import Change, Store, Write

_CONTAINERS = (CRDS.name, NAMESPACES.name)


class Snapshot:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._originals: dict[tuple[str, ObjectKey], Record | None] = {}
        self.discard = store.subscribe(None, self._remember)

    def _remember(self, change: Change) -> None:
        identity = (change.collection, change.key)
        if self._originals.setdefault(identity, change.previous) is None and change.deleted:
            del self._originals[identity]

    @property
    def originals(self) -> Mapping[tuple[str, ObjectKey], Record | None]:
        """By collection and key, the earlier state of all that has been written since. None if there was none."""
        return self._originals

    def restore(self) -> None:
        """Write the difference as new revisions, so that versions never go back and open watches stay right."""
        removals, returns = [], []
        for (collection, key), original in self._originals.items():
            current = self._store.collection(collection).get(key)
            replaced = current and (original is None or not _can_become(current.object, original.object))
            if current and replaced:
                removals.append(Write(collection, current.object, deleted=True))
            if original and (current is None or replaced or _differ(current.object, original.object)):
                returns.append(Write(collection, original.object))
        # What lives in a namespace or under a CRD goes before it and comes back after it.
        removals.sort(key=lambda write: write.collection in _CONTAINERS)
        returns.sort(key=lambda write: write.collection not in _CONTAINERS)
        self._store.epoch += 1
        self._store.commit(removals + returns)
        self._originals.clear()


def _can_become(current: Object, original: Object) -> bool:
    """No client expects an update to change a UID or to take a deletion back."""
    return meta.uid(current) == meta.uid(original) and (meta.is_deleting(original) or not meta.is_deleting(current))


def _differ(first: Object, second: Object) -> bool:
    return meta.with_metadata(first, resourceVersion=None) != meta.with_metadata(second, resourceVersion=None)
