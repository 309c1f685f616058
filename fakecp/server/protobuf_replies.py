"""Replies in protobuf. A stored object is encoded once, when the first client asks for it so."""

import contextlib
from collections import OrderedDict
from collections.abc import AsyncGenerator

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.registry.request import Events, Listing, Request, Single, WatchEvent
from fakecp.registry.served import Served
from fakecp.schema import builtin
from fakecp.server import negotiation, responses
from fakecp.server.negotiation import PROTOBUF, Form
from fakecp.server.protobuf_writing import envelope, message, sized, status
from fakecp.storage.store import Change, Store

PASSING_BYTES = 2 * 2**20
"""Room for what is not stored as it is sent, such as a deleted object, which each of its watchers needs."""


class Encodings:
    """Of what is stored, by its revision. Of the rest by its JSON, whose hash Python computes only once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored: dict[int, bytes] = {}
        self._passing: OrderedDict[bytes, bytes] = OrderedDict()
        self._passing_bytes = 0
        store.subscribe(None, self._forget)

    def of(self, served: Served, obj: Object, raw: bytes) -> bytes:
        current = "name" in obj["metadata"] and self._store.collection(served.collection).get(meta.key(obj))
        if current and current.raw is raw:
            if current.revision not in self._stored:
                self._stored[current.revision] = message(served.entry["type"], obj)
            return self._stored[current.revision]
        if encoded := self._passing.get(raw):
            return encoded
        encoded = self._passing[raw] = message(served.entry["type"], obj)
        self._passing_bytes += len(raw)
        while self._passing_bytes > PASSING_BYTES:
            self._passing_bytes -= len(self._passing.popitem(last=False)[0])
        return encoded

    def _forget(self, change: Change) -> None:
        if change.previous:
            self._stored.pop(change.previous.revision, None)


class Renderer:
    def __init__(self, request: Request, form: Form, encodings: Encodings) -> None:
        self._request, self._served, self._form, self._encodings = request, request.served, form, encodings

    def response(self, reply: Single | Listing | Events) -> Response:
        if isinstance(reply, Events):
            return _Frames(self._frames(reply))
        if isinstance(reply, Single):
            return responses.Whole(self._single(reply.object, reply.raw), reply.code, media_type=PROTOBUF)
        return responses.Whole(self._listing(reply), media_type=PROTOBUF)

    def _single(self, obj: Object, raw: bytes | None) -> bytes:
        if (obj["kind"], obj["apiVersion"]) == ("Status", "v1"):
            return status(obj)
        if self._form.converted_to:
            negotiation.check_shape(self._form, self._request.served, is_list=False)
            return envelope(f"meta.k8s.io/{self._form.version}", self._form.converted_to, _partial(obj))
        if obj["kind"] != self._served.resource.kind:
            body = message(self._served.body_type(self._request.subresource), obj)
        else:
            body = self._encodings.of(self._served, obj, raw) if raw else message(self._served.entry["type"], obj)
        return envelope(obj["apiVersion"], obj["kind"], body)

    def _listing(self, listing: Listing) -> bytes:
        served, form, metadata = self._served, self._form, message(f"{builtin.META}.ListMeta", listing.metadata)
        if not form.converted_to:
            items = (sized(2, self._encodings.of(served, record.object, record.raw)) for record in listing.records)
            return envelope(served.resource.api_version, served.list_kind, sized(1, metadata), *items)
        negotiation.check_shape(form, self._request.served, is_list=True)
        # The older version has its two fields the other way round.
        is_old = form.version == "v1beta1"
        items = (sized(1 if is_old else 2, _partial(record.object)) for record in listing.records)
        parts = (*items, sized(2, metadata)) if is_old else (sized(1, metadata), *items)
        return envelope(f"meta.k8s.io/{form.version}", form.converted_to, *parts)

    async def _frames(self, events: Events) -> AsyncGenerator[bytes, None]:
        async with contextlib.aclosing(events.batches) as batches:
            # The headers are out, so an event that cannot take the form that was asked for only ends the stream.
            with contextlib.suppress(StatusError):
                async for batch in batches:
                    if batch:
                        yield b"".join(map(self._frame, batch))

    def _frame(self, event: WatchEvent) -> bytes:
        kind, record = event
        frame = sized(1, kind.encode()) + sized(2, sized(1, self._single(record.object, record.raw)))
        return len(frame).to_bytes(4, "big") + frame


def _partial(obj: Object) -> bytes:
    return sized(1, message(f"{builtin.META}.ObjectMeta", obj["metadata"]))


class _Frames(responses.Streamed):
    def __init__(self, chunks: AsyncGenerator[bytes, None]) -> None:
        super().__init__(chunks, f"{PROTOBUF};stream=watch")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            self.chunks = _unframed(self.chunks)
        await super().__call__(scope, receive, send)


async def _unframed(chunks: AsyncGenerator[bytes, None]) -> AsyncGenerator[bytes, None]:
    """A WebSocket has frames of its own."""
    async with contextlib.aclosing(chunks):
        async for chunk in chunks:
            end = 0
            while end < len(chunk):
                start = end + 4
                end = start + int.from_bytes(chunk[end:start], "big")
                yield chunk[start:end]
