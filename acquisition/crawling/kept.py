"""A crawl's pages among its run's files, so that memory holds no text."""

import asyncio
import hashlib
import sys
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace

from pydantic import BaseModel

from acquisition.crawling.model import Crawl, Known, Page
from acquisition.documents import Document
from config.ids import RunId
from storage.runs.journal import Journal

ReadFile = Callable[[RunId, str], Awaitable[bytes | None]]
"""`files_of(journal)`, or `partial(database.read, storage.runs.files.read)`."""


class _Links(BaseModel):
    links: tuple[str, ...]


class _Kept(_Links):
    document: Document | None


def files_of(journal: Journal) -> ReadFile:
    return lambda run_id, name: journal.read(name, of=run_id)


async def keep_page(journal: Journal, page: Page, document: Document) -> tuple[str, ...]:
    """Gives its links. Of a clipped page, only those are kept."""
    links = tuple(dict.fromkeys(link.url.partition("#")[0] for link in document.links))

    def packed() -> bytes:
        whole = replace(document, links=()) if page.is_read else None
        return _Kept(links=links, document=whole).model_dump_json().encode()

    await journal.keep(_file_name(page.url, page), await asyncio.to_thread(packed))
    return links


async def read_page(read: ReadFile, url: str, page: Page | Known) -> Document | None:
    """None for a page that was not read, or whose run has been deleted."""
    content = page.kept_in and await read(page.kept_in, _file_name(url, page))
    return (await asyncio.to_thread(_Kept.model_validate_json, content)).document if content else None


async def links_of(read: ReadFile, page: Page, known: Mapping[str, Known]) -> tuple[str, ...]:
    if page.outcome.code == "not_modified" and page.url in known:
        return known[page.url].links
    content = page.kept_in and await read(page.kept_in, _file_name(page.url, page))
    return _Links.model_validate_json(content).links if content else ()


async def known_after(read: ReadFile, crawl: Crawl, before: Mapping[str, Known]) -> dict[str, Known]:
    """What to give the next pass. A page is forgotten only once the site says that it is gone."""
    known = dict(before)
    for page in crawl.pages:
        if page.is_gone:
            known.pop(page.url, None)
        elif page.is_read or (page.met_outage and page.url not in known):
            known[page.url] = Known(
                validators=page.outcome.validators,
                content_hash=page.content_hash,
                links=tuple(map(sys.intern, await links_of(read, page, before))),
                title=page.title,
                depth=page.depth,
                kept_in=page.kept_in,
            )
    return known


def _file_name(url: str, page: Page | Known) -> str:
    return f"pages/{hashlib.sha256(f'{url} {page.content_hash}'.encode()).hexdigest()[:32]}"
