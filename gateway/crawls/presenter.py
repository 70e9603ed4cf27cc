"""How a crawl looks: a digest, and its index as a file."""

from typing import Any

from acquisition.crawling import Crawl, index_markdown
from acquisition.crawling.model import Gist
from adapters.message import Block, Bullets, Link, Spans, Text, paragraph_of
from adapters.text import shortened
from config.phrases import Phrase, say
from gateway.chat.buttons import Action
from gateway.crawls.request import CrawlSnapshot
from gateway.runs.presenter import FileFormat, Presenter, Shown, file_of
from storage.runs import files
from storage.runs.model import Run, Status
from storage.transactions import Reader


def crawl_of(reader: Reader, run: Run) -> Crawl | None:
    stored = files.read(reader, run.id, files.RESULT)
    return Crawl.model_validate_json(stored) if stored else None


class CrawlPresenter(Presenter):
    def label(self, run: Run) -> Phrase:
        snapshot = CrawlSnapshot.of(run)
        label = say("chat.kind_crawl", count=snapshot.crawl.max_pages, depth=snapshot.crawl.max_depth)
        return (
            say("chat.kind_into_library", kind=label, library=snapshot.library) if snapshot.library else label
        )

    def counts(self, run: Run) -> list[Phrase]:
        counts = {name: run.facts.get(name, 0) for name in ("done", "queued", "failed")}
        return [say("chat.crawl_counts", **counts)] if run.facts else []

    def summary(self, reader: Reader, run: Run) -> Phrase | None:
        crawl = crawl_of(reader, run)
        return crawl.coverage if crawl else None

    def shown(self, reader: Reader, run: Run, language: str, *, in_a_chat: bool) -> Shown:
        if not (crawl := crawl_of(reader, run)):
            return Shown()
        index = index_markdown(crawl, language)
        if run.status is Status.FAILED:
            return Shown(in_full=None if in_a_chat else index)
        blocks: list[Block] = [] if run.detail else [paragraph_of(crawl.coverage, language)]
        blocks.append(Bullets(tuple(map(_gist, crawl.digest))))
        if library := CrawlSnapshot.of(run).library:
            blocks.append(paragraph_of(say("chat.crawl_in_library", library=library), language))
        actions = (*([Action.CRAWL_MORE] if crawl.next_spec else []), Action.ASK_ABOUT_PAGES)
        if in_a_chat:
            return Shown(tuple(blocks), actions, (file_of(run, "md", index),))
        return Shown(tuple(blocks), actions, in_full=index)

    def document(self, reader: Reader, run: Run, form: FileFormat, language: str | None) -> str | None:
        crawl = crawl_of(reader, run)
        return index_markdown(crawl, language or "en") if crawl else None

    def json(self, reader: Reader, run: Run) -> dict[str, Any]:
        crawl, snapshot = crawl_of(reader, run), CrawlSnapshot.of(run)
        return {
            "url": snapshot.crawl.url,
            "library": snapshot.library,
            "report": index_markdown(crawl) if crawl else None,
            "pages": [page.as_json() for page in crawl.pages] if crawl else [],
            "cut_short": list(crawl.cut_short) if crawl else [],
            "more_found": crawl.more_found if crawl else 0,
        }


def _gist(gist: Gist) -> Spans:
    link = Link(shortened(gist.title or gist.url, 80), gist.url)
    return (link, Text(f": {shortened(gist.opening, 160)}")) if gist.opening else (link,)
