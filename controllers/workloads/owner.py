"""What controllers that own objects have in common: finding, adopting and releasing them."""

import contextlib
from collections.abc import Callable, Iterable

from fakecp.api import labels, meta
from fakecp.api.errors import Conflict, NotFound
from fakecp.api.labels import Selector
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.controllers.core import selection
from fakecp.controllers.core.reconciling import patch_metadata
from fakecp.sdk import cache
from fakecp.sdk.controller import Context, Controller, Requeue, Watch, its_controller
from fakecp.sdk.protocols import PatchType


class OwnerController(Controller[ObjectKey]):
    resource: Resource
    owns: tuple[Resource, ...]
    adoption_finalizers: tuple[str, ...] = ()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._selectors = selection.Selectors(self.selector)
        self._controller_keys = its_controller(self.resource.kind)

    def selector(self, owner: Object) -> Selector:
        return labels.from_object(owner["spec"].get("selector"))

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(self.resource, self._selectors.track)
        for resource in self.owns:
            yield Watch(resource, self._concerned)

    def _concerned(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        yield from self._controller_keys(old, new)
        if new and not meta.controller_of(new):
            yield from self._selectors.selecting(None, new)

    async def reconcile(self, key: ObjectKey) -> Requeue | None:
        owner = self.client.find(self.resource, key)
        return await self.sync(owner) if owner else None

    async def sync(self, owner: Object) -> Requeue | None:
        raise NotImplementedError

    def controlled(self, resource: Resource, owner: Object) -> list[Object]:
        uid, namespace = meta.uid(owner), meta.namespace(owner)
        return [
            obj
            for obj in self.client.indexed(resource, cache.by_owner, uid)
            if (controller := meta.controller_of(obj)) and controller["uid"] == uid and meta.namespace(obj) == namespace
        ]

    async def claim(
        self, resource: Resource, owner: Object, fits: Callable[[Object], bool] = lambda obj: True
    ) -> list[Object]:
        """What the owner controls, once it has released what its selector misses and adopted what nobody has."""
        selector, claimed = self.selector(owner), []
        for obj in self.controlled(resource, owner):
            if selector.matches(meta.labels(obj)) and fits(obj):
                claimed.append(obj)
            elif not meta.is_deleting(owner) and self.may_change_hands(obj):
                others = [other for other in meta.owners(obj) if other["uid"] != meta.uid(owner)]
                with contextlib.suppress(NotFound):
                    await patch_metadata(self.client, resource, obj, ownerReferences=others)
        for obj in selection.selected(
            self.client, resource, meta.namespace(owner), selector, selection.orphans_by_label
        ):
            if fits(obj) and not meta.is_deleting(obj) and not meta.is_deleting(owner) and self.may_change_hands(obj):
                self.require_unchanged(owner)
                with contextlib.suppress(NotFound):
                    claimed.append(await self._adopt(resource, obj, owner))
        return claimed

    def may_change_hands(self, obj: Object) -> bool:
        return True

    async def _adopt(self, resource: Resource, obj: Object, owner: Object) -> Object:
        metadata = {
            "resourceVersion": obj["metadata"]["resourceVersion"],
            "ownerReferences": [meta.owner_reference(owner)],
        }
        meta.put(metadata, "finalizers", list(self.adoption_finalizers))
        return await self.client.patch(resource, meta.key(obj), {"metadata": metadata}, patch_type=PatchType.STRATEGIC)

    def require_unchanged(self, owner: Object) -> None:
        """A long reconcile starts over as soon as its object is edited or deleted."""
        latest = self.client.find(self.resource, meta.key(owner))
        if latest is None or _identity(latest) != _identity(owner):
            raise Conflict.of(self.resource, meta.name(owner), "it changed while it was being reconciled")


def _identity(obj: Object) -> tuple[str, int, bool]:
    return meta.uid(obj), obj["metadata"].get("generation", 0), meta.is_deleting(obj)
