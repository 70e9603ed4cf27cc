"""The store. Pages with the same bytes share one compressed body."""

import hashlib
import zlib
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, bindparam, delete, func, select, true, update

from acquisition.cache.tables import cached_bodies, cached_pages
from acquisition.outcomes import FetchOutcome, Validators
from acquisition.urls import host_named, host_of, normalise, parse
from config.settings.web import AcquisitionSettings
from config.sizes import MEGABYTE
from config.threads import in_a_thread_if_large
from storage.database import Database
from storage.transactions import Reader, Transaction

ROW_BYTES = 512  # counted for each page, so that tiny ones are bounded too
_FASTEST = 1
_SHRUNK_TO = 0.9  # so that a full cache is not trimmed at every page

_FIND = select(cached_pages, cached_bodies.c.packed).where(
    cached_pages.c.key == bindparam("key"), cached_pages.c.digest == cached_bodies.c.digest
)
_HAS = select(cached_pages.c.key).where(cached_pages.c.key == bindparam("key"))
_SIZE = select(func.sum(cached_pages.c.size))


@dataclass(frozen=True)
class CachedPage:
    content: bytes
    content_type: str | None
    backend: str
    validators: Validators
    private: bool
    checked_at: datetime


@dataclass(frozen=True)
class Transcript:
    """What a model read in an image or a scan."""

    text: str
    model: str


class PageCache:
    def __init__(self, settings: AcquisitionSettings, database: Database) -> None:
        self.lifetime = timedelta(hours=settings.cache_hours)
        self._capacity = int(settings.cache_megabytes * MEGABYTE)
        self._database = database

    async def find(self, url: str) -> CachedPage | None:
        return await self._database.read(_find, _key(url)) if self._capacity else None

    async def keep(self, url: str, page: CachedPage) -> None:
        await self._store(_key(url), url, page)

    async def find_transcript(self, url: str, picture: bytes) -> Transcript | None:
        """It never goes stale, since it is found only by the very bytes that were read."""
        page = await self._database.read(_find, _transcript_key(url, picture)) if self._capacity else None
        return Transcript(page.content.decode(), page.backend) if page else None

    async def keep_transcript(self, outcome: FetchOutcome, picture: bytes, transcript: Transcript) -> None:
        content, at = transcript.text.encode(), outcome.fetched_at
        page = CachedPage(content, "text/markdown", transcript.model, Validators(), outcome.private, at)
        await self._store(_transcript_key(outcome.url, picture), outcome.url, page)

    async def confirm(self, url: str) -> None:
        """The site says that the page has not changed."""
        await self._database.write(_confirm, _key(url))

    async def clear_url(self, url: str) -> int:
        """Like the two below, gives the number of pages that went. Raises `BadUrl`."""
        return await self._database.write(_clear, cached_pages.c.key.startswith(_key(str(parse(url)))))

    async def clear_domain(self, domain: str) -> int:
        name, host = host_named(domain), cached_pages.c.host
        return await self._database.write(_clear, (host == name) | host.endswith(f".{name}", autoescape=True))

    async def clear(self) -> int:
        return await self._database.write(_clear, true())

    async def _store(self, key: str, url: str, page: CachedPage) -> None:
        if self._capacity:
            packed = await in_a_thread_if_large(len(page.content), zlib.compress, page.content, _FASTEST)
            await self._database.write(_keep, key, url, page, packed, self._capacity)


def _key(url: str) -> str:
    return hashlib.sha256(normalise(url).encode()).hexdigest()


def _transcript_key(url: str, picture: bytes) -> str:
    """It begins with the page's key, so that both are cleared together."""
    return f"{_key(url)}/{hashlib.sha256(picture).hexdigest()}"


def _find(reader: Reader, key: str) -> CachedPage | None:
    if (row := reader.first(_FIND, key=key)) is None:
        return None
    content, validators = zlib.decompress(row.packed), Validators(row.etag, row.last_modified)
    return CachedPage(content, row.content_type, row.backend, validators, row.private, row.checked_at)


def _keep(tx: Transaction, key: str, url: str, page: CachedPage, packed: bytes, capacity: int) -> None:
    digest, size = hashlib.sha256(page.content).hexdigest(), len(packed) + ROW_BYTES
    if tx.value(_HAS, key=key):
        _clear(tx, cached_pages.c.key == key)
    if size > capacity * _SHRUNK_TO:
        return
    tx.insert_if_new(cached_bodies, digest=digest, packed=packed)
    tx.insert_if_new(
        cached_pages,
        key=key,
        host=host_of(parse(url)),
        digest=digest,
        size=size,
        content_type=page.content_type,
        backend=page.backend,
        private=page.private,
        checked_at=page.checked_at,
        **asdict(page.validators),
    )
    if tx.value(_SIZE) > capacity:
        _shrink(tx, int(capacity * _SHRUNK_TO))


def _shrink(tx: Transaction, size: int) -> None:
    newest_first = (cached_pages.c.checked_at.desc(), cached_pages.c.key)
    so_far = func.sum(cached_pages.c.size).over(order_by=newest_first).label("so_far")
    ranked = select(cached_pages.c.key, so_far).subquery()
    _clear(tx, cached_pages.c.key.in_(select(ranked.c.key).where(ranked.c.so_far > size)))


def _confirm(tx: Transaction, key: str) -> None:
    tx.execute(update(cached_pages).filter_by(key=key).values(checked_at=tx.now))


def _clear(tx: Transaction, which: ColumnElement[bool]) -> int:
    digests = tx.values(delete(cached_pages).where(which).returning(cached_pages.c.digest))
    for digest in set(digests):
        is_shared = select(cached_pages).filter_by(digest=digest).exists()
        tx.execute(delete(cached_bodies).filter_by(digest=digest).where(~is_shared))
    return len(digests)
