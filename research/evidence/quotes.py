"""Stretches of the sources that a model may choose among. It names them by number, and never copies them."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import TypeVar

from research import models
from research.evidence.asking import Question
from research.evidence.passages import Page, Passage
from research.evidence.pool import Pool, quotable
from research.evidence.weighing import Match
from research.report import LONGEST_QUOTE, Evidence
from research.writing.claims import Quoter
from research.writing.excerpts import excerpt, following

T = TypeVar("T")

_ENOUGH_CONTEXT = 160
_LONGEST = 3 * LONGEST_QUOTE
_SHARE_OF_A_PAGE = 0.5
_OPENING_PARAGRAPHS = 3
_FEW_PARAGRAPHS = 20  # they mostly hold enough to choose among


@dataclass(frozen=True)
class Quote:
    evidence: tuple[Evidence, ...]
    context: tuple[str, ...]
    """Its source's title and the heading that it stands under."""
    url: str
    private: bool = False
    calculated: str | None = None
    """Such as `41 - 29 = 12`. The evidence then holds the figures that went into it."""

    @property
    def text(self) -> str:
        return "\n".join(each.quote for each in self.evidence)


def as_passages(quotes: Iterable[Quote]) -> list[models.Passage]:
    """Numbered from 1."""
    return [
        models.Passage(str(number), "calculated", quote.calculated)
        if quote.calculated
        else models.Passage(str(number), " / ".join(quote.context), quote.text)
        for number, quote in enumerate(quotes, 1)
    ]


def named(numbers: Iterable[int], quotes: Sequence[Quote], shown: Collection[str]) -> list[Quote]:
    """The quotes that a model means. A number that it was not shown means nothing."""
    return [quotes[number - 1] for number in dict.fromkeys(numbers) if str(number) in shown]


def candidates(
    pool: Pool, questions: Sequence[Question], seen: Collection[Quote], count: int
) -> tuple[Quote, ...]:
    """The best for any of the questions. Failing those, as across languages, the sources' openings."""

    def best_in(rankings: Iterable[Sequence[Match]]) -> tuple[Quote, ...]:
        ranked = [match.passage for match in in_turn(rankings)]
        return quotes_of(pool, ranked or in_turn(map(_opening_of, pool.pages)), count, seen)

    quotes = best_in(pool.rank(question, _FEW_PARAGRAPHS + len(seen)) for question in questions)
    return quotes if len(quotes) == count else best_in(map(pool.rank, questions))


def quotes_of(
    pool: Pool, passages: Iterable[Passage], count: int, seen: Collection[Quote] = ()
) -> tuple[Quote, ...]:
    """`passages` come best first. No two quotes overlap, and no page crowds out the others."""
    quoter, taken = Quoter(pool.pages), Counter[Page]()
    fair: list[Quote] = []
    surplus: list[Quote] = []
    for passage in passages:
        if quoter.has(passage):
            continue
        quote = _quote(passage, quoter)
        if quote not in seen:
            taken[passage.page] += 1
            (fair if taken[passage.page] <= math.ceil(count * _SHARE_OF_A_PAGE) else surplus).append(quote)
        if len(fair) == count:
            break
    return tuple(islice(chain(fair, surplus), count))


def in_turn(rankings: Iterable[Sequence[T]]) -> Iterator[T]:
    """The first of each, then the second of each, and so on."""
    return (each for each in chain.from_iterable(zip_longest(*rankings)) if each is not None)


def _opening_of(page: Page) -> list[Passage]:
    return [each for paragraph in page.paragraphs[:_OPENING_PARAGRAPHS] for each in quotable(paragraph)]


def _quote(passage: Passage, quoter: Quoter) -> Quote:
    passages = excerpt(passage)
    if _length(passages) > _LONGEST:
        passages = [passage]
    while _length(passages) < _ENOUGH_CONTEXT and (after := following(passages[-1])):
        if quoter.has(after) or _length([*passages, after]) > LONGEST_QUOTE:
            break
        passages = [*passages, after]
    quoter.take(passages)
    page, paragraph = passage.page, passage.paragraph
    evidence = _joined((quote for each in passages for quote in quoter.evidence(each)), page.document.text)
    context = dict.fromkeys(filter(None, (page.document.title, paragraph.heading, paragraph.label)))
    return Quote(evidence, tuple(context), page.url, page.private)


def _joined(pieces: Iterable[Evidence], text: str) -> tuple[Evidence, ...]:
    """Sentences that follow one another make one quote, as far as a quote may reach."""
    joined: list[Evidence] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        if last and text[last.end : piece.start] == " " and piece.end - last.start <= LONGEST_QUOTE:
            joined[-1] = last.model_copy(update={"quote": text[last.start : piece.end], "end": piece.end})
        else:
            joined.append(piece)
    return tuple(joined)


def _length(passages: Iterable[Passage]) -> int:
    return sum(len(each.text) + 1 for each in passages)
