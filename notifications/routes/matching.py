"""Which routes take an event, how much they are told, and when. All of it is pure."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from zoneinfo import ZoneInfo

from config.phrases import Phrase, say
from config.settings.alerts import EVENTS, SEVERITIES, Matcher, Route, Severity
from storage.runs.model import Run


def routes_for(routes: Sequence[Route], event: str, run: Run | None) -> list[Route]:
    return [route for route in routes if mismatch(route, event, run) is None]


def mismatch(matcher: Matcher, event: str, run: Run | None) -> str | None:
    """The first of the options that turns the event away."""
    passes = {
        "events": any(fnmatchcase(event, pattern) for pattern in matcher.events),
        "severity": is_at_least(matcher.severity, event),
        "kinds": not matcher.kinds or (run and run.kind in matcher.kinds),
        "projects": not matcher.projects or (run and run.project in matcher.projects),
        "origins": not matcher.origins or (run and run.origin in matcher.origins),
        "askers": not matcher.askers or (run and run.asker in matcher.askers),
    }
    return next((option for option, passed in passes.items() if not passed), None)


def why_not_taken(route: Route, event: str, run: Run | None) -> Phrase | None:
    option = mismatch(route, event, run)
    return say("routes.takes_only", what=_condition(route, option)) if option else None


def described(matcher: Matcher) -> Phrase:
    """Such as `run.failed · runs of project legal`."""
    narrowing = [
        name for name, field in Matcher.model_fields.items() if getattr(matcher, name) != field.default
    ]
    first, *rest = [_condition(matcher, option) for option in narrowing] or [say("routes.every_alert")]
    for condition in rest:
        first = say("common.dotted", first=first, rest=condition)
    return first


def _condition(matcher: Matcher, option: str) -> Phrase:
    value = getattr(matcher, option)
    return say(
        f"routes.only_{option}", values=value if isinstance(value, str) else ", ".join(map(str, value))
    )


def is_at_least(severity: Severity, event: str) -> bool:
    return SEVERITIES.index(EVENTS[event]) >= SEVERITIES.index(severity)


def is_told_in_full(route: Route, run: Run | None) -> bool:
    return run is None or (route.content and (route.include_private or not run.private))


def held_until(route: Route, now: datetime, default_zone: str) -> datetime | None:
    """When an alert raised now may go out, in the route's time zone. None for at once."""
    moment = (now + timedelta(seconds=route.group_seconds)).astimezone(
        ZoneInfo(route.timezone or default_zone)
    )
    quiet = route.quiet_hours
    if quiet and moment.time() in quiet:
        day = moment.date() + timedelta(days=moment.time() >= quiet.end)
        # The fold is kept so that, on the night when an hour repeats, the end is not in the past.
        return datetime.combine(day, quiet.end.replace(fold=moment.fold), moment.tzinfo)
    return moment if route.group_seconds else None
