from fakecp.api import meta
from fakecp.api.errors import Forbidden
from fakecp.api.meta import Object
from fakecp.registry.handlers.apiextensions.customresourcedefinitions import Definitions
from fakecp.registry.request import Request, Single
from fakecp.registry.stored import Stored
from fakecp.storage.store import Record


class CustomObjects(Stored):
    """While a CRD is being deleted it takes no new objects, and it goes with its last one."""

    async def insert(self, request: Request, obj: Object) -> Single:
        if (crd := request.served.definition) and meta.is_deleting(crd):
            why = "create not allowed while custom resource definition is terminating"
            raise Forbidden.of(request.resource, meta.name(obj), why)
        return await super().insert(request, obj)

    async def commit(
        self, request: Request, obj: Object, current: Record | None, *, deleted: bool = False, code: int = 200
    ) -> Single:
        reply = await super().commit(request, obj, current, deleted=deleted, code=code)
        if deleted and (crd := request.served.definition) and meta.is_deleting(crd):
            await Definitions(self.backend).finish_deletion(meta.key(crd))
        return reply
