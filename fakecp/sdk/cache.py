"""The newest objects of one resource, with indexes that are built on first use."""

from collections.abc import Callable, Iterable
from typing import Generic, Protocol, TypeVar

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey

Index = Callable[[Object], Iterable[str]]
"""Gives the values under which an object is found. Define one at module level: its identity names it."""


def by_namespace(obj: Object) -> Iterable[str]:
    return (obj["metadata"].get("namespace", ""),)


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
            keys = self._keys(by_namespace, namespace) if namespace else sorted(self._entries, key="/".join)
            self._orders[namespace] = keys
        return [self._entries[key] for key in self._orders[namespace]]

    def swap(self, key: ObjectKey, same: E) -> None:
        """For another entry of the very object that is there."""
        self._entries[key] = same

    def put(self, key: ObjectKey, entry: E | None) -> None:
        """None removes the key."""
        previous = self._entries.get(key)
        if previous is None or entry is None:
            self._orders.clear()
        if entry is None:
            self._entries.pop(key, None)
        else:
            self._entries[key] = entry
        for index, keys_by_value in self._indexes.items():
            before = index(previous.object) if previous else ()
            after = index(entry.object) if entry else ()
            if before != after:
                for value in set(before):
                    keys_by_value[value].discard(key)
                    if not keys_by_value[value]:
                        del keys_by_value[value]
                for value in after:
                    keys_by_value.setdefault(value, set()).add(key)
