from collections.abc import Iterable
from functools import partial

from fakecp.api import cache, meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.protocols import Cancel, Propagation
from fakecp.api.resources import CRDS, Resource
from fakecp.controllers.runtime.controller import Context, Controller, Watch

Key = tuple[Resource, ObjectKey]
DISCOVER: Key = (CRDS, ObjectKey("", ""))


class GarbageCollector(Controller[Key]):
    """Delete objects whose owners are all gone."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._watched: dict[Resource, Cancel] = {}

    def watches(self) -> Iterable[Watch[Key]]:
        yield Watch(CRDS, lambda old, new: [DISCOVER])

    def start(self) -> None:
        self.context.worker.enqueue(DISCOVER)

    async def reconcile(self, key: Key) -> None:
        if key == DISCOVER:
            self._discover()
            return
        dependent = self.client.find(*key)
        if dependent is None or meta.is_deleting(dependent) or not meta.owners(dependent):
            return
        if all(self._is_gone(owner, meta.namespace(dependent)) for owner in meta.owners(dependent)):
            await self.client.delete(*key, uid=meta.uid(dependent), propagation=Propagation.BACKGROUND)

    def _discover(self) -> None:
        served = [resource for resource in self.client.served() if resource.plural != "events"]
        for resource in self._watched.keys() - served:
            self._watched.pop(resource)()
        for resource in served:
            if resource not in self._watched:
                self._watched[resource] = self.context.worker.watch(Watch(resource, partial(self._affected, resource)))

    def _affected(self, resource: Resource, old: Object | None, new: Object | None) -> Iterable[Key]:
        if new and meta.owners(new) and (old is None or meta.owners(old) != meta.owners(new)):
            yield resource, meta.key(new)
        if old and not new:
            for other in self._watched:
                yield from (
                    (other, meta.key(child)) for child in self.client.indexed(other, cache.by_owner, meta.uid(old))
                )

    def _is_gone(self, owner: Object, namespace: str) -> bool:
        """An owner of a kind that is not served, or out of a cluster-scoped dependent's reach, is never found gone."""
        group = owner["apiVersion"].rpartition("/")[0]
        resource = next((r for r in self._watched if (r.group, r.kind) == (group, owner["kind"])), None)
        if resource is None or (resource.namespaced and not namespace):
            return False
        found = self.client.find(resource, ObjectKey(namespace if resource.namespaced else "", owner["name"]))
        return found is None or meta.uid(found) != owner["uid"]
