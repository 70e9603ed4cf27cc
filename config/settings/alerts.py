"""The events, and the routes that their alerts take. See docs/routes.md."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from datetime import time
from fnmatch import fnmatchcase
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field, PlainSerializer

from config.addresses import PLATFORMS, TERMINAL, Address
from config.errors import Invalid
from config.hooks import HOOKS, Hook
from config.phrases import say
from config.settings.section import Many, Section, TimeZone, WrittenAccount, written
from config.spelling import suggestion

Severity = Literal["info", "warning", "error"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

EVENTS: dict[str, Severity] = {
    "run.completed": "info",
    "run.partial": "warning",
    "run.failed": "error",
    "run.cancelled": "info",
    "run.interrupted": "warning",
    "run.waiting": "info",
    "run.stalled": "warning",
    "run.recovered": "info",
    "watch.changed": "info",
    "provider.low_credit": "warning",
    "provider.payment_required": "error",
    "provider.rate_limited": "warning",
    "provider.auth_failed": "error",
    "provider.unavailable": "warning",
    "provider.allowance_spent": "warning",
    "provider.recovered": "info",
    "adapter.down": "warning",
    "adapter.recovered": "info",
    "route.failing": "warning",
    "delivery.unsettled": "warning",
    "storage.low": "warning",
    "vault.failed": "warning",
    "monitor.failed": "error",
}
KINDS = ("research", "swarm", "crawl", "library", "watch")
ORIGINS = (*PLATFORMS, TERMINAL, "cli", "api", "panel", "mcp", "schedule")

# What a receipt names as its route when the message took none that an admin made.
REPLY, ADMINS, ASKER, NOTIFY = BUILT_IN = ("reply", "admins", "asker", "notify")
_UNSEEN = re.compile(r"[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_JOINERS = re.compile(r"[\u200c\u200d\U000e0020-\U000e007f]")  # of emoji and flags, and in Persian words


@dataclass(frozen=True)
class QuietHours:
    start: time
    end: time

    @classmethod
    def parse(cls, text: str) -> "QuietHours":
        clock = r"\s*([01]?[0-9]|2[0-3]|24(?=:00)):([0-5][0-9])\s*"
        if found := re.fullmatch(f"{clock}[-\u2010-\u2014\u2212]{clock}", text):
            start, end = (time(int(found[at]) % 24, int(found[at + 1])) for at in (1, 3))
            if start != end:
                return cls(start, end)
        raise Invalid(say("routes.bad_quiet_hours", typed=text))

    def __contains__(self, moment: time) -> bool:
        if self.start < self.end:
            return self.start <= moment < self.end
        return moment >= self.start or moment < self.end

    def __str__(self) -> str:
        return f"{self.start:%H:%M}-{self.end:%H:%M}"


def _target(text: str) -> Address:
    kind, _, url = (each.strip() for each in text.partition(":"))
    if kind.lower() in HOOKS:
        return Hook.of(kind.lower(), url)
    if "://" in text:
        raise Invalid(say("routes.url_without_kind"))
    return Address.parse(text)


def _event_pattern(typed: str) -> str:
    pattern = typed.lower()
    if any(fnmatchcase(event, pattern) for event in EVENTS):
        return pattern
    families = sorted({f"{event.partition('.')[0]}.*" for event in EVENTS})
    names = families if "*" in pattern or f"{pattern}.*" in families else [*EVENTS]
    raise Invalid(say("routes.unknown_event", typed=typed, mend=suggestion(typed, names)))


def _one_of(names: Collection[str], complaint: str) -> AfterValidator:
    def check(typed: str) -> str:
        if typed.lower() not in names:
            raise Invalid(say(complaint, typed=typed, mend=suggestion(typed, names)))
        return typed.lower()

    return AfterValidator(check)


def plain_name(typed: str) -> str:
    """Without what a keyboard or a paste adds unseen: odd spaces, and marks of direction."""
    spaced = "".join(" " if unicodedata.category(letter) == "Zs" else letter for letter in typed)
    return re.sub(" +", " ", _UNSEEN.sub("", unicodedata.normalize("NFC", spaced))).strip()


def _route_name(typed: str) -> str:
    name = plain_name(typed)
    visible = _JOINERS.sub("", name)
    if not (visible.strip() and visible.isprintable()):
        raise Invalid(say("routes.bad_name"))
    if name.lower() in BUILT_IN:
        raise Invalid(say("routes.reserved_name", name=name))
    return name


RouteName = Annotated[str, Field(max_length=64), AfterValidator(_route_name)]


class Matcher(Section):
    """Which alerts a route or a silence is about."""

    events: Many[Annotated[str, AfterValidator(_event_pattern)]] = ("*",)
    """The events that it takes, such as `run.failed` or `run.*`."""
    severity: Severity = "info"
    """The least severity that it takes."""
    kinds: Many[Annotated[str, _one_of(KINDS, "routes.unknown_kind")]] = ()
    """When set, only alerts about runs of these kinds, such as `research`."""
    projects: Many[str] = ()
    """When set, only alerts about runs of these projects."""
    origins: Many[Annotated[str, _one_of(ORIGINS, "routes.unknown_origin")]] = ()
    """When set, only alerts about runs asked there: a platform, `terminal`, `cli` or `api`."""
    askers: Many[WrittenAccount] = ()
    """When set, only alerts about these people's runs."""


class Route(Matcher):
    name: RouteName
    """A name of your choice, shown on receipts."""
    to: Annotated[Address, written(_target), PlainSerializer(str)]
    """Where its alerts go: a chat, `terminal`, `webhook:URL` or `apprise:URL`."""
    group_seconds: int = Field(0, ge=0, le=86_400)
    """How long an alert waits for others, to go out with them as one message."""
    quiet_hours: Annotated[QuietHours, written(QuietHours.parse), PlainSerializer(str)] | None = None
    """Hours such as `22:00-07:00`, whose alerts are kept until they end."""
    timezone: TimeZone | None = None
    """The time zone of the quiet hours. Unset: `chat.timezone`."""
    content: bool = True
    """With `false`, an alert about a run is the bare fact, without question, asker or answer."""
    include_private: bool = False
    """With `true`, a run that was asked in private is told in full and not as the bare fact."""
    fallback: Annotated[str, AfterValidator(plain_name)] | None = None
    """The route that gets an alert when this one's destination refuses it or stays unreachable."""


def _consistent(routes: tuple[Route, ...]) -> tuple[Route, ...]:
    fallbacks: dict[str, str | None] = {}
    for route in routes:
        if route.name in fallbacks:
            raise Invalid(say("routes.duplicate_name", name=route.name))
        fallbacks[route.name] = route.fallback
    for name in fallbacks:
        follow_fallbacks(name, fallbacks)
    return routes


def follow_fallbacks(first: str, fallbacks: dict[str, str | None]) -> None:
    """Refuses a chain that names no route, or that has no end."""
    chain = [first]
    while (following := fallbacks[chain[-1]]) is not None:
        if following not in fallbacks:
            others = [name for name in fallbacks if name != chain[-1]]
            mend = suggestion(following, others) if others else say("routes.add_the_route")
            raise Invalid(say("routes.unknown_fallback", name=chain[-1], typed=following, mend=mend))
        if following in chain:
            raise Invalid(say("routes.circular_fallback", chain=" → ".join([*chain, following])))
        chain.append(following)


Routes = Annotated[tuple[Route, ...], AfterValidator(_consistent)]
