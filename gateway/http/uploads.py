"""Reads the files of a `multipart/form-data` body, and stops at the first limit that it passes."""

from aiohttp import BodyPartReader, web
from aiohttp.http_exceptions import HttpProcessingError

from config.phrases import say
from config.sizes import MEBIBYTE
from gateway.http.problems import BadBody, TooLarge
from gateway.inquiry.attachments import LARGEST_MEGABYTES, MOST_FILES
from gateway.libraries.ordering import Upload

MEDIA_TYPE = "multipart/form-data"
MEGABYTES_IN_ALL = 64
# aiohttp tells of a malformed body in all these ways.
_MALFORMED = (ValueError, AssertionError, RuntimeError, HttpProcessingError, web.RequestPayloadError)


async def uploads_in(request: web.Request) -> list[Upload]:
    if request.content_type != MEDIA_TYPE:
        raise BadBody(say("api.not_multipart"))
    if (request.content_length or 0) > (MEGABYTES_IN_ALL + 1) * MEBIBYTE:
        raise _too_much()
    uploads: list[Upload] = []
    room = MEGABYTES_IN_ALL * MEBIBYTE
    try:
        async for part in await request.multipart():
            if not (isinstance(part, BodyPartReader) and part.filename):
                raise BadBody(say("api.not_multipart"))
            if len(uploads) == MOST_FILES:
                raise _too_much()
            content = await _content_of(part, min(room, LARGEST_MEGABYTES * MEBIBYTE))
            room -= len(content)
            uploads.append(await Upload.of(_printable(part.filename), _media_type_of(part), content))
    except _MALFORMED:
        raise BadBody(say("api.not_multipart")) from None
    return uploads


async def _content_of(part: BodyPartReader, room: int) -> bytes:
    content = bytearray()
    while not part.at_eof():
        content += await part.read_chunk(MEBIBYTE // 4)
        if len(content) > room:
            raise _too_much()
    return bytes(content)


def _media_type_of(part: BodyPartReader) -> str | None:
    return _printable(part.headers.get("Content-Type", "")) or None


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def _too_much() -> TooLarge:
    return TooLarge(
        say("api.upload_too_large", files=MOST_FILES, each=LARGEST_MEGABYTES, in_all=MEGABYTES_IN_ALL)
    )
