"""One report against its task, and all of them against the targets."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean, median
from typing import Literal
from urllib.parse import unquote

import regex

from research.evaluation.tasks import Targets, Task
from research.report import Report
from research.reporting.runlog import Scores
from research.text.sentences import split_sentences

FIRST_SENTENCES = 5

Verdict = Literal["found", "missed", "wrongly_declined", "rightly_declined", "wrongly_answered", "no_report"]

_PLAIN_MARKS = str.maketrans("“”„‘’–—‐", '"""\'\'---')
_NOT_THE_PAGE = regex.compile(r"^https?://(?:www\.)?|^\./|#.*")


@dataclass(frozen=True)
class Result:
    task: Task
    report: Report | None
    """None when the run failed, or waits for a person."""

    @property
    def verdict(self) -> Verdict:
        if not self.report:
            return "no_report"
        if not self.task.answerable:
            return "wrongly_answered" if self.report.answered else "rightly_declined"
        if not self.report.answered:
            return "wrongly_declined"
        return "found" if opens_with(self.report, self.task.expected) else "missed"

    @property
    def cites_a_source(self) -> bool | None:
        """None when the task expects none in particular."""
        if not self.task.sources:
            return None
        cited = self.report.sources if self.report and self.report.answered else ()
        return any(is_source(each.url, expected) for each in cited for expected in self.task.sources)


@dataclass(frozen=True)
class Measure:
    name: str
    value: float | None
    """None when there was nothing to measure."""
    target: float | None
    """None when the value is only for information."""
    tasks: int
    is_a_ceiling: bool = False

    @property
    def is_met(self) -> bool | None:
        if self.value is None or self.target is None:
            return None
        value = round(self.value, 9)  # a mean of shares may fall short of its true value in the last digit
        return value <= self.target if self.is_a_ceiling else value >= self.target


def measures(results: Sequence[Result], targets: Targets) -> list[Measure]:
    answerable = [each for each in results if each.task.answerable]
    unanswerable = [each for each in results if not each.task.answerable]
    scores = [each.report.log.scores for each in results if each.report]

    def mean(name: str, values: Iterable[float | None], *, is_a_ceiling: bool = False) -> Measure:
        known = [value for value in values if value is not None]
        return Measure(
            name, fmean(known) if known else None, getattr(targets, name), len(known), is_a_ceiling
        )

    return [
        mean("answer_found", (each.verdict == "found" for each in answerable)),
        mean("source_cited", (each.cites_a_source for each in answerable)),
        mean("rightly_declined", (each.verdict == "rightly_declined" for each in unanswerable)),
        mean(
            "wrongly_declined", (each.verdict == "wrongly_declined" for each in answerable), is_a_ceiling=True
        ),
        mean("citation_precision", (each.citation_precision for each in scores)),
        mean("coverage", (each.report.log.scores.coverage for each in answerable if each.report)),
        mean("pages_sanitised", (each.pages_sanitised for each in scores)),
        _freshness(scores, targets.median_age_days),
    ]


def opening(report: Report) -> list[str]:
    """What a reader meets first. A table's row and a piece of code count as a sentence each."""
    return list(islice(_sentences(report), FIRST_SENTENCES))


def opens_with(report: Report, expected: Iterable[Iterable[str]]) -> bool:
    text = " ".join(opening(report))
    return all(any(stands_in(wording, text) for wording in part) for part in expected)


def stands_in(wording: str, text: str) -> bool:
    """Whatever the case, spacing and style of quotes. A number is not found inside a longer one."""
    wording = _plain(wording)
    before = r"(?<!\d[.,]?)" if wording[0].isdigit() else ""
    after = r"(?![.,]?\d)" if wording[-1].isdigit() else ""
    return bool(regex.search(before + regex.escape(wording) + after, _plain(text)))


def is_source(url: str, expected: str) -> bool:
    """Either may be the other's end, so that one task serves for a site and for a folder that copies it."""
    shorter, longer = sorted(map(_path, (url, expected)), key=len)
    return longer.endswith(shorter)


def _freshness(scores: Sequence[Scores], target: int) -> Measure:
    """Only questions on recent events are held to the target."""
    dated = [each for each in scores if each.median_age_days is not None]
    recent = [each for each in dated if each.age_matters]
    ages = [each.median_age_days or 0 for each in recent or dated]
    age = median(ages) if ages else None
    return Measure("median_age_days", age, target if recent else None, len(ages), is_a_ceiling=True)


def _sentences(report: Report) -> Iterator[str]:
    for claim in report.claims:
        match claim.kind:
            case "sentence":
                yield from split_sentences(claim.text)
            case "table":
                yield from claim.text.split("\n")
            case "code":
                yield claim.text


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_MARKS).split())


def _path(address: str) -> str:
    return "/" + _plain(unquote(_NOT_THE_PAGE.sub("", address.replace("\\", "/")))).strip("/")
