"""From a crawl and what was known before it, to the pages whose texts are worth comparing."""

import asyncio
from collections import Counter
from collections.abc import Mapping

from acquisition.crawling.changes.comparison import Changes, Versions, compare
from acquisition.crawling.kept import ReadFile, read_page
from acquisition.crawling.model import Crawl, Known, Page
from config.phrases import Phrase, say


async def changes_in(read: ReadFile, crawl: Crawl, known: Mapping[str, Known]) -> Changes:
    """`known` is what the crawl was given. With nothing known, the pass is a baseline."""
    if why := why_down(crawl, known):
        return Changes(failure=why)
    if not known:
        return Changes()

    async def text(url: str, page: Page | Known) -> str:
        document = await read_page(read, url, page)
        return document.text if document else ""

    pages = []
    for page in _differing(crawl, known):
        earlier = known.get(page.url)
        before = await text(page.url, earlier) if earlier else None
        after = None if page.is_gone else await text(page.url, page)
        pages.append(Versions(page.url, page.title or (earlier.title if earlier else ""), before, after))
    return await asyncio.to_thread(compare, pages, sum(page.url in known for page in crawl.distinct))


def why_down(crawl: Crawl, known: Mapping[str, Known]) -> Phrase | None:
    if crawl.failure:
        return crawl.failure
    asked_again = [page for page in crawl.pages if page.url in known and known[page.url].content_hash]
    # A site that has lost its start page along with most others is badly deployed, not rewritten.
    lost_start = not crawl.pages[0].is_read
    unread = sum(not page.is_read and (lost_start or not page.is_gone) for page in asked_again)
    if "site_failing" in crawl.cut_short or unread > len(asked_again) / 2:
        return say("crawl.site_down")
    moves = {(known[page.url].content_hash, page.content_hash) for page in asked_again if page.is_read}
    merged = max(Counter(after for _, after in moves).values(), default=0)
    return say("crawl.one_text_everywhere") if merged > max(1, len(moves) / 2) else None


def _differing(crawl: Crawl, known: Mapping[str, Known]) -> list[Page]:
    """Mirrors that changed together are one change."""
    pages: dict[tuple[str | None, str | None], Page] = {}
    for page in crawl.pages:
        earlier = known.get(page.url)
        if earlier is None:
            differs = page.is_read and not page.mirror_of
        else:
            is_settled = page.is_read or page.is_gone
            differs = is_settled and earlier.content_hash not in (None, page.content_hash)
        if differs:
            pages.setdefault((earlier.content_hash if earlier else None, page.content_hash), page)
    return list(pages.values())
