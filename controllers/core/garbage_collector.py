"""Delete objects whose owners are gone, and carry out foreground and orphaning deletions."""

import contextlib
import enum
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from fakecp.api import meta
from fakecp.api.errors import NotFound
from fakecp.api.meta import Object, ObjectKey, OwnerReference
from fakecp.api.resources import CRDS, EVENTS, PODS, Resource
from fakecp.controllers.core.reconciling import patch_metadata, remove_finalizer
from fakecp.sdk.controller import Context, Controller, Watch
from fakecp.sdk.protocols import Cancel, Propagation

Kinds = dict[tuple[str, str], Resource]
"""By the apiVersion and the kind that a reference may give."""

FOREGROUND, ORPHAN = "foregroundDeletion", "orphan"


class Item(NamedTuple):
    resource: str
    key: ObjectKey


DISCOVER = Item("", ObjectKey("", ""))


class Owner(enum.Enum):
    PRESENT = enum.auto()
    GONE = enum.auto()
    WAITING = enum.auto()
    """Being deleted in the foreground."""
    UNKNOWN = enum.auto()
    """It cannot be looked up."""


def by_uid(obj: Object) -> Iterable[str]:
    return (meta.uid(obj),)


class GarbageCollector(Controller[Item]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._resources: dict[str, Resource] = {}
        self._kinds: Kinds = {}
        self._watched: dict[Resource, Cancel] = {}
        self._dependents: dict[str, dict[Item, bool]] = {}
        """By the owner's UID, each with whether it blocks the owner's deletion."""
        self._waiting: dict[str, Item] = {}
        self._called: set[Item] = set()
        """Dependents that a waiting owner has asked to go. As upstream, one that comes later is not asked at once."""
        self._gone: dict[str, Kinds] = {}
        """Owners seen to go while they had dependents, with the kinds of that time: theirs may have gone since."""
        self._unresolved: dict[Item, None] = {}

    def watches(self) -> Iterable[Watch[Item]]:
        yield Watch(CRDS, lambda old, new: [DISCOVER])

    def start(self) -> None:
        self.context.worker.enqueue(DISCOVER)

    def rewind(self, since: float) -> bool:
        """Its graph follows from its watches alone, and reading every object again would double the cost of a reset."""
        return True

    async def reconcile(self, key: Item) -> None:
        if key == DISCOVER:
            self._discover()
        elif (obj := self._find(key)) is None:
            return
        elif not meta.is_deleting(obj):
            await self._collect(key, obj)
        elif ORPHAN in meta.finalizers(obj):
            await self._orphan_dependents(obj)
            await remove_finalizer(self.client, self._resources[key.resource], obj, ORPHAN)
        elif _waits(obj):
            if blocking := [item for item, blocks in self._dependents.get(meta.uid(obj), {}).items() if blocks]:
                for item in blocking:
                    if item not in self._called:
                        self._called.add(item)
                        self.context.worker.enqueue(item)
            else:
                await remove_finalizer(self.client, self._resources[key.resource], obj, FOREGROUND)

    def _discover(self) -> None:
        served = [resource for resource in self.client.served() if resource != EVENTS]
        self._resources = {resource.name: resource for resource in served}
        self._kinds = {
            (f"{resource.group}/{version}".removeprefix("/"), kind): resource
            for resource in served
            for version in self._versions(resource)
            for kind in (resource.kind, resource.kind.lower())
        }
        for resource in self._watched.keys() - served:
            self._watched.pop(resource)()
        for resource in served:
            if resource not in self._watched:
                watch = Watch(resource, partial(self._observe, resource.name))
                self._watched[resource] = self.context.worker.watch(watch)
        while self._unresolved:
            self.context.worker.enqueue(self._unresolved.popitem()[0])

    def _versions(self, resource: Resource) -> Iterable[str]:
        if definition := self.client.find(CRDS, ObjectKey("", resource.name)):
            return [version["name"] for version in definition["spec"]["versions"] if version["served"]]
        return ("v1", "v2") if resource.group == "autoscaling" else (resource.version,)

    def _observe(self, resource: str, old: Object | None, new: Object | None) -> Iterable[Item]:
        if old and new and meta.owners(old) == meta.owners(new) and not _holds(new) and not _holds(old):
            return ()
        obj = new or old or {}
        item, uid = Item(resource, meta.key(obj)), meta.uid(obj)
        affected = list(self._link(item, meta.owners(old) if old else [], meta.owners(new) if new else []))
        self._waiting.pop(uid, None)
        self._gone.pop(uid, None)
        if new is None:
            self._called.discard(item)
            if uid in self._dependents:
                self._gone[uid] = self._kinds
                affected += self._dependents[uid]
        elif _waits(new):
            self._waiting[uid] = item
            if not (old and _waits(old)):
                self._called.update(self._dependents.get(uid, ()))
                affected += self._dependents.get(uid, ())
        return [*affected, item] if new and (meta.owners(new) or _holds(new)) else affected

    def _link(self, item: Item, before: list[OwnerReference], after: list[OwnerReference]) -> Iterator[Item]:
        """Move the item's edges, and yield the owners that may have been waiting for it."""
        for owner in after:
            self._dependents.setdefault(owner["uid"], {})[item] = bool(owner.get("blockOwnerDeletion"))
        for uid in {owner["uid"] for owner in before} - {owner["uid"] for owner in after}:
            del self._dependents[uid][item]
            if not self._dependents[uid]:
                del self._dependents[uid]
                self._gone.pop(uid, None)
        yield from (self._waiting[owner["uid"]] for owner in before if owner["uid"] in self._waiting)

    def _find(self, item: Item) -> Object | None:
        resource = self._resources.get(item.resource)
        return self.client.find(resource, item.key) if resource else None

    async def _collect(self, item: Item, obj: Object) -> None:
        resource, owners = self._resources[item.resource], meta.owners(obj)
        states = [await self._state_of(owner, item, obj) for owner in owners]
        present = [owner for owner, state in zip(owners, states, strict=True) if state is Owner.PRESENT]
        if present == owners or Owner.UNKNOWN in states or not (Owner.GONE in states or item in self._called):
            return
        if present:
            self._called.discard(item)
            await patch_metadata(self.client, resource, obj, ownerReferences=present)
            return
        dependents = self._dependents.get(meta.uid(obj), {})
        if Owner.WAITING in states and dependents:
            propagation = Propagation.FOREGROUND
            if any(waiting in dependents for waiting in self._waiting.values()):
                # Owners and dependents may form a circle, in which each would wait for the next.
                unblocked = [owner | {"blockOwnerDeletion": False} for owner in owners]
                await patch_metadata(self.client, resource, obj, ownerReferences=unblocked)
        else:
            propagation = _asked_for(obj)
        await self.client.delete(resource, item.key, uid=meta.uid(obj), propagation=propagation)
        if resource == PODS:
            names = ", ".join(f"{owner['kind']} {owner['name']}" for owner in owners)
            self.journal.record("garbage-collector", "deleted", obj, f"Its owner was deleted: {names}.", cause="owner")

    async def _state_of(self, owner: OwnerReference, item: Item, dependent: Object) -> Owner:
        if owner["uid"] in meta.annotations(dependent).get(meta.ABSENT_OWNERS, "").split(","):
            return Owner.PRESENT
        gone = self._gone.get(owner["uid"])
        resource = (gone or self._kinds).get((owner["apiVersion"], owner["kind"]))
        if resource is None:
            self._unresolved[item] = None
            return Owner.UNKNOWN
        if resource.namespaced and not item.key.namespace:
            await self._warn_if_elsewhere(resource, owner, dependent)
            return Owner.UNKNOWN
        if gone:
            return Owner.GONE
        key = ObjectKey(item.key.namespace if resource.namespaced else "", owner["name"])
        found = self.client.find(resource, key)
        if self.context.environment.foreign and not (found and meta.uid(found) == owner["uid"]):
            # The cache of another server's objects may lag behind.
            with contextlib.suppress(NotFound):
                found = await self.client.get(resource, key)
        if found is None or meta.uid(found) != owner["uid"]:
            await self._warn_if_elsewhere(resource, owner, dependent)
            return Owner.GONE
        return Owner.WAITING if _waits(found) else Owner.PRESENT

    async def _warn_if_elsewhere(self, resource: Resource, owner: OwnerReference, dependent: Object) -> None:
        namespace = meta.namespace(dependent)
        found = self.client.indexed(resource, by_uid, owner["uid"]) if resource.namespaced else ()
        if found and meta.namespace(found[0]) != namespace:
            identity = f"{owner['apiVersion']}/{owner['kind']}, namespace: {namespace}, name: {owner['name']}"
            message = f'ownerRef [{identity}, uid: {owner["uid"]}] does not exist in namespace "{namespace}"'
            await self.events.warning(dependent, "OwnerRefInvalidNamespace", message)

    async def _orphan_dependents(self, owner: Object) -> None:
        uid = meta.uid(owner)
        for item in list(self._dependents.get(uid, ())):
            if dependent := self._find(item):
                others = [other for other in meta.owners(dependent) if other["uid"] != uid]
                await patch_metadata(self.client, self._resources[item.resource], dependent, ownerReferences=others)


def _waits(obj: Object) -> bool:
    return meta.is_deleting(obj) and FOREGROUND in meta.finalizers(obj)


def _holds(obj: Object) -> bool:
    """Whether the object's deletion waits for this controller."""
    return meta.is_deleting(obj) and (FOREGROUND in meta.finalizers(obj) or ORPHAN in meta.finalizers(obj))


def _asked_for(obj: Object) -> Propagation:
    if ORPHAN in meta.finalizers(obj):
        return Propagation.ORPHAN
    return Propagation.FOREGROUND if FOREGROUND in meta.finalizers(obj) else Propagation.BACKGROUND
