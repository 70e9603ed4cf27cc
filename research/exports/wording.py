"""The product's own words in a report, shared by the exports."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from config.phrases import LANGUAGES, Phrase, say, sentences, verbatim
from research.report import Cell as CitedCell
from research.report import CheckerUsed, Claim, Evidence, Flagged, Reference, Report
from research.reporting.runlog import TARGET_AGE_DAYS, TARGETS, Query, Reading, RunLog, Scores, Stage

_HASH_SHOWN = 12

Cell = Phrase | str


@dataclass(frozen=True)
class LogTable:
    title: Phrase
    columns: tuple[str, ...]
    rows: list[tuple[Cell, ...]]

    @property
    def header(self) -> list[Phrase]:
        return [say(f"report.column_{name}") for name in self.columns]


def own_language(report: Report, wanted: str | None) -> str:
    language = (wanted or report.language).partition("-")[0].lower()
    return language if language in LANGUAGES else "en"


def dates(source: Reference) -> Phrase:
    fetched = source.fetched.date().isoformat()
    if source.published:
        return say("report.published_and_read", published=source.published.isoformat(), fetched=fetched)
    return say("report.read_on", fetched=fetched)


def source_notes(source: Reference) -> Phrase:
    if source.seen_by:
        return say("report.dates_and_seen_by", dates=dates(source), model=source.seen_by)
    return dates(source)


def further_quotes(evidence: Iterable[Evidence], statement: str) -> list[str]:
    """For paper, where a quote that only repeats its statement would fill the page twice."""
    said = " ".join(statement.split())
    quotes = dict.fromkeys(" ".join(each.quote.split()) for each in evidence)
    return [quote for quote in quotes if quote not in said]


def quotes_from(report: Report, source: Reference) -> list[str]:
    cells = [cell for claim in report.claims for row in claim.cells for cell in row]
    cited: list[Claim | CitedCell] = [*(claim for claim in report.claims if not claim.cells), *cells]
    quotes = (further_quotes((e for e in each.evidence if e.source == source.n), each.text) for each in cited)
    return [*dict.fromkeys(quote for some in quotes for quote in some)]


def answer_heading(report: Report) -> Phrase:
    if not report.answered:
        return say("report.closest")
    if report.story:
        return say("report.facts_of_the_story")
    return say("report.abstract" if report.mode == "arxiv" else "report.answer")


def why_flagged(flagged: Flagged) -> Phrase:
    return flagged.detail or say(f"report.flagged_{flagged.why}")


def how_checked(report: Report) -> Phrase:
    by, counts = report.authorship, {"kept": report.statement_count, "kept_out": len(report.flagged)}
    if by and not by.is_set_aside:
        said = [say("report.written_by", model=by.model, rewritten=by.rewritten, **counts)]
    else:
        said = [say("report.how_checked", **counts)]
    said += map(_checker, by.checkers if by else ())
    if by and not by.checkers:
        said.append(say("report.rules_alone"))
    if report.review != "none":
        said.append(say(f"report.review_{report.review}"))
    if report.approval:
        said.append(
            say("report.approved", by=report.approval.by, at=f"{report.approval.at:%Y-%m-%d %H:%M} UTC")
        )
    return sentences(*said)


def _checker(used: CheckerUsed) -> Phrase:
    name = (
        say("report.word_checker") if used.name == "words" else say("report.model_checker", model=used.name)
    )
    if used.accuracy:
        return say("report.checker_measured", checker=name, accuracy=used.accuracy)
    return say("report.checker_unmeasured", checker=name)


def run_line(log: RunLog) -> Phrase:
    return say(
        "report.run_line",
        run=log.run_id,
        depth=say(f"report.depth_{log.depth}"),
        started=f"{log.started:%Y-%m-%d %H:%M} UTC",
        read=sum(reading.ok for reading in log.readings),
    )


def log_tables(log: RunLog) -> list[LogTable]:
    stages: list[tuple[Cell, ...]] = [
        (
            say(f"stage.{each.name}"),
            f"{each.seconds:.2f}",
            _workers(each),
            each.verdict or "",
        )
        for each in log.stages
    ]
    tables = [
        LogTable(say("report.queries"), ("query", "results", "notes"), [*map(_query, log.queries)]),
        LogTable(say("report.pages"), ("address", "outcome", "hash"), [*map(_reading, log.readings)]),
        LogTable(say("report.sanitised"), ("removed", "count"), _sanitised(log)),
        LogTable(say("report.stages"), ("stage", "seconds", "done_by", "verdict"), stages),
        LogTable(say("report.scores"), ("score", "value", "target"), _scores(log.scores)),
    ]
    return [table for table in tables if table.rows]


def _workers(stage: Stage) -> Phrase:
    named = [
        say("report.worker", role=say(f"report.role_{role}"), model=model) for role, model in stage.workers
    ]
    return sentences(*named) if named else say("report.no_model")


def _query(query: Query) -> tuple[Cell, ...]:
    notes = []
    for attempt in query.attempts:
        notes.append(say(f"report.provider_{attempt.result}", provider=attempt.provider))
        notes += [attempt.detail] if attempt.detail else []
    return query.text, str(query.hit_count), sentences(*notes) if notes else ""


def _reading(reading: Reading) -> tuple[Cell, ...]:
    code = f"{reading.code} ({reading.status})" if reading.status else reading.code
    notes = [reading.detail] if reading.detail else []
    if reading.waited_seconds >= 1:
        notes.append(say("report.waited", seconds=round(reading.waited_seconds)))
    return (
        reading.url,
        sentences(verbatim(f"{code}:" if notes else code), *notes),
        (reading.content_hash or "")[:_HASH_SHOWN],
    )


def _sanitised(log: RunLog) -> list[tuple[Cell, ...]]:
    removed = sum((Counter(reading.sanitised) for reading in log.readings), Counter[str]())
    return [(say(f"report.removed_{kind}"), str(count)) for kind, count in sorted(removed.items())]


def _scores(scores: Scores) -> list[tuple[Cell, ...]]:
    unknown = say("report.unknown")
    rows: list[tuple[Cell, ...]] = []
    for name, target in TARGETS.items():
        share = getattr(scores, name)
        rows.append((say(f"report.{name}"), unknown if share is None else f"{share:.0%}", f"{target:.0%}"))
    age = unknown if scores.median_age_days is None else str(scores.median_age_days)
    age_target = str(TARGET_AGE_DAYS) if scores.age_matters else say("report.for_information")
    return [*rows, (say("report.median_age"), age, age_target)]
