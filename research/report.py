"""A report as data. Every export and every chat message is drawn from this, never from another export."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from config.phrases import Phrase, say
from research.reporting.runlog import Publication, RunLog
from research.spec import Mode
from storage.runs.model import Shortfall

LONGEST_QUOTE = 500


class Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class Evidence(Part):
    source: int
    quote: str = Field(min_length=1, max_length=LONGEST_QUOTE)
    content_hash: str
    """Of the text that the run keeps, in which the quote runs from `start` to `end`."""
    start: int
    end: int
    anchor: str | None = None


class Cited(Part):
    evidence: tuple[Evidence, ...] = ()

    @property
    def source_numbers(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(each.source for each in self.evidence))


class Cell(Cited):
    """In a table that was put together from several passages. A label has text and no evidence."""

    text: str = ""
    """Empty when nothing was found."""

    @property
    def words(self) -> Phrase | str:
        return self.text or say("report.not_found")


class Claim(Cited):
    kind: Literal["sentence", "code", "table"] = "sentence"
    text: str
    rows: tuple[tuple[str, ...], ...] = ()
    """A table's cells, header first."""
    cells: tuple[tuple[Cell, ...], ...] = ()
    """The same cells, when each has evidence of its own. The first row and column are labels."""
    continues: bool = False
    """It goes on from the claim before, in the same paragraph."""
    listed: bool = False
    """It is in an item of a list."""

    @classmethod
    def table_of(cls, cells: Sequence[Sequence[Cell]], language: str) -> "Claim":
        missing = say("report.not_found").render(language)
        rows = tuple(tuple(cell.text or missing for cell in row) for row in cells)
        return cls(
            kind="table",
            text="\n".join(" | ".join(row) for row in rows),
            evidence=tuple(dict.fromkeys(each for row in cells for cell in row for each in cell.evidence)),
            rows=rows,
            cells=tuple(map(tuple, cells)),
        )


class Section(Part):
    heading: Phrase
    claims: tuple[Claim, ...]


class Contradiction(Part):
    first: Evidence
    second: Evidence


class Flagged(Part):
    """A claim that was kept out of the body."""

    text: str
    why: str
    """A code, such as `source_not_read`, `no_citation`, `number_differs` or `unsupported`."""
    detail: Phrase | None = None
    """The checker's own account, when it gave one."""


class Reference(Part):
    n: int
    url: str
    """A web address, or the name of a file."""
    title: str
    published: date | None = None
    fetched: datetime
    publication: Publication | None = None
    seen_by: str | None = None
    """The model that read it, when it is an image or a scan."""

    @property
    def is_on_the_web(self) -> bool:
        return self.url.lower().startswith(("http://", "https://"))


class Usage(Part):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None


class CheckerUsed(Part):
    name: str
    accuracy: Phrase | None = None
    """None when it has not been measured."""


class Authorship(Part):
    """How a draft that a model wrote was checked."""

    model: str
    checkers: tuple[CheckerUsed, ...] = ()
    rewritten: int = 0
    is_set_aside: bool = False
    """Its answer failed the check, so the report quotes its sources instead."""


class Approval(Part):
    by: str
    at: datetime


ReviewState = Literal["none", "passed", "revised", "objected", "pending"]


class Report(Part):
    title: str
    language: str = "en"
    mode: Mode = "research"
    answered: bool
    notice: Phrase | None = None
    """Said before anything else when there is no answer. `answer` then holds only the closest passages."""
    answer: tuple[Claim, ...] = ()
    sections: tuple[Section, ...] = ()
    contradictions: tuple[Contradiction, ...] = ()
    limitations: tuple[Phrase, ...] = ()
    sources: tuple[Reference, ...] = ()
    """Those that are cited, numbered from 1 in order of first use. The log has all that were read."""
    flagged: tuple[Flagged, ...] = ()
    story: tuple[str, ...] = ()
    """Paragraphs of fiction, which no footnote vouches for. Show them under `report.fiction_label`."""
    authorship: Authorship | None = None
    """None when every statement is its source's own wording."""
    review: ReviewState = "none"
    approval: Approval | None = None
    partial: Shortfall | None = None
    log: RunLog
    usage: Usage = Usage()

    @property
    def claims(self) -> tuple[Claim, ...]:
        return (*self.answer, *(claim for section in self.sections for claim in section.claims))

    @property
    def statement_count(self) -> int:
        """A cell with a footnote of its own counts as one."""
        cells = sum(bool(cell.evidence) for claim in self.claims for row in claim.cells for cell in row)
        return cells + sum(not claim.cells for claim in self.claims)

    def source(self, n: int) -> Reference:
        return next(reference for reference in self.sources if reference.n == n)


def paragraphs(claims: tuple[Claim, ...]) -> list[list[Claim]]:
    """Sentences that run on are one paragraph. Code and tables stand alone."""
    grouped: list[list[Claim]] = []
    for claim in claims:
        if grouped and claim.continues and claim.kind == grouped[-1][-1].kind == "sentence":
            grouped[-1].append(claim)
        else:
            grouped.append([claim])
    return grouped
