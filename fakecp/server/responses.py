"""Responses that every route shares."""

import asyncio
import contextlib
import re
from collections.abc import AsyncGenerator, Iterable
from typing import Any

import orjson
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from fakecp.api.errors import NotFound, StatusError
from fakecp.auth.rbac import NotAuthorized
from fakecp.gocompat import go_json
from fakecp.schema import releases
from fakecp.server import web_socket
from fakecp.server.negotiation import JSON, PROTOBUF, YAML

COMPRESSED_ABOVE_BYTES = 128 * 1024
SLICE_BYTES = 256 * 1024
"""The client decrypts one slice while the next is encrypted, and no second copy of the whole body is made."""
NO_SNIFFING = {"X-Content-Type-Options": "nosniff"}


class NoPage(NotFound):
    """A path outside the built-in groups, which upstream refuses in plain text."""

    def __init__(self) -> None:
        super().__init__("404 page not found")


class Whole(Response):
    """A body that is all there. A large one is compressed for a client that takes gzip, as upstream decides it."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (
            len(self.body) > COMPRESSED_ABOVE_BYTES
            and _takes_gzip(scope)
            and releases.enabled("APIResponseCompression")
        ):
            import gzip

            self.replace_body(gzip.compress(self.body, compresslevel=1, mtime=0))
            self.raw_headers += [(b"content-encoding", b"gzip"), (b"vary", b"Accept-Encoding")]
        if len(self.body) <= SLICE_BYTES or scope["type"] != "http":
            await super().__call__(scope, receive, send)
            return
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        for start in range(0, len(self.body), SLICE_BYTES):
            more = (end := start + SLICE_BYTES) < len(self.body)
            await send({"type": "http.response.body", "body": self.body[start:end], "more_body": more})

    def replace_body(self, body: bytes) -> None:
        self.body = body
        self.headers["content-length"] = str(len(body))


def _takes_gzip(scope: Scope) -> bool:
    return "gzip" in map(str.strip, scope["header"].get("accept-encoding", "").split(","))


class Json(Whole):
    """One line, or indented for a client that asks for it or that a person is likely to be using."""

    media_type = JSON

    def __init__(self, line: bytes, code: int = 200, *, indented: bool = False) -> None:
        super().__init__(go_json.escaped(line), code)
        self._indented = indented

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._indented or _wants_indentation(scope):
            self.replace_body(go_json.escaped(orjson.dumps(orjson.loads(self.body), option=orjson.OPT_INDENT_2)))
        await super().__call__(scope, receive, send)


def _wants_indentation(scope: Scope) -> bool:
    if b"pretty" in (query := scope["query_string"]) and (asked := re.search(rb"(?:^|&)pretty=([^&]+)", query)):
        return asked[1].lower() in (b"1", b"t", b"true")
    agent: str = scope["header"].get("user-agent", "")
    return agent.startswith(("curl", "Wget", "Mozilla/5.0"))


def json(value: Any, code: int = 200, *, indented: bool = False) -> Response:
    return Json(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE), code, indented=indented)


def plain(text: str, code: int = 200) -> Response:
    return PlainTextResponse(text, code, NO_SNIFFING)


def encoded(value: Any, media: str, code: int = 200) -> Response:
    if media != YAML:
        return json(value, code)
    from fakecp.files import yaml_text

    return Whole(yaml_text.dump(value), code, media_type=YAML)


class _ProtobufRefusal(Whole):
    """It is JSON until it is sent, so that the request log can read it."""

    media_type = JSON

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from fakecp.server import protobuf_writing

        self.replace_body(protobuf_writing.status(orjson.loads(self.body)))
        self.headers["content-type"] = PROTOBUF
        await super().__call__(scope, receive, send)


def refusal(error: StatusError, media: str = JSON) -> Response:
    if isinstance(error, NoPage):
        return plain(error.message + "\n", error.code)
    status = error.to_status()
    response = (
        _ProtobufRefusal(orjson.dumps(status), error.code) if media == PROTOBUF else encoded(status, media, error.code)
    )
    if isinstance(error, NotAuthorized):
        response.headers.update(NO_SNIFFING)
    if delay := (error.details or {}).get("retryAfterSeconds"):
        response.headers["Retry-After"] = str(delay)
    return response


def add_warnings(response: Response, warnings: Iterable[str]) -> None:
    for text in dict.fromkeys(warnings):
        # A control character would end the header; upstream drops such a warning too.
        if text.isprintable():
            quoted = text.replace("\\", "\\\\").replace('"', '\\"')
            response.raw_headers.append((b"warning", f'299 - "{quoted}"'.encode()))


class Streamed(Response):
    """Chunked, with its headers sent at once, and ended as soon as the client hangs up."""

    def __init__(self, chunks: AsyncGenerator[bytes, None], media_type: str) -> None:
        self.chunks, self.media_type = chunks, media_type
        self.status_code = 200
        self.raw_headers = [(b"content-type", media_type.encode())]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            receive, send = await web_socket.as_http(scope, receive, send, by_line=self.media_type == JSON)
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        tasks = [asyncio.create_task(self._pump(send)), asyncio.create_task(_hang_up(receive))]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()

    async def _pump(self, send: Send) -> None:
        async with contextlib.aclosing(self.chunks):
            async for chunk in self.chunks:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body"})


async def _hang_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
