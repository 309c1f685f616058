"""The server's side of SPDY/3.1, as far as Kubernetes uses it: named streams, and no flow control."""

import asyncio
import functools
import struct
import zlib
from collections.abc import Awaitable, Callable

from fakecp.server.reaching.lanes import Lane

SYN_STREAM, SYN_REPLY, RST_STREAM, PING, HEADERS = 1, 2, 3, 6, 8
FIN = 1
INTERNAL_ERROR = 6
MAX_HEADER_BYTES = 64 * 1024
_CONTROL = 0x8003 << 16
"""The control bit and the version, before a frame's type."""
_WORDS = (
    "options,head,post,put,delete,trace,accept,accept-charset,accept-encoding,accept-language,accept-ranges,age,allow,"
    "authorization,cache-control,connection,content-base,content-encoding,content-language,content-length,"
    "content-location,content-md5,content-range,content-type,date,etag,expect,expires,from,host,if-match,"
    "if-modified-since,if-none-match,if-range,if-unmodified-since,last-modified,location,max-forwards,pragma,"
    "proxy-authenticate,proxy-authorization,range,referer,retry-after,server,te,trailer,transfer-encoding,upgrade,"
    "user-agent,vary,via,warning,www-authenticate,method,get,status,200 OK,version,HTTP/1.1,url,public,set-cookie,"
    "keep-alive,origin"
)
DICTIONARY = b"".join(struct.pack("!I", len(word)) + word.encode() for word in _WORDS.split(",")) + (
    b"100101201202205206300302303304305306307402405406407408409410411412413414415416417502504505"
    b"203 Non-Authoritative Information204 No Content301 Moved Permanently400 Bad Request401 Unauthorized"
    b"403 Forbidden404 Not Found500 Internal Server Error501 Not Implemented503 Service Unavailable"
    b"Jan Feb Mar Apr May Jun Jul Aug Sept Oct Nov Dec 00:00:00 Mon, Tue, Wed, Thu, Fri, Sat, Sun, GMT"
    b"chunked,text/html,image/png,image/jpg,image/gif,application/xml,application/xhtml+xml,text/plain,"
    b"text/javascript,publicprivatemax-age=gzip,deflate,sdchcharset=utf-8charset=iso-8859-1,utf-,*,enq=0."
)
"""The protocol fixes it for the compression of headers."""


class Stream(Lane):
    def __init__(self, number: int, headers: dict[str, str], send: Callable[[bytes], Awaitable[None]]) -> None:
        super().__init__(send)
        self.number, self.headers = number, headers
        self.abandoned = asyncio.Event()
        """The client has reset it."""


class Session:
    def __init__(self, read: Callable[[], Awaitable[bytes]], write: Callable[[bytes], Awaitable[None]]) -> None:
        self._read, self._write, self._unread = read, write, bytearray()
        self._inflate, self._deflate = zlib.decompressobj(zdict=DICTIONARY), zlib.compressobj(zdict=DICTIONARY)
        self._streams: dict[int, Stream] = {}
        self.opened: asyncio.Queue[Stream] = asyncio.Queue()
        self.ended = asyncio.Event()

    async def listen(self) -> None:
        """Until the client hangs up. Raises ValueError for what is no SPDY."""
        try:
            while True:
                first, second = struct.unpack("!II", await self._take(8))
                await self._handle(first, second >> 24, await self._take(second & 0xFFFFFF))
        except (EOFError, OSError):
            for stream in self._streams.values():
                stream.end()
            self.ended.set()
        except (struct.error, zlib.error) as error:
            raise ValueError(f"a SPDY frame cannot be read: {error}") from None

    async def finish(self, stream: Stream) -> None:
        self._forget(stream)
        await self._frame(stream.number, b"", FIN)

    async def reset(self, stream: Stream) -> None:
        self._forget(stream)
        await self._frame(_CONTROL | RST_STREAM, struct.pack("!II", stream.number, INTERNAL_ERROR))

    def _forget(self, stream: Stream) -> None:
        stream.ignore()
        self._streams.pop(stream.number, None)

    async def _handle(self, kind: int, flags: int, body: bytes) -> None:
        if stream := self._streams.get(kind):
            if body:
                await stream.deliver(body)
        elif kind == _CONTROL | SYN_STREAM:
            stream = await self._open(int.from_bytes(body[:4], "big") & 0x7FFFFFFF, self._headers(body[10:]))
        elif kind == _CONTROL | RST_STREAM and (stream := self._streams.get(int.from_bytes(body[:4], "big"))):
            stream.abandoned.set()
            flags = FIN
        elif kind == _CONTROL | HEADERS:
            # They mean nothing here, but the next block is compressed against this one.
            self._headers(body[4:])
        elif kind == _CONTROL | PING:
            await self._frame(kind, body)
        if stream and flags & FIN:
            await stream.deliver(b"")

    async def _open(self, number: int, headers: dict[str, str]) -> Stream:
        self._streams[number] = stream = Stream(number, headers, functools.partial(self._frame, number))
        no_headers = self._deflate.compress(bytes(4)) + self._deflate.flush(zlib.Z_SYNC_FLUSH)
        await self._frame(_CONTROL | SYN_REPLY, struct.pack("!I", number) + no_headers)
        self.opened.put_nowait(stream)
        return stream

    def _headers(self, compressed: bytes) -> dict[str, str]:
        block, at, texts = self._inflate.decompress(compressed, MAX_HEADER_BYTES), 4, []
        if self._inflate.unconsumed_tail:
            raise ValueError(f"a stream's headers are larger than {MAX_HEADER_BYTES} bytes")
        while at < len(block):
            (length,) = struct.unpack_from("!I", block, at)
            texts.append(block[at + 4 : at + 4 + length].decode(errors="replace"))
            at += 4 + length
        return dict(zip(texts[::2], texts[1::2], strict=True))

    async def _take(self, count: int) -> bytes:
        while len(self._unread) < count:
            if not (data := await self._read()):
                raise EOFError
            self._unread += data
        taken = bytes(self._unread[:count])
        del self._unread[:count]
        return taken

    async def _frame(self, kind: int, body: bytes, flags: int = 0) -> None:
        await self._write(struct.pack("!II", kind, flags << 24 | len(body)) + body)
