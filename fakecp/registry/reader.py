"""Reads straight from the store's cache, for the parts of the API server itself."""

from collections.abc import Sequence

from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.sdk.cache import Index
from fakecp.sdk.protocols import Cancel, ChangeHandler
from fakecp.storage.store import Change, Store


class StoreReader:
    """Objects come in their stored version."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, resource: Resource, key: ObjectKey) -> Object | None:
        record = self._store.collection(resource.name).get(key)
        return record.object if record else None

    def indexed(self, resource: Resource, index: Index, value: str) -> Sequence[Object]:
        return [record.object for record in self._store.collection(resource.name).indexed(index, value)]

    def list(self, resource: Resource, namespace: str = "") -> Sequence[Object]:
        return [record.object for record in self._store.collection(resource.name).list(namespace)]

    def watch(self, resource: Resource, handler: ChangeHandler) -> Cancel:
        def deliver(change: Change) -> None:
            handler(
                change.previous.object if change.previous else None, None if change.deleted else change.record.object
            )

        for record in self._store.collection(resource.name).list():
            handler(None, record.object)
        return self._store.subscribe(resource.name, deliver)
