from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import ObjectKey
from fakecp.api.protocols import Propagation
from fakecp.api.resources import NAMESPACES, PODS
from fakecp.controllers.runtime.controller import Controller, Requeue, Watch

RECHECK_SECONDS = 5


class NamespaceDeleter(Controller[str]):
    """Empty a terminating namespace, then let it go."""

    def watches(self) -> Iterable[Watch[str]]:
        yield Watch(NAMESPACES, lambda old, new: [meta.name(new)] if new and meta.is_deleting(new) else [])
        yield Watch(PODS, lambda old, new: [meta.namespace(old)] if old and not new else [])

    async def reconcile(self, key: str) -> Requeue | None:
        namespace = self.client.find(NAMESPACES, ObjectKey("", key))
        if namespace is None or not meta.is_deleting(namespace):
            return None
        namespaced = [resource for resource in self.client.served() if resource.namespaced]
        for resource in namespaced:
            for obj in self.client.list(resource, key):
                if not meta.is_deleting(obj):
                    await self.client.delete(resource, meta.key(obj), propagation=Propagation.BACKGROUND)
        if any(self.client.list(resource, key) for resource in namespaced):
            return Requeue(at=self.clock.now() + RECHECK_SECONDS)
        remaining = [name for name in namespace["spec"].get("finalizers", ()) if name != "kubernetes"]
        await self.client.update(NAMESPACES, namespace | {"spec": {"finalizers": remaining}}, "finalize")
        return None
