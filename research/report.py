"""A report as data. Every export and every chat message is drawn from this, never from another export."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from config.phrases import Phrase
from research.runlog import RunLog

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


class Claim(Part):
    kind: Literal["sentence", "code", "table"] = "sentence"
    text: str
    evidence: tuple[Evidence, ...]
    rows: tuple[tuple[str, ...], ...] = ()
    """A table's cells, header first."""
    continues: bool = False
    """It goes on from the claim before, in the same paragraph."""
    listed: bool = False
    """It is in an item of a list."""

    @property
    def source_numbers(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(each.source for each in self.evidence))


class Section(Part):
    heading: Phrase
    claims: tuple[Claim, ...]


class Contradiction(Part):
    first: Evidence
    second: Evidence


class Flagged(Part):
    """A claim that was kept out of the body."""

    text: str
    why: Literal["source_not_read", "quote_not_in_source"]


class Reference(Part):
    n: int
    url: str
    """A web address, or the name of a file."""
    title: str
    published: date | None = None
    fetched: datetime

    @property
    def is_on_the_web(self) -> bool:
        return self.url.lower().startswith(("http://", "https://"))


class Usage(Part):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None


class Report(Part):
    title: str
    language: str = "en"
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
    log: RunLog
    usage: Usage = Usage()

    @property
    def claims(self) -> tuple[Claim, ...]:
        return (*self.answer, *(claim for section in self.sections for claim in section.claims))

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
