"""A report's footnotes, and each one's quotes where they stand in the text that the run kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from acquisition.documents import BLOCK_SEPARATOR, Block, BlockKind, Document
from research.exports.links import link_to_quote
from research.report import Cited, Evidence, Reference, Report
from research.reporting.runlog import Reading

AROUND = 520  # characters on either side of a quote
_LONGEST_WORD = 40


@dataclass(frozen=True)
class Footnote:
    number: int
    """Its place in the report. Its marker shows the source's number, as in every export."""
    source: Reference
    evidence: tuple[Evidence, ...]

    @property
    def link(self) -> str | None:
        return link_to_quote(self.source, self.evidence[0])


class Footnotes:
    def __init__(self, report: Report) -> None:
        self._readings = report.log.readings
        cells = (cell for claim in report.claims for row in claim.cells for cell in row)
        cited = [*(claim for claim in report.claims if not claim.cells), *cells]
        sides = ((side,) for pair in report.contradictions for side in (pair.first, pair.second))
        groups = dict.fromkeys([*(group for each in cited for group in _by_source(each)), *sides])
        self._by_evidence = {
            group: Footnote(number, report.source(group[0].source), group)
            for number, group in enumerate(groups, 1)
        }

    def of(self, cited: Cited | Evidence) -> list[Footnote]:
        groups = [(cited,)] if isinstance(cited, Evidence) else _by_source(cited)
        return [self._by_evidence[group] for group in groups]

    def numbered(self, number: str) -> Footnote | None:
        return next((each for each in self._by_evidence.values() if str(each.number) == number), None)

    def reading_behind(self, footnote: Footnote) -> Reading | None:
        wanted = footnote.evidence[0].content_hash
        return next((each for each in self._readings if each.ok and each.content_hash == wanted), None)


def _by_source(cited: Cited) -> list[tuple[Evidence, ...]]:
    return [tuple(each for each in cited.evidence if each.source == n) for n in cited.source_numbers]


@dataclass(frozen=True)
class Line:
    """A block of the source, or as much of it as is near."""

    kind: BlockKind
    pieces: tuple[tuple[str, bool], ...]
    """Text, and whether it is quoted."""


def excerpts(footnote: Footnote, document: Document | None) -> list[list[Line]]:
    """Quotes that are near each other share an excerpt. Without their text, they stand alone."""
    quotes = sorted(footnote.evidence, key=lambda each: each.start)
    if document is None or any(document.text[each.start : each.end] != each.quote for each in quotes):
        return [[Line("paragraph", ((each.quote, True),))] for each in quotes]
    windows: list[range] = []
    for each in quotes:
        start, stop = each.start - AROUND, each.end + AROUND
        if windows and start <= windows[-1].stop:
            start, stop = windows[-1].start, max(stop, windows.pop().stop)
        windows.append(range(start, stop))
    return [list(_lines(document, window, quotes)) for window in windows]


def _lines(document: Document, window: range, quotes: Sequence[Evidence]) -> Iterator[Line]:
    """What is in the window, under the heading of the section in which the window begins."""
    heading, at, is_first = None, 0, True
    for block in document.blocks:
        start, stop = max(window.start - at, 0), min(window.stop - at, len(block.text))
        if stop - start >= min(len(block.text), _LONGEST_WORD):
            if is_first and heading and block.kind != "heading":
                yield Line("heading", ((heading.text, False),))
            quoted = [range(each.start - at, each.end - at) for each in quotes]
            yield Line(block.kind, tuple(_pieces(block, start, stop, quoted)))
            is_first = False
        heading = block if block.kind == "heading" else heading
        at += len(block.text) + len(BLOCK_SEPARATOR)


def _pieces(block: Block, start: int, stop: int, quoted: Sequence[range]) -> Iterator[tuple[str, bool]]:
    text = block.text
    if start > 0:
        start = max(start, text.find(" ", start, start + _LONGEST_WORD // 2) + 1)
        yield "… ", False
    if stop < len(text) and (space := text.rfind(" ", max(stop - _LONGEST_WORD // 2, 0), stop)) > start:
        stop = space
    edges = sorted(
        {start, stop, *(at for each in quoted for at in (each.start, each.stop) if start < at < stop)}
    )
    for left, right in pairwise(edges):
        yield text[left:right], any(left in each for each in quoted)
    if stop < len(text):
        yield " …", False
