"""A checked draft and the record of its gathering, put together as the report."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import TypeVar

from config.abridging import abridged
from config.phrases import Phrase, say, sentences, verbatim
from research.brief import Brief
from research.report import Cited, Claim, Contradiction, Evidence, Reference, Report, Section
from research.reporting import shortfalls
from research.reporting.runlog import Reading, RunLog, Scores, Stage
from research.stages.checking import Checked
from research.writing.draft import Draft
from storage.runs.model import Finished, Shortfall

C = TypeVar("C", bound=Cited)

_LONGEST_TITLE = 200
_LONGEST_SUMMARY = 600


@dataclass(frozen=True)
class Dossier:
    """What is known of a run beside its draft."""

    log: RunLog
    """Evidence numbers its readings that are `ok`, from 1."""
    gaps: tuple[Phrase, ...] = ()
    """The parts of the question that were left without an answer."""
    cut_short: Shortfall | None = None
    coverage: float | None = None


def assemble(brief: Brief, checked: Checked, dossier: Dossier, stages: Sequence[Stage]) -> Report:
    draft, setbacks = checked.draft, shortfalls.setbacks(dossier.cut_short, stages)
    footnotes = _Footnotes([reading for reading in dossier.log.readings if reading.ok])
    answer = renumbered(draft.answer, footnotes.evidence)
    sections = [
        Section(heading=each.heading, claims=renumbered(each.claims, footnotes.evidence))
        for each in draft.sections
    ]
    contradictions = [
        Contradiction(first=footnotes.evidence(pair.first), second=footnotes.evidence(pair.second))
        for pair in draft.contradictions
    ]
    for evidence in draft.drawn_on:
        footnotes.evidence(evidence)
    report = Report(
        title=_title(brief, draft, partial=bool(setbacks)),
        language=brief.report_language,
        mode=brief.spec.mode,
        answered=draft.answered,
        notice=None if draft.answered else _no_answer(has_closest=bool(answer)),
        answer=answer,
        sections=tuple(sections),
        contradictions=tuple(contradictions),
        limitations=(
            *(each.detail for each in setbacks),
            *_limitations(brief, checked, dossier, footnotes.references),
        ),
        sources=footnotes.references,
        flagged=checked.flagged,
        story=draft.story,
        authorship=checked.authorship,
        partial=next(iter(setbacks), None),
        log=dossier.log,
    )
    log = replace(dossier.log, stages=tuple(stages), scores=_scores(report, brief, dossier))
    return report.model_copy(update={"log": log})


def without_findings(brief: Brief, why: Shortfall, log: RunLog) -> Report:
    return Report(
        title=_title(brief, Draft(False), partial=False),
        language=brief.report_language,
        answered=False,
        notice=why.detail,
        limitations=tuple(each.detail for each in shortfalls.setbacks(None, log.stages) if each != why),
        log=log,
    )


def finished(report: Report) -> Finished:
    read = sum(reading.ok for reading in report.log.readings)
    return Finished(report.model_dump_json().encode(), short_answer(report), read, report.partial)


def renumbered(claims: Iterable[Claim], moved: Callable[[Evidence], Evidence]) -> tuple[Claim, ...]:
    def with_moved(part: C) -> C:
        return part.model_copy(update={"evidence": tuple(map(moved, part.evidence))})

    return tuple(
        with_moved(claim).model_copy(
            update={"cells": tuple(tuple(map(with_moved, row)) for row in claim.cells)}
        )
        for claim in claims
    )


def short_answer(report: Report) -> str:
    if not report.answered:
        return say("research.not_answered").render(report.language)
    return abridged(" ".join(map(_in_a_line, report.answer)), _LONGEST_SUMMARY)


def _in_a_line(claim: Claim) -> str:
    """A table is told row by row, each cell with its column."""
    if len(claim.rows) < 2 or len(claim.rows[0]) < 2:
        return claim.text
    (_, *columns), *rows = claim.rows
    cells = (
        f"{label}, {column}: {value.removesuffix('.')}."
        for label, *values in rows
        for column, value in zip(columns, values, strict=False)
        if value
    )
    return " ".join(cells)


class _Footnotes:
    """Numbers the sources in order of first citation. A reference comes only from a reading."""

    def __init__(self, read: Sequence[Reading]) -> None:
        self._read = read
        self._numbers: dict[int, int] = {}

    @property
    def references(self) -> tuple[Reference, ...]:
        cited = ((n, self._read[place - 1]) for place, n in self._numbers.items())
        return tuple(
            Reference(
                n=n,
                url=each.url,
                title=each.title,
                published=each.published,
                fetched=each.at,
                publication=each.publication,
                seen_by=each.seen_by,
            )
            for n, each in cited
        )

    def evidence(self, evidence: Evidence) -> Evidence:
        n = self._numbers.setdefault(evidence.source, len(self._numbers) + 1)
        return evidence.model_copy(update={"source": n})


def _title(brief: Brief, draft: Draft, *, partial: bool) -> str:
    title = verbatim(abridged(draft.title or brief.spec.question, _LONGEST_TITLE))
    title = say("report.fiction_title", title=title) if draft.story else title
    return (say("report.partial_title", title=title) if partial else title).render(brief.report_language)


def _limitations(
    brief: Brief, checked: Checked, dossier: Dossier, cited: Sequence[Reference]
) -> Iterator[Phrase]:
    draft, spec = checked.draft, brief.spec
    is_quoted = not checked.authorship or checked.authorship.is_set_aside
    yield from spec.instructions.problems
    yield from dossier.gaps if draft.answered else ()
    yield from draft.limitations
    if draft.answered and len(cited) == 1 and not brief.is_summary:
        yield say("research.one_source")
    if (
        spec.mode == "novel"
        and not checked.authorship
        and not (spec.models and spec.models.candidates("writer"))
    ):
        yield say("crew.story_needs_a_model")
    yield from shortfalls.of_the_sources(brief, dossier.log, cited, is_quoted=is_quoted)


def _no_answer(*, has_closest: bool) -> Phrase:
    notice = say("research.not_answered")
    return sentences(notice, say("research.only_closest")) if has_closest else notice


def _scores(report: Report, brief: Brief, dossier: Dossier) -> Scores:
    kept, today = report.statement_count, report.log.started.date()
    ages = [max(0, (today - source.published).days) for source in report.sources if source.published]
    clean = [each.is_clean for each in report.log.readings if each.ok and each.is_clean is not None]
    rubric = [report.answered, bool(report.sections), len(report.sources) > 1, not report.partial]
    return Scores(
        citation_precision=kept / (kept + len(report.flagged)) if kept or report.flagged else None,
        coverage=dossier.coverage,
        pages_sanitised=fmean(clean) if clean else None,
        structure=fmean(rubric),
        median_age_days=round(median(ages)) if ages else None,
        age_matters=brief.age_matters,
    )
