"""A cache of one resource that a thread keeps current. Everything but that thread runs on the event loop."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.client.transport import Transport
from fakecp.sdk.cache import Cache
from fakecp.sdk.protocols import ChangeHandler

logger = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS, MAX_PAUSE_SECONDS = 0.2, 10.0


class Entry(NamedTuple):
    object: Object


def _revision(obj: Object) -> int:
    return int(obj["metadata"]["resourceVersion"])


class Informer:
    def __init__(self, transport: Transport, resource: Resource, stopping: threading.Event) -> None:
        """Lists before it returns, so that the first read is already right."""
        self.handlers: list[ChangeHandler] = []
        self._transport, self._resource, self._stopping = transport, resource, stopping
        self._loop = asyncio.get_running_loop()
        self._cache: Cache[Entry] = Cache()
        self._refusal: StatusError | None = None
        self._heard_up_to = 0
        self._known_gone: set[str] = set()
        revision = ""
        try:
            items, revision = transport.list(resource.path())
            self._replace(items, revision)
        except StatusError as error:
            self._refusal = error
        threading.Thread(target=self._follow, args=(revision,), daemon=True).start()

    @property
    def cache(self) -> Cache[Entry]:
        """Raises while the resource has never been listed, unless that is because it is not served."""
        if self._refusal and self._refusal.code != 404:
            raise self._refusal.with_traceback(None)
        return self._cache

    def subscribe(self, handler: ChangeHandler) -> None:
        for entry in self._cache.list():
            handler(None, entry.object)
        self.handlers.append(handler)

    def written(self, obj: Object) -> None:
        """Take in our own write ahead of the watch, so that no controller acts twice on a stale cache."""
        if _revision(obj) > self._heard_up_to:
            self._offer(obj)

    def found_gone(self, key: ObjectKey, uid: str) -> None:
        entry = self._cache.get(key)
        if entry and meta.uid(entry.object) == uid:
            self._known_gone.add(uid)
            self._put(key, None)

    def _offer(self, obj: Object) -> None:
        entry = self._cache.get(meta.key(obj))
        if meta.uid(obj) not in self._known_gone and (entry is None or _revision(entry.object) < _revision(obj)):
            self._put(meta.key(obj), obj)

    def _put(self, key: ObjectKey, obj: Object | None) -> None:
        entry = self._cache.get(key)
        if entry and obj and meta.uid(entry.object) != meta.uid(obj):
            self._put(key, None)
            entry = None
        self._cache.put(key, Entry(obj) if obj else None)
        for handler in list(self.handlers):
            handler(entry.object if entry else None, obj)

    def _hear(self, event: Object) -> None:
        obj = event["object"]
        self._heard_up_to = _revision(obj)
        if event["type"] == "DELETED":
            self.found_gone(meta.key(obj), meta.uid(obj))
            self._known_gone.discard(meta.uid(obj))
        elif event["type"] != "BOOKMARK":
            self._offer(obj)

    def _replace(self, items: list[Object], revision: str) -> None:
        self._refusal, self._heard_up_to = None, int(revision)
        self._known_gone &= set(map(meta.uid, items))
        listed = set(map(meta.key, items))
        for entry in self._cache.list():
            if meta.key(entry.object) not in listed and _revision(entry.object) <= self._heard_up_to:
                self._put(meta.key(entry.object), None)
        for item in items:
            self._offer(item)

    def _follow(self, revision: str) -> None:
        pause = FIRST_PAUSE_SECONDS
        while not self._stopping.is_set():
            try:
                if not revision:
                    items, revision = self._transport.list(self._resource.path())
                    self._on_loop(self._replace, items, revision)
                for event in self._transport.watch(self._resource.path(), revision):
                    revision, pause = event["object"]["metadata"]["resourceVersion"], FIRST_PAUSE_SECONDS
                    self._on_loop(self._hear, event)
            except StatusError as error:
                if error.code in (404, 410):
                    revision = ""
                elif not self._stopping.is_set():
                    logger.warning("cannot watch %s: %s", self._resource.name, error)
                self._stopping.wait(pause)
                pause = min(2 * pause, MAX_PAUSE_SECONDS)

    def _on_loop(self, action: Callable[..., None], *arguments: Any) -> None:
        # The loop may have closed while this thread was waiting for the server.
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(action, *arguments)
