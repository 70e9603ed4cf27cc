"""The stage that answers from the cache. It stands after the checks, so no cached page escapes them."""

from dataclasses import dataclass, replace

import httpx

from acquisition.cache import CachedPage, PageCache
from acquisition.fetching.hops import Hop, Reply, Send
from acquisition.outcomes import Validators
from acquisition.transport.bodies import Body
from config.clock import Clock


@dataclass(frozen=True)
class UseCache:
    pages: PageCache
    clock: Clock

    async def __call__(self, send: Send, hop: Hop) -> Reply:
        url = str(hop.url)
        page = await self.pages.find(url)
        if page is None or not _suits(page, hop):
            return await send(hop)
        if not hop.fresh and self.clock.now() < page.checked_at + self.pages.lifetime:
            return _as_reply(page, hop)
        asked = hop.known or page.validators
        reply = await send(replace(hop, known=asked))
        if reply.status == 304 and asked == page.validators != Validators():
            await self.pages.confirm(url)
            return replace(_as_reply(page, hop), cache="revalidated", checked_at=None)
        if reply.succeeded or reply.location or reply.status in (401, 403, 404, 410):
            await self.pages.clear_url(url)  # out of date, whether or not its successor can be read
        return reply

    async def keep(self, reply: Reply, *, private: bool) -> None:
        """Only for a reply that was read well: a wall or an empty shell must not last a day."""
        if reply.cache == "miss" and "no-store" not in reply.headers.get("cache-control", "").lower():
            validators, now = reply.validators or Validators(), self.clock.now()
            page = CachedPage(reply.body.content, reply.content_type, reply.backend, validators, private, now)
            await self.pages.keep(str(reply.url), page)


def _suits(page: CachedPage, hop: Hop) -> bool:
    """What a hosted reader made of a page would look like a change to a crawl or a watch."""
    if page.private and not hop.may_be_private:  # its host may have had a private address then
        return False
    is_local = page.backend in ("http", "browser")
    return len(page.content) <= hop.size.of(page.content) and (is_local or not hop.local_only)


def _as_reply(page: CachedPage, hop: Hop) -> Reply:
    hop.trail.private |= page.private
    stored = {
        "content-type": page.content_type,
        "etag": page.validators.etag,
        "last-modified": page.validators.last_modified,
    }
    headers = httpx.Headers({name: value for name, value in stored.items() if value}, encoding="utf-8")
    status, body = (304, Body()) if hop.known == page.validators else (200, Body(page.content))
    return Reply(hop.url, status, headers, body, page.backend, "hit", page.checked_at)
