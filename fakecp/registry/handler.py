"""What serves one resource or subresource, and what it has to work with."""

from dataclasses import dataclass, field
from typing import Protocol

from fakecp.api.admission import AdmissionRequest
from fakecp.api.clock import Clock
from fakecp.api.entropy import Entropy
from fakecp.api.errors import MethodNotAllowed
from fakecp.api.journal import Journal
from fakecp.api.protocols import NodeAgent
from fakecp.api.webhooks import Webhooks
from fakecp.auth.authentication import Authenticator
from fakecp.auth.rbac import Rbac
from fakecp.registry.catalog import Catalog
from fakecp.registry.request import Reply, Request
from fakecp.storage.store import Store


class Admission(Protocol):
    async def mutate(self, request: AdmissionRequest) -> None: ...

    async def validate(self, request: AdmissionRequest) -> None: ...


@dataclass
class Backend:
    store: Store
    catalog: Catalog
    admission: Admission
    authorizer: Rbac
    clock: Clock
    entropy: Entropy
    authenticator: Authenticator
    journal: Journal
    node_agent: NodeAgent | None = None
    webhooks: Webhooks = field(default_factory=Webhooks)


class Handler:
    """A method for each verb. One that discovery lists but fakecp does not implement is refused by name."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    async def refuse(self, request: Request) -> Reply:
        target = "/".join(filter(None, (request.resource.name, request.subresource)))
        raise MethodNotAllowed(f"fakecp does not implement {request.verb} on {target}", {})

    async def get(self, request: Request) -> Reply:
        return await self.refuse(request)

    async def list(self, request: Request) -> Reply:
        return await self.refuse(request)

    async def watch(self, request: Request) -> Reply:
        return await self.refuse(request)

    async def create(self, request: Request) -> Reply:
        return await self.refuse(request)

    async def update(self, request: Request) -> Reply:
        return await self.refuse(request)

    async def patch(self, request: Request) -> Reply:
        return await self.refuse(request)

    async def delete(self, request: Request) -> Reply:
        return await self.refuse(request)

    async def deletecollection(self, request: Request) -> Reply:
        return await self.refuse(request)
