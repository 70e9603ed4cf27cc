"""From a site's last reply to a document, or to the reason why there is none."""

from typing import Protocol

from acquisition.documents import Document, Unreadable
from acquisition.fetching.hops import Reply
from acquisition.outcomes import Raw
from acquisition.transport.bodies import SizeLimit, is_pdf
from acquisition.transport.client import status_line
from acquisition.transport.failures import RequestFailed
from acquisition.urls import host_of
from config.phrases import Phrase, say
from config.sizes import MEGABYTE

_PICTURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}


class Extracts(Protocol):
    async def extract(
        self, content: bytes, *, content_type: str | None, name: str
    ) -> Document | Unreadable: ...


async def read_document(reply: Reply, size: SizeLimit, extractor: Extracts) -> Document:
    check_status(reply)
    if reply.body.clipped and _is_useless_in_part(reply.body.content, reply.media_type):
        raise RequestFailed(too_large(reply, size), code="resource_limit")
    read = await extractor.extract(reply.body.content, content_type=reply.content_type, name=str(reply.url))
    if isinstance(read, Document):
        return read
    if reply.body.clipped and read.code in ("malformed", "no_text"):
        raise RequestFailed(too_large(reply, size), code="resource_limit")
    raise RequestFailed(read.detail, code=read.code)


def picture_in(reply: Reply) -> Raw | None:
    """What a model that sees could read, where extraction found no text."""
    content = reply.body.content
    signed = next((kind for signature, kind in _PICTURES.items() if content.startswith(signature)), None)
    media_type = "application/pdf" if is_pdf(content) else signed or reply.media_type
    is_picture = media_type.startswith("image/") or is_pdf(content)
    return Raw(content, media_type) if content and is_picture else None


def too_large(reply: Reply, size: SizeLimit) -> Phrase:
    if is_pdf(reply.body.content):
        return say("fetch.pdf_too_large", megabytes=size.pdf / MEGABYTE)
    return say("fetch.page_too_large", megabytes=size.page / MEGABYTE)


def check_status(reply: Reply) -> None:
    host, status = host_of(reply.url), status_line(reply.status)
    if reply.is_challenge or reply.status == 403:
        raise RequestFailed(say("fetch.blocked", host=host, status=status), code="blocked")
    if reply.status == 401:
        raise RequestFailed(say("fetch.login_required", host=host, status=status), code="login_required")
    if reply.status == 429:
        raise RequestFailed(say("fetch.rate_limited", host=host, status=status), code="origin_throttled")
    if reply.status in (404, 410):
        raise RequestFailed(say("fetch.not_found", host=host, status=status), code="http_error")
    if not reply.succeeded or reply.status == 206:  # we asked for no part
        raise RequestFailed(say("fetch.http_error", host=host, status=status), code="http_error")


def _is_useless_in_part(content: bytes, media_type: str) -> bool:
    return is_pdf(content) or content.startswith(b"PK\x03\x04") or media_type.endswith(("/json", "+json"))
