"""From a selector to its objects and from an object to its selectors, without a scan in either direction."""

from collections.abc import Callable, Iterable

from fakecp.api import meta
from fakecp.api.labels import Selector
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.sdk import cache
from fakecp.sdk.protocols import Reader


def by_label(obj: Object) -> Iterable[str]:
    namespace = meta.namespace(obj)
    return [namespace, *(f"{namespace}/{key}={value}" for key, value in meta.labels(obj).items())]


def orphans_by_label(obj: Object) -> Iterable[str]:
    return () if meta.controller_of(obj) else by_label(obj)


def _anchor(namespace: str, selector: Selector) -> str:
    """One value of `by_label` that every selected object has."""
    exact = (each for each in selector.requirements if each.operator == "In" and len(each.values) == 1)
    return next((f"{namespace}/{each.key}={each.values[0]}" for each in exact), namespace)


def selected(
    reader: Reader, resource: Resource, namespace: str, selector: Selector, index: cache.Index = by_label
) -> list[Object]:
    candidates = reader.indexed(resource, index, _anchor(namespace, selector))
    return [obj for obj in candidates if selector.matches(meta.labels(obj))]


class Selectors:
    """The selectors of one kind. `track` is the watch on that kind, and `selecting` a watch on what it selects."""

    def __init__(self, selector_of: Callable[[Object], Selector | None]) -> None:
        self._selector_of = selector_of
        self._by_anchor: dict[str, dict[ObjectKey, Selector]] = {}
        self._anchors: dict[ObjectKey, str] = {}

    def track(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        key = meta.key(new or old or {})
        self.put(key, self._selector_of(new) if new else None)
        return [key]

    def put(self, key: ObjectKey, selector: Selector | None) -> None:
        if anchor := self._anchors.pop(key, None):
            del self._by_anchor[anchor][key]
            if not self._by_anchor[anchor]:
                del self._by_anchor[anchor]
        if selector is not None:
            anchor = self._anchors[key] = _anchor(key.namespace, selector)
            self._by_anchor.setdefault(anchor, {})[key] = selector

    def selecting(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        if not self._anchors:
            return ()
        same_labels = old and new and meta.labels(old) == meta.labels(new)
        return [
            key
            for state in filter(None, (new,) if same_labels else (old, new))
            for anchor in by_label(state)
            for key, selector in self._by_anchor.get(anchor, {}).items()
            if selector.matches(meta.labels(state))
        ]
