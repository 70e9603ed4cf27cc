"""What the sources say of one thing on one point, in their own words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import regex

from research.bench.offload import politely
from research.evidence.asking import Question
from research.evidence.passages import Paragraph, Passage
from research.evidence.pool import Pool, quotable
from research.evidence.quotes import Quote, in_turn
from research.evidence.weighing import is_whole, readability
from research.report import Cell, Evidence
from research.swarm.points import ENOUGH, Point
from research.swarm.subjects import Subjects
from research.text.sentences import introduces
from research.writing.claims import Quoter
from research.writing.excerpts import excerpt, stands_alone

_LONGEST_CELL = 400
_QUOTES_FOR_A_CELL = 3
# What counts for and against a sentence, beside how much of the point it holds.
_LEADS, _NAMED, _OWN_SECTION, _ON_TOPIC, _EARLY, _SUMS_UP = 0.25, 0.15, 0.1, 0.2, 0.2, 0.15
_WORDY, _SHARED, _ELSEWHERE, _LEANS, _HEDGED = 0.25, 0.1, 0.4, 0.3, 0.2
_IN_A_TABLE = 0.8
_IT = regex.compile(r"Its?\b")
_LABELLED = regex.compile(r"[\w ]{1,40}: [^:]{1,80}(?<![.,])")  # such as "Area: 48 km²"
_VERDICT = regex.compile(
    r"\b(?:supports?|provides?|offers?|has|lacks|uses|built-in|by default|(?:does|do) not)\b"
)
_CONDITION = regex.compile(r"(?i)^(?:if|when|unless|suppose)\b|\bfor example\b")


@dataclass(frozen=True)
class Row:
    """One thing, point by point."""

    cells: tuple[Cell, ...]
    quotes: tuple[Quote, ...] = ()
    """All that a model may word its cells from. Each is about this thing."""
    fit: tuple[tuple[int, ...], ...] = ()
    """For each point, the quotes that may back it, from 1: all but those that are plainly on other points."""


@dataclass(frozen=True)
class _Candidate:
    score: float
    text: str
    passages: Sequence[Passage]


class Survey:
    """Slow: use it off the event loop."""

    def __init__(self, points: Sequence[str], subjects: Subjects, pool: Pool) -> None:
        self._pool = pool
        self._subjects = subjects
        self._quoter = Quoter(pool.pages)
        self._points = {text: Point(text, pool) for text in points}
        self._speaking_of = {text: [*self._paragraphs_on(point)] for text, point in self._points.items()}

    def row_of(self, thing: str, *, for_a_model: bool = False) -> Row:
        ranked = {point: self._ranked(thing, point) for point in self._points}
        cells = tuple(self._cell(each[0]) if each else Cell() for each in ranked.values())
        if not for_a_model:
            return Row(cells)
        offered = {point: self._worth_reading(thing, point, each) for point, each in ranked.items()}
        quotes = tuple(dict.fromkeys(in_turn(offered.values())))
        told = {point: {self._quote(each.passages) for each in ranked[point]} for point in ranked}
        taken = set().union(*told.values())
        return Row(
            cells=cells,
            quotes=quotes,
            fit=tuple(
                tuple(n for n, quote in enumerate(quotes, 1) if quote in own or quote not in taken)
                for own in told.values()
            ),
        )

    def _paragraphs_on(self, point: Point) -> Iterator[Paragraph]:
        for paragraph in politely(each for page in self._pool.pages for each in page.paragraphs):
            if point.share_in(f"{paragraph.label or paragraph.heading} {paragraph.block.text}") >= ENOUGH:
                yield paragraph

    def _ranked(self, thing: str, point: str) -> list[_Candidate]:
        found: list[_Candidate] = []
        for paragraph in politely(self._speaking_of[point]):
            find = self._sentences if paragraph.is_prose else self._entries
            found += find(paragraph, thing, self._points[point])
        return sorted(
            (each for each in found if len(each.text) <= _LONGEST_CELL), key=lambda each: -each.score
        )

    def _sentences(self, paragraph: Paragraph, thing: str, point: Point) -> Iterator[_Candidate]:
        for passage in quotable(paragraph):
            is_fit = (told := point.told_by(passage)) >= ENOUGH and thing in self._subjects.of(passage)
            if is_fit and (passages := self._as_it_reads(passage, thing)):
                score = told + self._merit(passage, thing, point) - _LEANS * (len(passages) > 1)
                yield _Candidate(score, " ".join(each.text for each in passages), passages)

    def _merit(self, passage: Passage, thing: str, point: Point) -> float:
        subjects, paragraph, text = self._subjects, passage.paragraph, passage.text
        named, section = subjects.names.in_text(text), subjects.of_section(paragraph)
        return (
            readability(passage)
            + _LEADS * subjects.opens_with(thing, passage)
            + _NAMED * (thing in named)
            + _OWN_SECTION * (thing in section)
            + _ON_TOPIC * point.share_in(paragraph.label or paragraph.heading)
            + _NAMED * point.is_named_in(text)
            + _EARLY / (1 + paragraph.position / 20)
            + _SUMS_UP * bool(_VERDICT.search(text))
            - _HEDGED * bool(_CONDITION.search(text))
            - _WORDY * len(text) / _LONGEST_CELL
            - _ELSEWHERE * bool(section - {thing})
            - _SHARED * bool(named - {thing})
        )

    def _as_it_reads(self, passage: Passage, thing: str) -> list[Passage]:
        """With the sentence that it leans on, unless its "It" is the thing that the row names."""
        if _LABELLED.fullmatch(passage.paragraph.block.text):
            return [passage]
        if introduces(passage.text) or not is_whole(passage):
            return []
        passages = excerpt(passage)
        if _IT.match(passage.text) and len(passages) > 1 and self._subjects.opens_with(thing, passages[0]):
            return [passage]
        return passages if stands_alone(passages) else []

    def _entries(self, table: Paragraph, thing: str, point: Point) -> Iterator[_Candidate]:
        """From a table with the thing one way and the point the other, or one of the thing's facts."""
        rows = table.block.rows
        if len(rows) != len(table.passages):
            return
        is_a_fact_sheet = len(rows[0]) == 2 and not self._subjects.names.in_text(" ".join(rows[0]))
        its_own = is_a_fact_sheet and thing in self._subjects.of_section(table)
        for passage, (label, *values) in politely(zip(table.passages, rows, strict=True)):
            for head, value in zip(rows[0][1:], values, strict=False):
                for name, told in ((label, point.share_in(head)), (head, point.share_in(label))):
                    if not value.strip() or told < ENOUGH:
                        continue
                    if its_own and name is head:
                        yield _Candidate(told + 1 + _IN_A_TABLE, value, [passage])
                    elif passage.position and self._subjects.names.in_text(name) == {thing}:
                        yield _Candidate(told + 1 + _IN_A_TABLE, value, [table.passages[0], passage])

    def _worth_reading(self, thing: str, point: str, ranked: Sequence[_Candidate]) -> list[Quote]:
        """The best by the rules, and a few more: a model can see a point in words that they do not know."""
        matches = (match.passage for match in self._pool.rank(Question(f"{thing} {point}")))
        own = (each for each in matches if each.paragraph.is_prose and thing in self._subjects.of(each))
        further = islice((self._as_it_reads(each, thing) or [each] for each in own), _QUOTES_FOR_A_CELL)
        return [*map(self._quote, [*(each.passages for each in ranked[:_QUOTES_FOR_A_CELL]), *further])]

    def _quote(self, passages: Sequence[Passage]) -> Quote:
        """Without the sentences around it, which may be about something else."""
        page, paragraph = passages[-1].page, passages[-1].paragraph
        about = sorted(self._subjects.of(passages[-1]))
        context = dict.fromkeys(filter(None, (*about, page.document.title, paragraph.heading)))
        return Quote(self._evidence(passages), tuple(context), page.url, page.private)

    def _cell(self, best: _Candidate) -> Cell:
        return Cell(text=best.text, evidence=self._evidence(best.passages))

    def _evidence(self, passages: Sequence[Passage]) -> tuple[Evidence, ...]:
        return tuple(each for passage in passages for each in self._quoter.evidence(passage))
