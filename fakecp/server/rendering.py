"""From a reply of the registry to an HTTP response. Stored bytes are reused wherever the form allows."""

import contextlib
import functools
from collections.abc import AsyncGenerator, Sequence
from typing import Any

import orjson
from starlette.responses import Response

from fakecp.api import field, meta
from fakecp.api.errors import BadRequest, StatusError
from fakecp.api.meta import Object
from fakecp.calls.connections import Connection
from fakecp.gocompat import go_json
from fakecp.registry import scaling
from fakecp.registry.request import Events, Listing, Plain, Reply, Request, Single, Stream, WatchEvent
from fakecp.sdk.clock import Clock
from fakecp.server import negotiation, responses
from fakecp.server.negotiation import JSON, YAML, Form

_LINE = b'{"type":"%b","object":%b}\n'


@functools.lru_cache(maxsize=4)
def _lone_line(event: WatchEvent) -> bytes:
    """The watchers that keep up get the same event, one after the other."""
    return go_json.escaped(_LINE % (event[0].encode(), event[1].raw))


class Renderer:
    def __init__(self, request: Request, form: Form, clock: Clock) -> None:
        self._request, self._form, self._clock = request, form, clock
        self._columns_sent = False

    def response(self, reply: Reply) -> Response:
        if isinstance(reply, Stream):
            return responses.Streamed(reply.chunks, media_type=reply.content_type)
        if isinstance(reply, Plain):
            return Response(reply.body, reply.code, media_type=reply.content_type)
        assert not isinstance(reply, Connection)
        if isinstance(reply, Events):
            negotiation.check_streamable(self._form)
            return responses.Streamed(self._event_lines(reply), media_type=JSON)
        body = self._single(reply.object, reply.raw) + b"\n" if isinstance(reply, Single) else self._listing(reply)
        code = reply.code if isinstance(reply, Single) else 200
        if self._form.media == YAML:
            return responses.encoded(orjson.loads(body), YAML, code)
        return responses.Json(body, code)

    def _single(self, obj: Object, raw: bytes | None) -> bytes:
        wanted = self._form.converted_to
        if not wanted or (obj["kind"], obj["apiVersion"]) == ("Status", "v1"):
            return raw or orjson.dumps(obj)
        negotiation.check_shape(self._form, self._request.served, is_list=False)
        if wanted == "Table":
            return self._table([obj], {"resourceVersion": obj["metadata"].get("resourceVersion")})
        return orjson.dumps(self._partial(obj))

    def _listing(self, listing: Listing) -> bytes:
        wanted, served = self._form.converted_to, self._request.served
        negotiation.check_shape(self._form, self._request.served, is_list=True)
        if wanted == "Table":
            return self._table([record.object for record in listing.records], listing.metadata) + b"\n"
        if wanted:
            partial = [self._partial(record.object) for record in listing.records]
            return orjson.dumps(self._meta_kind(wanted, metadata=listing.metadata, items=partial or None)) + b"\n"
        api_version = served.resource.api_version
        metadata = {"continue": ""} | listing.metadata if served.definition else listing.metadata
        head = orjson.dumps({"kind": served.list_kind, "apiVersion": api_version, "metadata": metadata})
        # The items of a built-in list carry no kind and apiVersion, which are the first bytes of each record.
        skip = 1 if served.definition else len(orjson.dumps({"kind": served.resource.kind, "apiVersion": api_version}))
        items: list[bytes | memoryview] = [memoryview(record.raw)[skip:] for record in listing.records]
        if not items:
            return head[:-1] + b',"items":[]}\n'
        # The frame goes into the outer items, so that the whole is copied only once.
        items[0] = head[:-1] + b',"items":[{' + items[0]
        items[-1] = bytes(items[-1]) + b"]}\n"
        return b",{".join(items)

    async def _event_lines(self, events: Events) -> AsyncGenerator[bytes, None]:
        async with contextlib.aclosing(events.batches) as batches:
            # The headers are out, so an event that cannot take the form that was asked for only ends the stream.
            with contextlib.suppress(StatusError):
                async for batch in batches:
                    if len(batch) == 1 and batch[0][1].raw and not self._form.converted_to:
                        yield _lone_line(batch[0])
                    elif batch:
                        yield go_json.escaped(b"".join(map(self._event_line, batch)))

    def _event_line(self, event: WatchEvent) -> bytes:
        kind, record = event
        if kind == "BOOKMARK" and self._form.converted_to == "Table":
            body = self._table([], record.object["metadata"])
        else:
            body = self._single(record.object, record.raw)
        return _LINE % (kind.encode(), body)

    def _table(self, objects: Sequence[Object], metadata: Object) -> bytes:
        served, now = self._request.served, self._clock.now()
        is_scale = self._request.subresource == "scale"
        cells = scaling.cells if is_scale else served.strategy.cells
        include = self._request.query.get("includeObject")
        if include and include not in ("Metadata", "Object", "None"):
            problem = field.invalid("includeObject", include, "must be 'Metadata', 'Object', 'None', or empty")
            raise BadRequest(f"Unable to convert to Table as requested: {problem}")
        rows = [
            {
                "cells": cells(obj, now),
                **({"conditions": noted} if (noted := served.strategy.row_conditions(obj)) else {}),
                "object": obj if include == "Object" else None if include == "None" else self._partial(obj),
            }
            for obj in objects
        ]
        columns = [
            {"name": name, "type": kind, "format": style, "description": "".join(text), "priority": priority}
            for name, kind, style, priority, *text in (scaling.COLUMNS if is_scale else served.entry["columns"])
        ]
        # On a watch only the first event has the columns.
        sent, self._columns_sent = self._columns_sent, True
        return orjson.dumps(
            self._meta_kind("Table", metadata=metadata, columnDefinitions=None if sent else columns, rows=rows)
        )

    def _partial(self, obj: Object) -> Object:
        if prefix := self._request.served.strategy.carrier_prefix:
            kept = {key: value for key, value in meta.annotations(obj).items() if not key.startswith(prefix)}
            obj = meta.with_metadata(obj, annotations=kept or None)
        return self._meta_kind("PartialObjectMetadata", metadata=obj["metadata"])

    def _meta_kind(self, kind: str, **fields: Any) -> Object:
        return {"kind": kind, "apiVersion": f"meta.k8s.io/{self._form.version}", **fields}
