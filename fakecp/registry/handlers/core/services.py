from fakecp.api import meta
from fakecp.api.errors import Conflict, Invalid
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import ENDPOINTS, IP_ADDRESSES
from fakecp.kinds.core import service_families, service_spec
from fakecp.registry.handler import Backend
from fakecp.registry.handlers.core import service_allocation
from fakecp.registry.managed import entries
from fakecp.registry.request import Request, Single
from fakecp.registry.stored import Stored
from fakecp.storage.record import Record
from fakecp.storage.store import Write

_ADDRESS_LABELS = {
    "ipaddress.kubernetes.io/ip-family": "IPv4",
    "ipaddress.kubernetes.io/managed-by": "ipallocator.k8s.io",
}
_ADDRESS_FIELDS: Object = {
    "f:metadata": {"f:labels": {".": {}} | {f"f:{label}": {} for label in _ADDRESS_LABELS}},
    "f:spec": {"f:parentRef": {".": {}, "f:name": {}, "f:namespace": {}, "f:resource": {}}},
}


class Services(Stored):
    """Allocates addresses and node ports. A Service's IPAddress comes and goes with it; its Endpoints go with it."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._allocator = service_allocation.Allocator(self.backend.store, self.backend.entropy)

    def prepare_create(self, request: Request, obj: Object) -> None:
        self._allocate(request, obj, {})
        super().prepare_create(request, obj)

    def prepare_update(self, request: Request, new: Object, old: Object) -> None:
        if not request.subresource:
            service_families.keep_allocated(new["spec"], old["spec"])
            self._allocate(request, new, old["spec"])
        super().prepare_update(request, new, old)

    def _allocate(self, request: Request, service: Object, old: Object) -> None:
        service_families.align_cluster_ips(service["spec"], old)
        if problems := service_families.settle_families(service["spec"], old):
            raise Invalid.of("", "Service", meta.name(service), problems)
        self._allocator.assign(service, old, dry_run=request.dry_run)

    async def commit(
        self, request: Request, obj: Object, current: Record | None, *, deleted: bool = False, code: int = 200
    ) -> Single:
        old = current.object if current else None
        if not request.dry_run and not self._allocator.is_free(obj, old):
            raise Conflict.of(request.resource, request.name, "another Service took its address or port meanwhile")
        if not service_spec.has_cluster_ip(obj["spec"]):
            obj = obj | {
                "spec": {name: value for name, value in obj["spec"].items() if name != "internalTrafficPolicy"}
            }
        reply = await super().commit(request, obj, current, deleted=deleted, code=code)
        if not request.dry_run and (writes := self._companions(None if deleted else obj, old, request.key)):
            self.backend.store.commit(writes)
        return reply

    def _companions(self, new: Object | None, old: Object | None, key: ObjectKey) -> list[Write]:
        after, before = (service_allocation.cluster_ip(service["spec"]) if service else "" for service in (new, old))
        gone = [] if new else [(ENDPOINTS.name, key)]
        gone += [(IP_ADDRESSES.name, ObjectKey("", before))] if before != after else []
        writes = [
            Write(collection, record.object, deleted=True)
            for collection, name in gone
            if (record := self.backend.store.collection(collection).get(name))
        ]
        return [*writes, Write(IP_ADDRESSES.name, self._address(after, key))] if after not in ("", before) else writes

    def _address(self, ip: str, service: ObjectKey) -> Object:
        now = self.backend.clock.timestamp()
        made = {"uid": self.backend.entropy.uid(), "creationTimestamp": now}
        owner = entries.make("kube-apiserver", "Update", IP_ADDRESSES.api_version, "", now, _ADDRESS_FIELDS)
        return {
            "kind": IP_ADDRESSES.kind,
            "apiVersion": IP_ADDRESSES.api_version,
            "metadata": {"name": ip, **made, "labels": _ADDRESS_LABELS, "managedFields": [owner]},
            "spec": {"parentRef": {"resource": "services", "namespace": service.namespace, "name": service.name}},
        }


HANDLER = Services
