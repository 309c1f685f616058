from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.registry import stored
from fakecp.registry.options import DeleteOptions
from fakecp.registry.request import Request, Single
from fakecp.storage.store import Record


class Namespaces(stored.Stored):
    """A namespace turns Terminating, and goes once the finalizers in its spec are gone too."""

    def is_finalized(self, new: Object, old: Object) -> bool:
        return not new["spec"].get("finalizers") and super().is_finalized(new, old)

    async def remove_admitted(self, request: Request, current: Record, how: DeleteOptions) -> Single:
        namespace = current.object
        if not meta.is_deleting(namespace):
            finalizers = stored.finalizers_after(
                namespace, how.propagation, request.served.strategy.default_propagation
            )
            now = self.backend.clock.timestamp()
            marked = meta.with_metadata(namespace, deletionTimestamp=now, finalizers=finalizers or None)
            return await self.commit(request, marked | {"status": marked["status"] | {"phase": "Terminating"}}, current)
        if namespace["spec"].get("finalizers"):
            return Single(namespace)
        return await super().remove_admitted(request, current, how)


HANDLER = Namespaces
