"""What serves one resource or subresource, and what it has to work with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from fakecp.api import names
from fakecp.api.errors import BadRequest, MethodNotAllowed, NotFound
from fakecp.api.field import quote
from fakecp.auth.authentication import Authenticator
from fakecp.auth.rbac import Rbac
from fakecp.calls.webhooks import Webhooks
from fakecp.registry.catalog import Catalog
from fakecp.registry.reaching.api_services import ApiServices
from fakecp.registry.reaching.commands import Commands
from fakecp.registry.reaching.destinations import Destinations
from fakecp.registry.reader import StoreReader
from fakecp.registry.request import Reply, Request
from fakecp.sdk.admission import AdmissionRequest
from fakecp.sdk.clock import Clock
from fakecp.sdk.entropy import Entropy
from fakecp.sdk.journal import Journal
from fakecp.sdk.protocols import NodeAgent
from fakecp.sdk.resets import Resets
from fakecp.storage.record import Record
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
    resets: Resets
    node_agent: Callable[[], NodeAgent | None]
    webhooks: Webhooks = field(default_factory=Webhooks)

    def __post_init__(self) -> None:
        reader = StoreReader(self.store)
        self.destinations, self.commands = Destinations(reader, self.resets), Commands(self.resets)
        self.api_services = ApiServices(reader, self.catalog, self.destinations)


class Handler:
    """A method for each verb. One that discovery lists but fakecp does not implement is refused by name.

    A reset replaces it by a new one.
    """

    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    async def find(self, request: Request) -> Record | None:
        """The object that the request names, in the version that it asks for."""
        record = self.backend.store.collection(request.served.collection).get(request.key)
        return record and (await request.served.conversion.to_served([record]))[0]

    async def require(self, request: Request) -> Record:
        record = await self.find(request)
        if record is None:
            if problems := names.path_segment(request.name):
                raise BadRequest(f"Name parameter invalid: {quote(request.name)}: {';'.join(problems)}")
            raise NotFound.of(request.resource, request.name)
        return record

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
