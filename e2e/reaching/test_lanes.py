"""However bytes are cut into messages and frames, they arrive whole and in order."""

import asyncio
import struct
import zlib

from hypothesis import given
from hypothesis import strategies as st

from fakecp.server.reaching import spdy


def opening(packer, number):
    block = packer.compress(
        b"".join(struct.pack("!I", n) + text for n, text in ((1, b""), (1, b"n"), (1, b"%d" % number)))
    )
    body = struct.pack("!IIH", number, 0, 0) + block + packer.flush(zlib.Z_SYNC_FLUSH)
    return struct.pack("!HHI", 0x8003, spdy.SYN_STREAM, len(body)) + body


@given(st.lists(st.tuples(st.sampled_from([1, 3]), st.binary(max_size=40)), max_size=20), st.integers(1, 64))
def test_each_spdy_stream_gets_its_own_bytes(frames, cut):
    packer = zlib.compressobj(zdict=spdy.DICTIONARY)
    wire = opening(packer, 1) + opening(packer, 3)
    wire += b"".join(struct.pack("!II", number, len(data)) + data for number, data in frames)
    pieces = (wire[at : at + cut] for at in range(0, len(wire), cut))

    async def read():
        return next(pieces, b"")

    async def received():
        session, found = spdy.Session(read, lambda _: asyncio.sleep(0)), {}
        await session.listen()
        while not session.opened.empty():
            stream, chunks = session.opened.get_nowait(), []
            while chunk := await stream.read():
                chunks.append(chunk)
            found[int(stream.headers["n"])] = b"".join(chunks)
        return found

    assert asyncio.run(received()) == {n: b"".join(data for number, data in frames if number == n) for n in (1, 3)}


def test_the_dictionary_is_the_one_that_clients_name_by_its_checksum():
    assert zlib.adler32(spdy.DICTIONARY) == 0xE3C6A7C2
