from fakecp.api import errors, field, meta
from fakecp.api.errors import Forbidden, Invalid, MethodNotAllowed
from fakecp.api.meta import Object
from fakecp.registry.handlers.apiextensions.customresourcedefinitions import Definitions
from fakecp.registry.request import Request, Single
from fakecp.registry.stored import Stored
from fakecp.schema import patches, releases, structural
from fakecp.sdk.protocols import PatchType
from fakecp.storage.record import Record

_COLLECTIONS = ("labels", "annotations", "finalizers", "ownerReferences")


class CustomObjects(Stored):
    """While a CRD is being deleted it takes no new objects, and it goes with its last one."""

    async def insert(self, request: Request, obj: Object) -> Single:
        if (crd := request.served.definition) and meta.is_deleting(crd):
            why = "create not allowed while custom resource definition is terminating"
            if releases.has("a terminating CRD allows no create"):
                raise MethodNotAllowed(why, errors.details_of(request.resource.group, request.resource.plural, ""))
            raise Forbidden.of(request.resource, meta.name(obj), why)
        return await super().insert(request, obj)

    def prepare_create(self, request: Request, obj: Object) -> None:
        super().prepare_create(request, obj)
        _check_type(request, obj)

    def prepare_update(self, request: Request, new: Object, old: Object) -> None:
        super().prepare_update(request, new, old)
        _check_type(request, new)

    def is_unchanged(self, request: Request, new: Object, old: Object) -> bool:
        # Upstream stores the empty labels of an apply and drops them in reading, so each such apply is a write.
        if request.patch_type is PatchType.APPLY and not request.subresource:
            stated = request.stated["metadata"]
            if any(stated[name] in ({}, [], None) for name in _COLLECTIONS if name in stated):
                return False
        return new == old and patches.same(new, old)  # Python takes true for 1.

    async def commit(
        self, request: Request, obj: Object, current: Record | None, *, deleted: bool = False, code: int = 200
    ) -> Single:
        if current is None and isinstance(shape := request.served.shape, structural.CustomShape):
            # A create drops the status, and upstream gives it its defaults on the way out of storage.
            structural.apply_defaults(shape.schema, obj)
        reply = await super().commit(request, obj, current, deleted=deleted, code=code)
        if deleted and (crd := request.served.definition) and meta.is_deleting(crd):
            await Definitions(self.backend).finish_deletion(meta.key(crd))
        return reply


def _check_type(request: Request, obj: Object) -> None:
    own = {"kind": request.resource.kind, "apiVersion": request.resource.api_version}
    if problems := [field.invalid(key, obj[key], f"must be {own[key]}") for key in own if obj[key] != own[key]]:
        raise Invalid.of(obj["apiVersion"].rpartition("/")[0], obj["kind"], request.name, problems)
