"""A checked draft and the record of its gathering, put together as the report."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean, median

from config.phrases import Phrase, say, sentences
from research import shortfalls
from research.brief import Brief
from research.checking import Checked
from research.gathering import Gathered
from research.planning import Plan
from research.report import Claim, Contradiction, Evidence, Reference, Report, Section
from research.runlog import Reading, RunLog, Scores
from storage.runs.model import Shortfall

_LONGEST_TITLE = 200
_LONGEST_SUMMARY = 600


def assemble(brief: Brief, plan: Plan, gathered: Gathered, checked: Checked, log: RunLog) -> Report:
    draft = checked.draft
    footnotes = _Footnotes([reading for reading in gathered.readings if reading.ok])
    answer = footnotes.claims(draft.answer)
    sections = [
        Section(heading=each.heading, claims=footnotes.claims(each.claims)) for each in draft.sections
    ]
    contradictions = [
        Contradiction(first=footnotes.evidence(pair.first), second=footnotes.evidence(pair.second))
        for pair in draft.contradictions
    ]
    report = Report(
        title=_title(brief, partial=gathered.cut_short is not None),
        language=brief.spec.language or brief.language,
        answered=draft.answered,
        notice=None if draft.answered else _no_answer(has_closest=bool(answer)),
        answer=answer,
        sections=tuple(sections),
        contradictions=tuple(contradictions),
        limitations=tuple(shortfalls.limitations(brief, gathered, draft, len(footnotes.references))),
        sources=footnotes.references,
        flagged=checked.flagged,
        log=log,
    )
    return report.model_copy(update={"log": replace(log, scores=_scores(report, brief, plan, gathered))})


def without_findings(brief: Brief, why: Shortfall, log: RunLog) -> Report:
    language = brief.spec.language or brief.language
    return Report(
        title=_title(brief, partial=False), language=language, answered=False, notice=why.detail, log=log
    )


def short_answer(report: Report) -> str:
    if not report.answered:
        return say("research.not_answered").render(report.language)
    return _shortened(" ".join(claim.text for claim in report.answer), _LONGEST_SUMMARY)


class _Footnotes:
    """Numbers the sources in order of first citation. A reference comes only from a reading."""

    def __init__(self, read: Sequence[Reading]) -> None:
        self._read = read
        self._numbers: dict[int, int] = {}

    @property
    def references(self) -> tuple[Reference, ...]:
        cited = ((n, self._read[place - 1]) for place, n in self._numbers.items())
        return tuple(
            Reference(n=n, url=each.url, title=each.title, published=each.published, fetched=each.at)
            for n, each in cited
        )

    def evidence(self, evidence: Evidence) -> Evidence:
        n = self._numbers.setdefault(evidence.source, len(self._numbers) + 1)
        return evidence.model_copy(update={"source": n})

    def claims(self, claims: Iterable[Claim]) -> tuple[Claim, ...]:
        return tuple(
            each.model_copy(update={"evidence": (*map(self.evidence, each.evidence),)}) for each in claims
        )


def _title(brief: Brief, *, partial: bool) -> str:
    title = _shortened(brief.spec.question, _LONGEST_TITLE)
    language = brief.spec.language or brief.language
    return say("report.partial_title", title=title).render(language) if partial else title


def _no_answer(*, has_closest: bool) -> Phrase:
    notice = say("research.not_answered")
    return sentences(notice, say("research.only_closest")) if has_closest else notice


def _scores(report: Report, brief: Brief, plan: Plan, gathered: Gathered) -> Scores:
    kept, today = len(report.claims), report.log.started.date()
    ages = [max(0, (today - source.published).days) for source in report.sources if source.published]
    rubric = [report.answered, bool(report.sections), len(report.sources) > 1, not gathered.cut_short]
    return Scores(
        citation_precision=kept / (kept + len(report.flagged)) if kept or report.flagged else None,
        coverage=None if brief.is_summary else 1 - len(gathered.unmet) / len(plan.facets),
        # Every way to a source passes the extractor, which sanitises, so this is 1 whenever one was read.
        pages_sanitised=1 if any(reading.ok for reading in gathered.readings) else None,
        structure=fmean(rubric),
        median_age_days=round(median(ages)) if ages else None,
        age_matters=brief.age_matters,
    )


def _shortened(text: str, limit: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[: limit - 1].rsplit(' ', 1)[0]}…"
