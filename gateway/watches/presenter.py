"""How a check of a site looks: the top changes in one message, and the diff as a file."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any
from urllib.parse import urlsplit

from acquisition.crawling.changes import PageChange
from adapters.message import Block, Bullets, Code, File, Link, Span, Spans, Text, paragraph_of, spans_of
from adapters.text import shortened, utf16_length
from config.phrases import Phrase, say
from gateway.runs.presenter import Presenter, Shown
from gateway.watches.site import SiteCheck, news_of
from storage.runs.model import Run
from storage.transactions import Reader

# The smallest message of any platform holds 2,000 characters, markup and headline included.
_ROOM = 1550
_MARKUP_OF_AN_ITEM, _MARKUP_OF_A_LINE = 28, 6
_LONGEST_TITLE, _LONGEST_LINK, _LONGEST_LINE = 40, 90, 200


class SiteCheckPresenter(Presenter):
    def label(self, run: Run) -> Phrase:
        return say("watch.kind_check", watch=SiteCheck.of(run).watch)

    def summary(self, reader: Reader, run: Run) -> Phrase | None:
        news = news_of(reader, run)
        return news.summary if news else None

    def shown(self, reader: Reader, run: Run, language: str, *, in_a_chat: bool) -> Shown:
        if not (news := news_of(reader, run)):
            return Shown()
        blocks: list[Block] = [paragraph_of(news.summary, language)]
        if not news.top:
            return Shown(tuple(blocks))
        blocks.append(Bullets(_items(news.top, language)))
        if more := sum(news.counts.values()) - len(news.top):
            blocks.append(paragraph_of(say("watch.more_in_diff", count=more), language))
        if not in_a_chat:
            return Shown((*blocks, paragraph_of(say("watch.diff_from_shell", run=run.id), language)))
        return Shown(tuple(blocks), files=(File(f"changes-{run.id}.diff", "text/plain", news.diff.encode()),))

    def json(self, reader: Reader, run: Run) -> dict[str, Any]:
        news = news_of(reader, run)
        told = news.model_dump(mode="json", exclude={"texts_in"}) if news else {}
        return {"watch": SiteCheck.of(run).watch, **told}


def _items(changes: Sequence[PageChange], language: str) -> tuple[Spans, ...]:
    """Every page is named. What room is left goes to their lines, an edit of each page in turn."""
    items = {c: [*spans_of(say(f"watch.page_{c.kind}"), language), Text(" "), _page(c)] for c in changes}
    room = _ROOM - sum(_MARKUP_OF_AN_ITEM + _length(item[-1]) for item in items.values())
    edits = [[(c, c.lines[n : n + 2]) for n in range(0, len(c.lines), 2)] for c in changes]
    for change, lines in (edit for turn in zip_longest(*edits) for edit in turn if edit):
        shown = [Code(shortened(f"{line.sign} {line.text}", _LONGEST_LINE)) for line in lines]
        if (needed := sum(_MARKUP_OF_A_LINE + _length(each) for each in shown)) <= room:
            items[change] += [span for each in shown for span in (Text(" "), each)]
            room -= needed
    return tuple(map(tuple, items.values()))


def _page(change: PageChange) -> Span:
    if change.kind == "removed" or len(change.url) > _LONGEST_LINK:
        return Code(shortened(urlsplit(change.url).path, _LONGEST_LINK))
    return Link(shortened(change.title or urlsplit(change.url).path, _LONGEST_TITLE), change.url)


def _length(span: Span) -> int:
    assert isinstance(span, Code | Link)
    return utf16_length(span.text if isinstance(span, Code) else span.label + span.url)
