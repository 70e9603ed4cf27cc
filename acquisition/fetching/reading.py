"""From a site's last reply to a document, or to the reason why there is none."""

from typing import Protocol

from acquisition.documents import Document, Unreadable
from acquisition.fetching.hops import Reply
from acquisition.transport.bodies import MEGABYTE, SizeLimit, is_pdf
from acquisition.transport.client import status_line
from acquisition.transport.failures import RequestFailed
from acquisition.urls import host_of
from config.phrases import Phrase, say


class Extracts(Protocol):
    async def extract(
        self, content: bytes, *, content_type: str | None, name: str
    ) -> Document | Unreadable: ...


async def read_document(reply: Reply, size: SizeLimit, extractor: Extracts) -> Document:
    _check_status(reply)
    content_type = next(reversed(reply.headers.get_list("content-type")), None)
    if reply.body.clipped and _is_useless_in_part(reply.body.content, content_type):
        raise RequestFailed(too_large(reply, size), code="resource_limit")
    read = await extractor.extract(reply.body.content, content_type=content_type, name=str(reply.url))
    if isinstance(read, Document):
        return read
    if reply.body.clipped and read.code in ("malformed", "no_text"):
        raise RequestFailed(too_large(reply, size), code="resource_limit")
    raise RequestFailed(read.detail, code=read.code)


def too_large(reply: Reply, size: SizeLimit) -> Phrase:
    if is_pdf(reply.body.content):
        return say("fetch.pdf_too_large", megabytes=size.pdf / MEGABYTE)
    return say("fetch.page_too_large", megabytes=size.page / MEGABYTE)


def _check_status(reply: Reply) -> None:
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


def _is_useless_in_part(content: bytes, content_type: str | None) -> bool:
    media_type = (content_type or "").partition(";")[0].strip().lower()
    return is_pdf(content) or content.startswith(b"PK\x03\x04") or media_type.endswith(("/json", "+json"))
