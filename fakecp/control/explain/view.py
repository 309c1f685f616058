"""The cluster at one moment, with the indexes that explaining needs. Each is built on first use, and none is kept."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import EVENTS, Resource
from fakecp.control.explain.naming import Ref
from fakecp.control.plane import ControlPlane
from fakecp.registry.served import Served
from fakecp.sdk.journal import Decision

Name = tuple[str, str, str]
"""Kind, namespace and name."""


class View:
    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane
        self.kinds = {each.collection: each for each in plane.catalog.stored()}
        self.objects: dict[Ref, Object] = {}
        """All but events."""
        self.served: dict[Ref, Served] = {}
        self.by_uid: dict[str, Object] = {}
        self._children: defaultdict[str, list[Object]] = defaultdict(list)
        for collection, served in self.kinds.items():
            for record in plane.store.collection(collection).list() if collection != EVENTS.name else ():
                obj, ref = record.object, Ref.to(record.object)
                self.objects[ref], self.served[ref], self.by_uid[ref.uid] = obj, served, obj
                for owner in meta.owners(obj):
                    self._children[owner["uid"]].append(obj)

    def find(self, resource: Resource, namespace: str, name: str) -> Object | None:
        record = self.plane.store.collection(resource.name).get(ObjectKey(namespace, name))
        return record.object if record else None

    def all(self, resource: Resource, namespace: str = "") -> list[Object]:
        return [record.object for record in self.plane.store.collection(resource.name).list(namespace)]

    def children(self, ref: Ref) -> Sequence[Object]:
        return self._children.get(ref.uid, ())

    def is_top(self, obj: Object) -> bool:
        return not any(owner["uid"] in self.by_uid for owner in meta.owners(obj))

    def is_custom(self, ref: Ref) -> bool:
        return self.served[ref].definition is not None

    def is_new(self, ref: Ref) -> bool:
        """Whether it was made after the cluster became ready."""
        return self.plane.baseline.objects.originals.get((self.served[ref].collection, ref.key), True) is None

    def events(self, ref: Ref) -> list[Object]:
        """The latest last. A kubelet gives its node's name for a UID, and an operator may give none."""
        named = self._events.get(ref[:3], ()) if ref.uid else ()
        return [each for each in named if each["involvedObject"].get("uid", "") in (ref.uid, ref.name, "")]

    def warning(self, ref: Ref, *reasons: str) -> Object | None:
        """The latest event that is not Normal, and has one of the reasons if any are given."""
        warnings = (each for each in reversed(self.events(ref)) if is_warning(each))
        return next((each for each in warnings if not reasons or each.get("reason") in reasons), None)

    def decisions(self, ref: Ref) -> list[Decision]:
        return [each for each in self.named_decisions.get(ref[:3], ()) if each.uid == ref.uid]

    def latest(self, ref: Ref, *actions: str) -> Decision | None:
        return next((each for each in reversed(self.decisions(ref)) if each.action in actions), None)

    @cached_property
    def named_decisions(self) -> dict[Name, list[Decision]]:
        found: dict[Name, list[Decision]] = {}
        for decision in self.plane.journal.decisions:
            found.setdefault(decision[3:6], []).append(decision)
        return found

    @cached_property
    def _events(self) -> dict[Name, list[Object]]:
        found: dict[Name, list[Object]] = {}
        for event in _by_time(self.all(EVENTS)):
            found.setdefault(subject_of(event)[:3], []).append(event)
        return found


def subject_of(event: Object) -> Ref:
    return Ref(*(event["involvedObject"].get(part, "") for part in Ref._fields))


def is_warning(event: Object) -> bool:
    return event.get("type") not in ("Normal", None)


def time_of(event: Object) -> str:
    """Of its last occurrence, whichever API recorded it."""
    stamps = (meta.dig(event, "series", "lastObservedTime"), event.get("lastTimestamp"), event.get("eventTime"))
    return str(next(filter(None, stamps), event["metadata"].get("creationTimestamp", "")))


def count_of(event: Object) -> int:
    return int(meta.dig(event, "series", "count") or event.get("count") or 1)


def _by_time(events: Iterable[Object]) -> list[Object]:
    return sorted(events, key=lambda event: (time_of(event)[:19], int(event["metadata"]["resourceVersion"])))
