from __future__ import annotations

import asyncio
import contextlib
import copy
import functools
import threading
from collections.abc import Sequence
from concurrent import futures
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

from fakecp.api import meta
from fakecp.api.errors import NotFound, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.api.users import User
from fakecp.client.informer import Informer
from fakecp.client.transport import Transport
from fakecp.sdk.cache import Index
from fakecp.sdk.protocols import Cancel, ChangeHandler, PatchType, Propagation, delete_options

_SUBRESOURCE_KINDS = {
    "binding": ("v1", "Binding"),
    "eviction": ("policy/v1", "Eviction"),
    "scale": ("autoscaling/v1", "Scale"),
    "token": ("authentication.k8s.io/v1", "TokenRequest"),
}


THREADS = 16
MAX_UNSENT_EVENTS, LAST_EVENTS_SECONDS = 10_000, 2


class RemoteClient:
    """Every controller acts as the kubeconfig's user, and all share one cluster-wide cache for each resource."""

    def __init__(self, transport: Transport, *, watching: bool = True) -> None:
        """Unless it is `watching`, each cache stays as it was listed, which is all that a single pass needs."""
        self._transport = transport
        self._informers: dict[Resource, Informer] = {}
        self._stopping = threading.Event()
        self._headers = {"User-Agent": "fakecp"}
        self._threads, self._event_thread = ThreadPoolExecutor(THREADS), ThreadPoolExecutor(1)
        self._room_for_events = threading.Semaphore(MAX_UNSENT_EVENTS if watching else 0)
        if not watching:
            self._stopping.set()

    def close(self) -> None:
        self._stopping.set()
        self._threads.shutdown(wait=False)
        futures.wait([self._event_thread.submit(lambda: None)], LAST_EVENTS_SECONDS)
        self._event_thread.shutdown(wait=False, cancel_futures=True)

    def acting_as(self, user: User, manager: str, reads_as: User | None = None) -> RemoteClient:
        other = copy.copy(self)
        other._headers = {"User-Agent": manager}
        return other

    def served(self) -> Sequence[Resource]:
        groups = self._transport.request("GET", "/apis")["groups"]
        paths = ["/api/v1", *(f"/apis/{group['preferredVersion']['groupVersion']}" for group in groups)]
        # Events of the newer group are those of the core group again.
        return [resource for path in paths if "/events.k8s.io/" not in path for resource in self._discover(path)]

    def find(self, resource: Resource, key: ObjectKey) -> Object | None:
        entry = self._informer(resource).cache.get(key)
        return entry.object if entry else None

    def indexed(self, resource: Resource, index: Index, value: str) -> Sequence[Object]:
        return [entry.object for entry in self._informer(resource).cache.indexed(index, value)]

    def list(self, resource: Resource, namespace: str = "") -> Sequence[Object]:
        return [entry.object for entry in self._informer(resource).cache.list(namespace)]

    def watch(self, resource: Resource, handler: ChangeHandler) -> Cancel:
        informer = self._informer(resource)
        informer.subscribe(handler)

        def cancel() -> None:
            with contextlib.suppress(ValueError):
                informer.handlers.remove(handler)

        return cancel

    async def get(self, resource: Resource, key: ObjectKey, subresource: str = "") -> Object:
        return await asyncio.to_thread(self._transport.request, "GET", resource.path(*key, subresource))

    async def fetch_list(self, resource: Resource, namespace: str = "", label_selector: str = "") -> Sequence[Object]:
        query = {"labelSelector": label_selector}
        return (await asyncio.to_thread(self._transport.list, resource.path(namespace), query))[0]

    async def create(self, resource: Resource, obj: Object, subresource: str = "") -> Object:
        key = ObjectKey(meta.namespace(obj), meta.name(obj) if subresource else "")
        return await self._write("POST", resource, key, subresource, _typed(resource, subresource, obj))

    async def update(self, resource: Resource, obj: Object, subresource: str = "") -> Object:
        return await self._write("PUT", resource, meta.key(obj), subresource, _typed(resource, subresource, obj))

    async def patch(
        self,
        resource: Resource,
        key: ObjectKey,
        patch: Any,
        *,
        subresource: str = "",
        patch_type: PatchType = PatchType.MERGE,
    ) -> Object:
        return await self._write("PATCH", resource, key, subresource, patch, patch_type.value)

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
            await self._write("DELETE", resource, key, "", delete_options(uid, grace_seconds, propagation))

    def _informer(self, resource: Resource) -> Informer:
        if resource not in self._informers:
            self._informers[resource] = Informer(self._transport, resource, self._stopping)
        return self._informers[resource]

    def _discover(self, path: str) -> Sequence[Resource]:
        try:
            listing = self._transport.request("GET", path)
        except StatusError:
            # One aggregated API that is down must not hide the others.
            return ()
        group, _, version = listing["groupVersion"].rpartition("/")
        stored = [entry for entry in listing["resources"] if {"list", "watch", "delete"} <= set(entry["verbs"])]
        return [Resource(group, version, entry["name"], entry["kind"], entry["namespaced"]) for entry in stored]

    async def _write(
        self,
        method: str,
        resource: Resource,
        key: ObjectKey,
        subresource: str,
        body: Any,
        media: str = "application/json",
    ) -> Object:
        path, headers = resource.path(*key, subresource), self._headers | {"Content-Type": media}
        send = functools.partial(self._transport.request, method, path, None, body, headers)
        is_event = resource.plural == "events"
        # As in client-go, no reconcile waits for its events. One thread keeps them in order.
        if is_event and method == "POST" and self._room_for_events.acquire(blocking=False):
            self._event_thread.submit(send).add_done_callback(lambda _: self._room_for_events.release())
            return cast(Object, body)
        threads = self._event_thread if is_event and method == "PATCH" else self._threads
        answer = await asyncio.get_running_loop().run_in_executor(threads, send)
        # Whoever evicts keeps count of that itself, and is spared a request for each pod.
        if subresource != "eviction" and (informer := self._informers.get(resource)):
            if method != "DELETE" and answer.get("kind") == resource.kind:
                informer.written(answer)
            else:
                await self._refresh(informer, resource, key)
        return answer

    async def _refresh(self, informer: Informer, resource: Resource, key: ObjectKey) -> None:
        """For a write whose answer does not say what became of the object."""
        cached = self.find(resource, key)
        try:
            informer.written(await self.get(resource, key))
        except NotFound:
            if cached:
                informer.found_gone(key, meta.uid(cached))


def _typed(resource: Resource, subresource: str, obj: Object) -> Object:
    api_version, kind = _SUBRESOURCE_KINDS.get(subresource, (resource.api_version, resource.kind))
    return {"apiVersion": api_version, "kind": kind} | obj
