"""Passages as claims, each with the evidence that it is made of."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from research.evidence.passages import Page, Passage
from research.report import LONGEST_QUOTE, Claim, Evidence
from research.text.sentences import introduces

_SAME_WORDS = 0.75
_SAME_STRETCH = 60  # characters


class Quoter:
    """Turns passages into claims, and remembers them so that a report says nothing twice."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._numbers = {page: number for number, page in enumerate(pages, 1)}
        self._taken: list[Passage] = []

    def is_new(self, passage: Passage) -> bool:
        return not any(_says_the_same(passage, other) for other in self._taken)

    def has(self, passage: Passage) -> bool:
        return passage in self._taken

    def take(self, passages: Iterable[Passage]) -> list[Passage]:
        fresh = [
            each for each in dict.fromkeys(passages) if not self.has(each) or each is each.paragraph.header
        ]
        self._taken += fresh
        return fresh

    def claims(self, passages: Iterable[Passage]) -> tuple[Claim, ...]:
        """Passages of one paragraph come together where the first of them stood.

        That one still leads, unless it announces what comes after the paragraph.
        """
        passages = list(dict.fromkeys(passages))
        firsts = {each.paragraph: (place, each) for place, each in reversed([*enumerate(passages)])}

        def order(passage: Passage) -> tuple[int, bool, int]:
            place, first = firsts[passage.paragraph]
            return place, passage.position < first.position and not introduces(first.text), passage.position

        passages.sort(key=order)
        claims: list[Claim] = []
        for paragraph, group in groupby(passages, lambda each: each.paragraph):
            in_a_list = any(paragraph.neighbour(step) in firsts for step in (-1, 1))
            claims += self._of_one_paragraph(list(group), listed=in_a_list and paragraph.block.kind == "item")
        return tuple(claims)

    def evidence(self, passage: Passage) -> Iterator[Evidence]:
        """One quote, or several in a row when the passage is longer than a quote may be."""
        paragraph, document = passage.paragraph, passage.page.document
        start, end = paragraph.start + passage.start, paragraph.start + passage.end
        while start < end:
            cut = _cut(document.text, start, end)
            yield Evidence(
                source=self._numbers[passage.page],
                quote=document.text[start:cut],
                content_hash=document.content_hash,
                start=start,
                end=cut,
                anchor=paragraph.anchor,
            )
            start = cut + (cut < end and document.text[cut].isspace())

    def _of_one_paragraph(self, passages: list[Passage], *, listed: bool) -> Iterator[Claim]:
        block = passages[0].paragraph.block
        if passages[0].paragraph.header:
            has_cells = len(block.rows) == len(passages[0].paragraph.passages)
            yield Claim(
                kind="table",
                text="\n".join(row.text for row in passages),
                evidence=tuple(quote for row in passages for quote in self.evidence(row)),
                rows=tuple(
                    block.rows[row.position] if has_cells else (*row.text.split(" | "),) for row in passages
                ),
            )
            return
        are_rows = block.kind == "table"  # without a header they read best as a list
        for place, passage in enumerate(passages):
            yield Claim(
                kind="code" if block.kind == "code" else "sentence",
                text=passage.text,
                evidence=tuple(self.evidence(passage)),
                continues=not are_rows and place > 0 and passages[place - 1].position < passage.position,
                listed=listed or are_rows,
            )


def figures(passage: Passage) -> set[str]:
    return {term for term in passage.terms if term[0].isdigit()}


def _says_the_same(one: Passage, other: Passage) -> bool:
    shorter, longer = sorted((one.text, other.text), key=len)
    if shorter == longer or (len(shorter) >= _SAME_STRETCH and shorter in longer):
        return True
    ours, theirs = set(one.terms), set(other.terms)
    return len(ours & theirs) > _SAME_WORDS * len(ours | theirs) and figures(one) <= figures(other)


def _cut(text: str, start: int, end: int) -> int:
    """At the end of a line if one is in reach, else of a word."""
    if end - start <= LONGEST_QUOTE:
        return end
    breaks = (text.rfind(gap, start + 1, start + LONGEST_QUOTE) for gap in "\n ")
    return next((place for place in breaks if place > 0), start + LONGEST_QUOTE)
