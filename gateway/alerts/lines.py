"""A route and a silence in a line each, for chat and the command line."""

from config.clock import zoned_time
from config.durations import duration
from config.phrases import Phrase, say, sentences
from config.settings.alerts import Route
from gateway.alerts.service import Alerting
from notifications.alerts import mishaps
from notifications.routes import silences
from notifications.routes.explaining import Verdict
from notifications.routes.matching import described
from notifications.routes.silences import Silence
from storage.transactions import Reader


def route_line(
    reader: Reader, alerting: Alerting, route: Route, timezone: str, *, leads_here: bool = False
) -> Phrase:
    ends = [each.ends_at for each in silences.active(reader) if each.is_on(route.name)]
    remarks = (
        *remarks_on(route),
        alerting.routes.is_in_file(route) and say("routing.from_file"),
        ends and say("routing.under_a_silence", until=zoned_time(max(ends), timezone)),
        mishaps.is_failing(reader, route.name) and say("routing.is_failing"),
    )
    wording = "routing.route_line_here" if leads_here else "routing.route_line"
    line = say(wording, name=route.name, to=str(route.to), what=described(route))
    return sentences(line, *(each for each in remarks if isinstance(each, Phrase)))


def remarks_on(route: Route) -> list[Phrase]:
    """Those of its options that are not as usual."""
    remarks = (
        route.group_seconds and say("routing.grouped", time=duration(route.group_seconds)),
        route.quiet_hours
        and say("routing.quiet", hours=f"{route.quiet_hours} {route.timezone or ''}".strip()),
        not route.content and say("routing.without_content"),
        route.include_private and say("routing.with_private"),
        route.fallback and say("routing.falls_back", name=route.fallback),
    )
    return [each for each in remarks if isinstance(each, Phrase)]


def silence_line(silence: Silence, timezone: str) -> Phrase:
    until = zoned_time(silence.ends_at, timezone)
    line = say("routing.silence_line", id=silence.id, what=silence.scope, until=until, author=silence.author)
    return sentences(line, say("routing.reason", reason=silence.reason)) if silence.reason else line


def verdict_lines(verdicts: list[Verdict]) -> list[Phrase]:
    lines = [
        say(
            "routing.goes_to" if each.is_sent else "routing.not_to",
            name=each.route.name,
            to=str(each.route.to),
            why=each.why,
        )
        for each in verdicts
    ]
    return lines if any(each.is_sent for each in verdicts) else [say("routing.goes_nowhere"), *lines]
