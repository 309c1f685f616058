import contextlib
import dataclasses
from collections.abc import AsyncGenerator

from fakecp.api import errors, meta, users
from fakecp.api.errors import AlreadyExists
from fakecp.api.meta import Object
from fakecp.api.resources import NAMESPACES, PROJECTS, Resource
from fakecp.api.users import Access
from fakecp.registry import bodies, dispatch
from fakecp.registry.handler import Backend, Handler
from fakecp.registry.request import Events, Listing, Reply, Request, Single, WatchEvent
from fakecp.storage.record import Record

Batch = list[WatchEvent]
IN_MESSAGES = dataclasses.replace(PROJECTS, plural="project")


class Projects(Handler):
    """A view of the namespaces that a user may get."""

    async def get(self, request: Request) -> Reply:
        reply = await as_server(self.backend, request, NAMESPACES)
        assert isinstance(reply, Single)
        return Single(_project(reply.object))

    async def create(self, request: Request) -> Reply:
        return await create_project(self.backend, request, bodies.resource_body(request))

    async def delete(self, request: Request) -> Reply:
        await as_server(self.backend, request, NAMESPACES)
        return Single(errors.status(status="Success"))

    async def list(self, request: Request) -> Reply:
        listing = await as_server(self.backend, request, NAMESPACES)
        assert isinstance(listing, Listing)
        return Listing([_record(each) for each in listing.records if self._shows(request, each)], listing.metadata)

    async def watch(self, request: Request) -> Reply:
        events = await as_server(self.backend, request, NAMESPACES)
        assert isinstance(events, Events)
        return Events(self._project_events(request, events))

    async def _project_events(self, request: Request, events: Events) -> AsyncGenerator[Batch, None]:
        async with contextlib.aclosing(events.batches) as batches:
            async for batch in batches:
                shown = [
                    (kind, each) for kind, each in batch if kind in ("ERROR", "BOOKMARK") or self._shows(request, each)
                ]
                yield [(kind, each if kind == "ERROR" else _record(each)) for kind, each in shown]

    def _shows(self, request: Request, namespace: Record) -> bool:
        name = meta.name(namespace.object)
        return self.backend.authorizer.allows(Access(request.user, "get", "", NAMESPACES.plural, name, name))


async def as_server(backend: Backend, request: Request, resource: Resource, body: Object | None = None) -> Reply:
    """Do to another resource what the request asks, with the API server's own rights."""
    served = backend.catalog.lookup(resource)
    assert served is not None
    inner = dataclasses.replace(request, user=users.API_SERVER, served=served)
    if body is not None:
        inner.body, inner.namespace = body, meta.namespace(body)
    reply: Reply = await getattr(dispatch.choose(served, "")(backend), request.verb)(inner)
    return reply


async def create_project(backend: Backend, request: Request, project: Object) -> Single:
    try:
        reply = await as_server(backend, request, NAMESPACES, {"metadata": project["metadata"]})
    except AlreadyExists:
        raise AlreadyExists.of(IN_MESSAGES, meta.name(project)) from None
    assert isinstance(reply, Single)
    return Single(_project(reply.object), reply.code)


def _project(namespace: Object) -> Object:
    return namespace | {"kind": PROJECTS.kind, "apiVersion": PROJECTS.api_version}


def _record(namespace: Record) -> Record:
    return Record.encode(_project(namespace.object), namespace.revision)


HANDLER = Projects
