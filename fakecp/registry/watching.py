"""One open watch."""

import asyncio
from collections.abc import AsyncGenerator, Iterable

from fakecp.api.errors import StatusError
from fakecp.registry import options
from fakecp.registry.handler import Backend
from fakecp.registry.request import Request, WatchEvent
from fakecp.registry.selection import Selection
from fakecp.registry.served import Conversion
from fakecp.storage.record import Record
from fakecp.storage.store import Change

DEFAULT_TIMEOUT_SECONDS = 1800
BOOKMARK_SECONDS = 60
LAST_BOOKMARK_SECONDS = 2
"""Before the timeout, so that the client resumes from a recent version."""
MAX_BACKLOG_BYTES = 64 * 2**20
"""A client that falls this far behind is dropped; it resumes from its last version, or lists again."""


class Watcher:
    def __init__(self, backend: Backend, request: Request, selection: Selection, since: int) -> None:
        self._store, self._catalog, self._request, self._selection = backend.store, backend.catalog, request, selection
        asked = options.flag(request.query, "sendInitialEvents")
        self._marks_initial_end = bool(asked)
        self._initial = not since if asked is None else asked
        # The client knows the watch as open once it has the headers, which is before the first read of the batches.
        self._since = since or self._store.revision
        self._timeout = options.integer(request.query, "timeoutSeconds") or DEFAULT_TIMEOUT_SECONDS
        self._bookmarks = options.flag(request.query, "allowWatchBookmarks")
        self._backlog: list[Change] = []
        self._backlog_bytes = 0
        self._sleep: asyncio.Future[None] | None = None
        """Half the cost of an Event, which each write pays for each watcher."""
        self._closed = self._bookmark_due = False

    def close(self) -> None:
        self._closed = True
        self._wake()

    def _wake(self) -> None:
        if self._sleep is not None and not self._sleep.done():
            self._sleep.set_result(None)

    async def batches(self) -> AsyncGenerator[list[WatchEvent], None]:
        loop = asyncio.get_running_loop()
        unsubscribe = self._store.subscribe(self._request.served.collection, self._receive)
        self._catalog.listeners.add(self._close_if_replaced)
        timers = [loop.call_later(self._timeout, self.close)]
        if self._bookmarks and self._timeout > LAST_BOOKMARK_SECONDS:
            timers.append(loop.call_later(self._timeout - LAST_BOOKMARK_SECONDS, self._ask_for_bookmark))
        self._ticker = loop.call_later(BOOKMARK_SECONDS, self._tick)
        as_stored = self._selection.is_everything and type(self._request.served.conversion) is Conversion
        try:
            yield await self._opening_events()
            while not self._closed or self._backlog:
                if not (self._backlog or self._bookmark_due):
                    self._sleep = loop.create_future()
                    await self._sleep
                changes, self._backlog, revision = self._backlog, [], self._store.revision
                self._backlog_bytes = 0
                events = list(map(_event, changes)) if as_stored else await self._events(changes)
                if self._bookmark_due and not self._closed:
                    self._bookmark_due = False
                    events.append(self._bookmark(revision))
                yield events
        except StatusError as error:
            yield [("ERROR", Record(error.to_status(), b"", 0))]
        finally:
            unsubscribe()
            self._catalog.listeners.remove(self._close_if_replaced)
            for timer in (*timers, self._ticker):
                timer.cancel()

    def _close_if_replaced(self) -> None:
        """A CRD that changes or goes takes the watches of its objects with it."""
        if self._catalog.lookup(self._request.resource) is not self._request.served:
            self.close()

    def _receive(self, change: Change) -> None:
        if self._closed or change.record.revision <= self._since:
            return
        if self._backlog_bytes > MAX_BACKLOG_BYTES:
            self._backlog.clear()
            self.close()
        elif self._request.namespace in ("", change.key.namespace):
            self._backlog.append(change)
            self._backlog_bytes += len(change.record.raw)
            self._wake()

    def _ask_for_bookmark(self) -> None:
        self._bookmark_due = True
        self._wake()

    def _tick(self) -> None:
        if self._bookmarks:
            self._ask_for_bookmark()
            self._ticker = asyncio.get_running_loop().call_later(BOOKMARK_SECONDS, self._tick)

    async def _opening_events(self) -> list[WatchEvent]:
        served, namespace, revision = self._request.served, self._request.namespace, self._store.revision
        if not self._initial:
            missed = self._store.changes_after(self._since, served.collection)
            return await self._events([change for change in missed if namespace in ("", change.key.namespace)])
        records = await served.conversion.to_served(self._store.collection(served.collection).list(namespace))
        events = [("ADDED", record) for record in self._selection.among(records)]
        if self._marks_initial_end and self._bookmarks:
            events.append(self._bookmark(revision, annotations={"k8s.io/initial-events-end": "true"}))
        return events

    async def _events(self, changes: Iterable[Change]) -> list[WatchEvent]:
        """An object that enters the selection is ADDED, and one that leaves it DELETED."""
        events = []
        for change in changes:
            if self._selection.is_everything:
                (record,) = await self._request.served.conversion.to_served([change.record])
                events.append((_event(change)[0], record))
                continue
            states = [change.record, change.previous] if change.previous else [change.record]
            record, *earlier = await self._request.served.conversion.to_served(states)
            was_in = bool(earlier) and self._selection.matches(earlier[0].object)
            if not change.deleted and self._selection.matches(record.object):
                events.append(("MODIFIED" if was_in else "ADDED", record))
            elif was_in:
                events.append(
                    ("DELETED", record if change.deleted else Record.encode(earlier[0].object, record.revision))
                )
        return events

    def _bookmark(self, revision: int, **metadata: object) -> WatchEvent:
        resource = self._request.resource
        marker = {"kind": resource.kind, "apiVersion": resource.api_version, "metadata": metadata}
        return "BOOKMARK", Record.encode(marker, revision)


def _event(change: Change) -> WatchEvent:
    return "DELETED" if change.deleted else "MODIFIED" if change.previous else "ADDED", change.record
