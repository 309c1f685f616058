"""The Client of hosted controllers. Writes take the whole request pipeline; reads are authorized as list and watch."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Sequence
from typing import Any

from fakecp.api import meta
from fakecp.api.errors import NotFound
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.api.users import Access, User
from fakecp.registry.reader import StoreReader
from fakecp.registry.registry import Registry
from fakecp.registry.request import Listing, Reply, Request, Single
from fakecp.sdk.cache import Index
from fakecp.sdk.protocols import PatchType, Propagation, delete_options

REQUESTS_PER_TURN = 32
"""A long reconcile lets HTTP in this often. Counting requests, not time, keeps seeded runs repeatable."""


class LocalClient(StoreReader):
    def __init__(self, registry: Registry, user: User, manager: str, reads_as: User | None = None) -> None:
        super().__init__(registry.backend.store)
        self._registry, self._user, self._manager = registry, user, manager
        self._reads_as = reads_as or user
        self._readable: dict[tuple[str, str], int] = {}
        self._requests = 0

    def acting_as(self, user: User, manager: str, reads_as: User | None = None) -> LocalClient:
        return LocalClient(self._registry, user, manager, reads_as)

    def served(self) -> Sequence[Resource]:
        return [served.resource for served in self._registry.backend.catalog.stored()]

    def find(self, resource: Resource, key: ObjectKey) -> Object | None:
        self._check_readable(resource, key.namespace)
        return super().find(resource, key)

    def indexed(self, resource: Resource, index: Index, value: str) -> Sequence[Object]:
        self._check_readable(resource, "")
        return super().indexed(resource, index, value)

    def list(self, resource: Resource, namespace: str = "") -> Sequence[Object]:
        self._check_readable(resource, namespace)
        return super().list(resource, namespace)

    async def get(self, resource: Resource, key: ObjectKey, subresource: str = "") -> Object:
        return await self._single("get", resource, key, subresource=subresource)

    async def fetch_list(self, resource: Resource, namespace: str = "", label_selector: str = "") -> Sequence[Object]:
        reply = await self._send("list", resource, ObjectKey(namespace, ""), query={"labelSelector": label_selector})
        assert isinstance(reply, Listing)
        return [record.object for record in reply.records]

    async def create(self, resource: Resource, obj: Object, subresource: str = "") -> Object:
        key = ObjectKey(meta.namespace(obj), meta.name(obj) if subresource else "")
        return await self._single("create", resource, key, subresource=subresource, body=obj)

    async def update(self, resource: Resource, obj: Object, subresource: str = "") -> Object:
        return await self._single("update", resource, meta.key(obj), subresource=subresource, body=obj)

    async def patch(
        self,
        resource: Resource,
        key: ObjectKey,
        patch: Any,
        *,
        subresource: str = "",
        patch_type: PatchType = PatchType.MERGE,
    ) -> Object:
        return await self._single("patch", resource, key, subresource=subresource, body=patch, patch_type=patch_type)

    async def delete(
        self,
        resource: Resource,
        key: ObjectKey,
        *,
        uid: str | None = None,
        grace_seconds: int | None = None,
        propagation: Propagation | None = None,
    ) -> None:
        with contextlib.suppress(NotFound):
            await self._send("delete", resource, key, body=delete_options(uid, grace_seconds, propagation))

    def _check_readable(self, resource: Resource, namespace: str) -> None:
        generation = self._registry.backend.authorizer.generation
        if self._readable.get((resource.name, namespace)) != generation:
            for verb in ("list", "watch"):
                self._registry.authorize(Access(self._reads_as, verb, resource.group, resource.plural, namespace))
            self._readable[resource.name, namespace] = generation

    async def _single(self, verb: str, resource: Resource, key: ObjectKey, **details: Any) -> Object:
        reply = await self._send(verb, resource, key, **details)
        assert isinstance(reply, Single)
        return reply.object

    async def _send(self, verb: str, resource: Resource, key: ObjectKey, **details: Any) -> Reply:
        self._requests += 1
        if self._requests % REQUESTS_PER_TURN == 0:
            await asyncio.sleep(0)
        served = self._registry.backend.catalog.lookup(resource)
        if served is None:
            raise NotFound.route()
        request = Request(self._user, verb, served, *key, user_agent=self._manager, **details)
        if self._registry.audited:
            return await self._registry.audited(request)
        self._registry.authorize(request.access(verb))
        return await self._registry.execute(request)
