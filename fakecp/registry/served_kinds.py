"""What admission needs to know about the kinds that are served."""

from collections.abc import Sequence

from fakecp.api import users
from fakecp.api.errors import InternalError, NotFound
from fakecp.api.meta import Object
from fakecp.api.resources import Resource
from fakecp.registry import bodies
from fakecp.registry.catalog import Catalog
from fakecp.registry.request import Request
from fakecp.registry.served import Served
from fakecp.schema import patches
from fakecp.schema.decode import DecodeError
from fakecp.storage.store import Store


class ServedKinds:
    def __init__(self, catalog: Catalog, store: Store) -> None:
        self._catalog, self._store = catalog, store

    def resource_of(self, api_version: str, kind: str) -> Resource | None:
        served = self._catalog.find_kind(api_version, kind)
        return served.resource if served else None

    def equivalents(self, resource: Resource, subresource: str) -> Sequence[Resource]:
        collection = self._served(resource).collection
        return [
            served.resource
            for served in self._catalog.named(resource.plural)
            if served.collection == collection and subresource in ("", *served.subresources)
        ]

    async def objects(self, resource: Resource, namespace: str) -> Sequence[Object]:
        served = self._served(resource)
        records = await served.conversion.to_served(self._store.collection(served.collection).list(namespace))
        return [record.object for record in records]

    async def convert(self, obj: Object, source: Resource, target: Resource) -> Object:
        if source == target or obj.get("kind") != source.kind:
            return obj
        origin = self._served(source)
        if origin.definition is None:
            obj = await origin.conversion.to_stored(obj)
        return await self._served(target).conversion.adopt(obj)

    def patched(self, resource: Resource, subresource: str, obj: Object, operations: list[Object]) -> Object:
        request = Request(users.API_SERVER, "update", self._served(resource), subresource=subresource)
        kind = bodies.kind_of(request.served) if obj["kind"] == resource.kind else bodies.subresource_kind(request)
        try:
            return kind.decode(patches.json_patch(obj, operations))[0]
        except patches.Inapplicable as error:
            raise InternalError.of(error.why) from None
        except DecodeError as error:
            raise InternalError.of(error) from None

    def _served(self, resource: Resource) -> Served:
        """Its CRD may have gone while a webhook was thinking."""
        if served := self._catalog.lookup(resource):
            return served
        raise NotFound.route()
