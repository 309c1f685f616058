import orjson

from fakecp.api import meta
from fakecp.api.errors import NotFound
from fakecp.api.meta import Object
from fakecp.api.resources import Resource
from fakecp.registry.handler import Handler
from fakecp.registry.request import Listing, Reply, Request, Single
from fakecp.registry.selection import Selection
from fakecp.storage.record import Record

WINDOW = "10s"


class Measured(Handler):
    """One object for each of `subjects` that uses anything. Nothing is stored."""

    subjects: Resource

    def measure(self, subject: Object) -> Object | None:
        raise NotImplementedError

    async def get(self, request: Request) -> Reply:
        record = self.backend.store.collection(self.subjects.name).get(request.key)
        if record is None:
            raise NotFound.of(self.subjects, request.name)
        if metrics := self._metrics(request, record.object):
            return Single(metrics)
        raise NotFound(f'{request.resource.kind.lower()}.{request.resource.group} "{request.key}" not found', {})

    async def list(self, request: Request) -> Reply:
        stored = self.backend.store.collection(self.subjects.name).list(request.namespace)
        found = (self._metrics(request, record.object) for record in Selection(request).among(stored))
        return Listing([Record(metrics, orjson.dumps(metrics), 0) for metrics in found if metrics], {})

    def _metrics(self, request: Request, subject: Object) -> Object | None:
        if (usage := self.measure(subject)) is None:
            return None
        now = self.backend.clock.timestamp()
        metadata: Object = {"name": meta.name(subject), "creationTimestamp": now}
        meta.carry_over(subject["metadata"], metadata, "namespace", "labels")
        head = {"kind": request.resource.kind, "apiVersion": request.resource.api_version, "metadata": metadata}
        return head | {"timestamp": now, "window": WINDOW} | usage
