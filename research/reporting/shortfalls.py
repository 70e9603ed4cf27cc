"""What a run must admit: why it has no report, or what its report lacks."""

from collections.abc import Iterator, Sequence

from config.phrases import Phrase, say, sentences
from research.brief import Brief
from research.claims import unknown_facts
from research.evidence.asking import Question
from research.report import Reference
from research.reporting.runlog import Query, Reading, RunLog, Stage
from research.stages.gathering import Gathered
from research.stages.planning import Plan
from storage.runs.model import Shortfall

FEWEST_DEEP_SOURCES = 3

_NAMED = 5  # the run log has the rest


def failure(brief: Brief, gathered: Gathered) -> Shortfall | None:
    """Why nothing should be written."""
    spec, read = brief.spec, sum(reading.ok for reading in gathered.readings)
    if gathered.obstacle:
        return Shortfall("no_search", gathered.obstacle)
    if not read:
        return gathered.cut_short or _why_nothing_was_read(gathered)
    scope = spec.scope
    web_only = scope.web and not (scope.library or scope.corpus or scope.attachments or scope.links)
    must_be_thorough = spec.depth == "deep" and web_only and not (spec.allow_thin or spec.is_follow_up)
    if must_be_thorough and read < min(FEWEST_DEEP_SOURCES, brief.source_limit) and not gathered.cut_short:
        return Shortfall(
            "too_few_sources", say("research.too_few_sources", needed=FEWEST_DEEP_SOURCES, read=read)
        )
    return None


def gaps(brief: Brief, plan: Plan, gathered: Gathered) -> tuple[Phrase, ...]:
    """Each task that did not pass. A planner's words are shown only if they bring no fact of their own."""
    findings = {finding.question: finding for finding in gathered.findings}
    planned = {task.question for task in plan.tasks if task.reason == "planned"}
    evidence = (
        text for each in gathered.findings for quote in each.quotes for text in (quote.text, *quote.context)
    )
    allowed = [*brief.askers_words, *evidence]

    def gap(question: Question) -> Phrase:
        task = say("research.quoted", text=question.text)
        if question in planned and unknown_facts(question.text, allowed):
            task = say("crew.numbered_task", number=plan.facets.index(question) + 1)
        finding = findings.get(question)
        if finding and finding.quotes:
            return say(f"crew.task_{finding.grade}", task=task)
        return say("research.part_unanswered", task=task)

    return tuple(map(gap, gathered.unmet))


def setbacks(cut_short: Shortfall | None, stages: Sequence[Stage]) -> list[Shortfall]:
    """Each limit once, and each failure of a model once with all that came of it. Limits come first."""
    noted = [each for stage in stages for each in stage.setbacks]
    limits = {each.reason: Shortfall(each.reason, each.cause) for each in reversed(noted) if not each.effect}
    if cut_short:
        limits = {cut_short.reason: cut_short} | {k: v for k, v in limits.items() if k != cut_short.reason}
    failures: dict[str, tuple[Phrase, dict[str, Phrase]]] = {}
    for each in noted:
        if each.effect:
            failures.setdefault(str(each.cause), (each.cause, {}))[1][each.effect.key] = each.effect
    told = (sentences(cause, *effects.values()) for cause, effects in failures.values())
    return [*limits.values(), *(Shortfall("model_failed", each) for each in told)]


def of_the_sources(
    brief: Brief, log: RunLog, cited: Sequence[Reference], *, is_quoted: bool
) -> Iterator[Phrase]:
    wanted = brief.report_language.partition("-")[0].lower()
    if cited and is_quoted and wanted != brief.language:
        yield say("research.not_translated", language=wanted)
    yield from (say("crew.seen_by", source=each.url, model=each.seen_by) for each in cited if each.seen_by)
    yield from _provider_troubles(log.queries)
    if failed := [query for query in log.queries if query.failed]:
        yield say("research.queries_failed", queries=_quoted(failed[:_NAMED]))
    yield from _unread(log.readings)


def _why_nothing_was_read(gathered: Gathered) -> Shortfall:
    queries = gathered.queries
    if gathered.readings and (not queries or any(query.hit_count for query in queries)):
        return Shortfall(
            "nothing_readable", say("research.nothing_readable", why=sentences(*_unread(gathered.readings)))
        )
    if queries and all(query.failed for query in queries):
        return Shortfall(
            "search_failed", sentences(say("research.search_failed"), *_provider_troubles(queries))
        )
    return Shortfall("no_results", say("research.no_results", queries=_quoted(queries)))


def _provider_troubles(queries: Sequence[Query]) -> list[Phrase]:
    """Once for each provider, in its own words."""
    attempts = [attempt for query in reversed(queries) for attempt in query.attempts]
    attempts.sort(
        key=lambda attempt: attempt.result != "resting"
    )  # the failure says more than the rest after it
    troubles = {attempt.provider: attempt.detail for attempt in attempts if attempt.detail}
    return [say("research.provider_said", provider=name, why=why) for name, why in troubles.items()]


def _unread(readings: Sequence[Reading]) -> Iterator[Phrase]:
    failed = [reading for reading in readings if reading.code not in ("ok", "mirror")]
    for reading in failed[:_NAMED]:
        yield say("research.unread", url=reading.url, why=reading.detail or reading.code)
    if len(failed) > _NAMED:
        yield say("research.more_unread", number=len(failed) - _NAMED)


def _quoted(queries: Sequence[Query]) -> str:
    return ", ".join(dict.fromkeys(f"“{query.text}”" for query in queries))
