from fakecp.api.errors import NotFound
from fakecp.api.meta import Object
from fakecp.registry.handler import Handler
from fakecp.registry.request import Listing, Reply, Request, Single
from fakecp.registry.selection import Selection
from fakecp.storage.record import Record

_COMPONENTS = ("controller-manager", "scheduler", "etcd-0")


def _healthy(name: str) -> Object:
    condition = {"type": "Healthy", "status": "True", "message": "ok"}
    return {"kind": "ComponentStatus", "apiVersion": "v1", "metadata": {"name": name}, "conditions": [condition]}


class ComponentStatuses(Handler):
    """All three live in the process that answers, so they are healthy."""

    async def get(self, request: Request) -> Reply:
        if request.name not in _COMPONENTS:
            raise NotFound.of(request.resource, request.name)
        return Single(_healthy(request.name))

    async def list(self, request: Request) -> Reply:
        records = [Record.encode(_healthy(name), self.backend.store.revision) for name in _COMPONENTS]
        return Listing(Selection(request).among(records), {})


HANDLER = ComponentStatuses
