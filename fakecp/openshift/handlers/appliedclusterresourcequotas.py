from fakecp.api import meta
from fakecp.api.errors import NotFound
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import NAMESPACES
from fakecp.openshift import cluster_quotas
from fakecp.registry.handler import Handler
from fakecp.registry.reader import StoreReader
from fakecp.registry.request import Listing, Reply, Request, Single
from fakecp.registry.selection import Selection
from fakecp.storage.record import Record


class AppliedQuotas(Handler):
    """A view of the cluster quotas that select a namespace, for those who may not list them all."""

    def _applied(self, request: Request) -> list[Record]:
        reader, revision = StoreReader(self.backend.store), self.backend.store.revision
        namespace, kind = reader.find(NAMESPACES, ObjectKey("", request.namespace)), {"kind": request.resource.kind}
        return [
            Record.encode(meta.with_metadata(each, namespace=request.namespace) | kind, revision)
            for each in reader.list(cluster_quotas.CLUSTER_QUOTAS)
            if namespace and cluster_quotas.selects(each, namespace)
        ]

    async def get(self, request: Request) -> Reply:
        for record in self._applied(request):
            if meta.name(record.object) == request.name:
                return Single(record.object)
        raise NotFound.of(request.resource, request.name)

    async def list(self, request: Request) -> Reply:
        return Listing(Selection(request).among(self._applied(request)), {})


HANDLER = AppliedQuotas
