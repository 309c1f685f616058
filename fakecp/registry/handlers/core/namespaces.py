from fakecp.api import meta
from fakecp.api.errors import Conflict
from fakecp.api.meta import Object
from fakecp.registry import deleting, stored, writing
from fakecp.registry.options import DeleteOptions
from fakecp.registry.request import Request, Single
from fakecp.storage.record import Record


class Namespaces(stored.Stored):
    """A namespace turns Terminating, and goes once the finalizers in its spec are gone too."""

    def is_finalized(self, new: Object, old: Object) -> bool:
        return not new["spec"].get("finalizers") and super().is_finalized(new, old)

    def check_preconditions(self, request: Request, obj: Object, how: DeleteOptions) -> None:
        current = obj["metadata"]["resourceVersion"]
        for what, wanted, found in (
            ("UID", how.uid, meta.uid(obj)),
            ("ResourceVersion", how.resource_version, current),
        ):
            if wanted is not None and wanted != found:
                raise Conflict.of(request.resource, request.name, writing.precondition_problem(what, wanted, found))

    async def remove_admitted(self, request: Request, current: Record, how: DeleteOptions) -> Single:
        namespace = current.object
        if not meta.is_deleting(namespace):
            finalizers = deleting.finalizers_after(
                namespace, how.propagation, request.served.strategy.default_propagation
            )
            now = self.backend.clock.timestamp()
            marked = meta.with_metadata(namespace, deletionTimestamp=now, finalizers=finalizers or None)
            return await self.commit(request, marked | {"status": marked["status"] | {"phase": "Terminating"}}, current)
        if namespace["spec"].get("finalizers"):
            return Single(namespace)
        return await super().remove_admitted(request, current, how)


HANDLER = Namespaces
