import gzip
import zlib

import httpx
import pytest

from acquisition.transport.bodies import Body, SizeLimit, read_body
from acquisition.transport.failures import RequestFailed

TEXT = b"The tide rises twice a day. " * 40
WHOLE = len(TEXT)
PACKED = gzip.compress(TEXT, mtime=0)
ENCODED = {
    "plain": ("", TEXT),
    "gzip": ("GZip", PACKED),
    "members": ("x-gzip", gzip.compress(TEXT[:100]) + gzip.compress(TEXT[100:])),
    "padded": ("gzip", PACKED + b"\0\0\n"),
    "zlib": ("deflate", zlib.compress(TEXT)),
    "bare-deflate": ("deflate", zlib.compress(TEXT, wbits=-15)),
    "falsely-gzip": ("gzip", TEXT),
    "charset-as-encoding": ("utf-8", TEXT),
}


async def read(encoding, sent, *, chunk=64, limit=WHOLE):
    async def chunks():
        for start in range(0, len(sent), chunk):
            yield sent[start : start + chunk]

    response = httpx.Response(200, headers={"Content-Encoding": encoding}, content=chunks())
    return await read_body(response, SizeLimit(limit))


@pytest.mark.parametrize("name", ENCODED)
async def test_a_body_is_the_same_however_it_is_packed_and_cut(name):
    for chunk in (1, 2, 3, 7, 10_000):
        assert await read(*ENCODED[name], chunk=chunk) == Body(TEXT)
        assert await read(*ENCODED[name], chunk=chunk, limit=WHOLE - 1) == Body(TEXT[:-1], clipped=True)


async def test_a_small_chunk_that_holds_a_large_page_is_inflated_whole():
    page = TEXT * 300

    assert await read("gzip", gzip.compress(page) * 2, chunk=10_000, limit=10**6) == Body(page * 2)


async def test_an_empty_body_is_empty_under_any_encoding():
    assert await read("gzip", b"") == Body(b"")


@pytest.mark.parametrize(
    ("encoding", "sent"),
    [
        ("gzip", PACKED[:-20]),
        ("gzip", PACKED[:12] + bytes(10) + PACKED[22:]),
        ("gzip, gzip", gzip.compress(PACKED)),
        ("br", b"\x1b\x00"),
        ("deflate", b"\xff"),
    ],
    ids=["cut", "corrupt", "two-layers", "unasked-for", "one-byte"],
)
async def test_what_cannot_be_unpacked_whole_is_refused(encoding, sent):
    with pytest.raises(RequestFailed) as failure:
        await read(encoding, sent)

    assert failure.value.code == "malformed"
