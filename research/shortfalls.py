"""What a run must admit: why it has no report, or what its report lacks."""

from collections.abc import Iterator, Sequence

from config.phrases import Phrase, say, sentences
from research.brief import Brief
from research.gathering import Gathered
from research.runlog import Query, Reading
from research.writing.draft import Draft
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


def limitations(brief: Brief, gathered: Gathered, draft: Draft, cited: int) -> Iterator[Phrase]:
    if gathered.cut_short:
        yield gathered.cut_short.detail
    if draft.answered:
        yield from (say("research.part_unanswered", question=each.text) for each in gathered.unmet)
    yield from draft.limitations
    if draft.answered and cited == 1 and not brief.is_summary:
        yield say("research.one_source")
    wanted = (brief.spec.language or brief.language).partition("-")[0].lower()
    if cited and wanted != brief.language:
        yield say("research.not_translated", language=wanted)
    yield from _provider_troubles(gathered.queries)
    if failed := [query for query in gathered.queries if query.failed]:
        yield say("research.queries_failed", queries=_quoted(failed[:_NAMED]))
    yield from _unread(gathered.readings)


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
