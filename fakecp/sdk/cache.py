"""The newest objects of one resource, with indexes that are built on first use."""

from collections.abc import Callable, Iterable
from typing import Generic, Protocol, TypeVar

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey

Index = Callable[[Object], Iterable[str]]
"""Gives the values under which an object is found. Define one at module level: its identity names it."""


def by_node(pod: Object) -> Iterable[str]:
    return (pod["spec"].get("nodeName", ""),)


def by_owner(obj: Object) -> Iterable[str]:
    return [owner["uid"] for owner in meta.owners(obj)]


class Entry(Protocol):
    @property
    def object(self) -> Object: ...


E = TypeVar("E", bound=Entry)


class Cache(Generic[E]):
    """Lists come sorted as etcd sorts its keys: by `namespace/name`."""

    def __init__(self) -> None:
        self._entries: dict[ObjectKey, E] = {}
        self._indexes: dict[Index, dict[str, set[ObjectKey]]] = {}
        self._by_namespace: dict[str, set[ObjectKey]] | None = None
        """From the keys alone, so that no object has to be parsed for it."""
        self._orders: dict[str, list[ObjectKey]] = {}
        """Of the namespaces that were listed since a key last came or went."""

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, key: ObjectKey) -> E | None:
        return self._entries.get(key)

    def indexed(self, index: Index, value: str) -> list[E]:
        return [self._entries[key] for key in self._keys(index, value)]

    def _keys(self, index: Index, value: str) -> list[ObjectKey]:
        if index not in self._indexes:
            built = self._indexes.setdefault(index, {})
            for key, entry in self._entries.items():
                for found in index(entry.object):
                    built.setdefault(found, set()).add(key)
        return sorted(self._indexes[index].get(value, ()))

    def list(self, namespace: str = "") -> list[E]:
        if namespace not in self._orders:
            self._orders[namespace] = sorted(self._within(namespace) if namespace else self._entries, key="/".join)
        return [self._entries[key] for key in self._orders[namespace]]

    def keys(self) -> Iterable[ObjectKey]:
        """In no order."""
        return self._entries.keys()

    def _within(self, namespace: str) -> Iterable[ObjectKey]:
        if self._by_namespace is None:
            self._by_namespace = {}
            for key in self._entries:
                self._by_namespace.setdefault(key.namespace, set()).add(key)
        return self._by_namespace.get(namespace, ())

    def swap(self, key: ObjectKey, same: E) -> None:
        """For another entry of the very object that is there."""
        self._entries[key] = same

    def put(self, key: ObjectKey, entry: E | None) -> None:
        """None removes the key."""
        previous = self._entries.get(key)
        if previous is None or entry is None:
            self._orders.clear()
            if self._by_namespace is not None:
                _move(self._by_namespace, key, (key.namespace,) * bool(previous), (key.namespace,) * bool(entry))
        if entry is None:
            self._entries.pop(key, None)
        else:
            self._entries[key] = entry
        for index, keys_by_value in self._indexes.items():
            before = index(previous.object) if previous else ()
            after = index(entry.object) if entry else ()
            if before != after:
                _move(keys_by_value, key, before, after)


def _move(index: dict[str, set[ObjectKey]], key: ObjectKey, before: Iterable[str], after: Iterable[str]) -> None:
    for value in set(before):
        index[value].discard(key)
        if not index[value]:
            del index[value]
    for value in after:
        index.setdefault(value, set()).add(key)
