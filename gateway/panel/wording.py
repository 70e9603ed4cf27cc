"""Phrases, numbers and times as a page shows them, in one language and time zone."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from babel import dates, numbers, units
from markupsafe import Markup, escape

from config.phrases import Language, Phrase

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\u200f\u202b\u202e\u2067\ufb1d-\ufdff\ufe70-\ufefc]")
_ISOLATES = re.compile("[\u2066-\u2069]")
_RECENT = timedelta(days=7)
_SIZES = ("byte", "kilobyte", "megabyte", "gigabyte")


@dataclass(frozen=True)
class Wording:
    language: Language
    zone: ZoneInfo
    now: datetime

    @property
    def direction(self) -> str:
        return "rtl" if self.language == "ar" else "ltr"

    def phrase(self, phrase: Phrase) -> Markup:
        return Markup().join(
            Markup('<code dir="ltr">{}</code>').format(_ISOLATES.sub("", text)) if is_code else escape(text)
            for text, is_code in self._isolated(phrase).pieces(self.language)
        )

    def t(self, key: str, /, **values: str | int | float | Phrase) -> Markup:
        return self.phrase(Phrase(key, values))

    def number(self, value: float) -> str:
        return numbers.format_decimal(value, locale="en")

    def money(self, usd: float | None) -> Markup:
        """Unknown is not zero, and a fraction of a cent is not nothing."""
        if usd is None:
            return self.t("panel.unknown")
        return Markup('<bdi dir="ltr">{}</bdi>').format(f"${usd:.4f}" if 0 < usd < 0.01 else f"${usd:,.2f}")

    def size(self, count: float) -> str:
        step = 0
        while count >= 1000 and step < len(_SIZES) - 1:
            count, step = count / 1000, step + 1
        length: Literal["short", "long"] = "short" if step else "long"  # the short "byte" has no plural
        return units.format_unit(count, _SIZES[step], length, "#,##0.#", self.language)

    def duration(self, seconds: float) -> str:
        if seconds < 60:
            digits = "0.#" if seconds < 10 else "0"
            return units.format_unit(round(seconds, 1), "second", "short", digits, self.language)
        return dates.format_timedelta(
            timedelta(seconds=seconds), threshold=1.5, format="short", locale=self.language
        )

    def day(self, day: date) -> str:
        local = day.astimezone(self.zone) if isinstance(day, datetime) else day
        return dates.format_date(local, "d MMM y", self.language)

    def moment(self, moment: datetime) -> Markup:
        return _time(moment, self._in_full(moment), self._in_full(moment, zone=True))

    def ago(self, moment: datetime) -> Markup:
        """Such as "3 hours ago" or "in 2 days". Further off than a week it is the day."""
        distance = moment - self.now
        if abs(distance) < timedelta(minutes=1):
            words = str(self.t("panel.just_now" if distance <= timedelta(seconds=1) else "panel.in_a_moment"))
        elif abs(distance) < _RECENT:
            words = dates.format_timedelta(distance, threshold=1, add_direction=True, locale=self.language)
        else:
            words = self.day(moment)
        return _time(moment, words, self._in_full(moment, zone=True))

    def _in_full(self, moment: datetime, *, zone: bool = False) -> str:
        return f"{self.day(moment)} {moment.astimezone(self.zone):%H:%M}" + (f" {self.zone}" if zone else "")

    def _isolated(self, phrase: Phrase) -> Phrase:
        """A value that runs the other way must not reorder the sentence around it."""
        values = dict(phrase.values)
        for name, value in values.items():
            if isinstance(value, Phrase):
                values[name] = self._isolated(value)
            elif isinstance(value, str) and (self.direction == "rtl" or _RIGHT_TO_LEFT.search(value)):
                values[name] = f"\u2068{_ISOLATES.sub('', value)}\u2069"
        return Phrase(phrase.key, values)


def host_of(url: str) -> str | None:
    """None unless it is a web address, and so safe to link to."""
    if not url.lower().startswith(("http://", "https://")):
        return None
    try:
        host = urlsplit(url).hostname
    except ValueError:
        return None
    return host.removeprefix("www.") if host else None


def _time(moment: datetime, words: str, title: str) -> Markup:
    stamp = moment.isoformat(timespec="seconds")
    return Markup('<time datetime="{}" title="{}">{}</time>').format(stamp, title, words)
