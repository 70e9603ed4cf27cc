"""Dates in any usual format, and whether a claim's are the passage's."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import regex

from research.claims.vocabulary import fold
from research.claims.wording import Text
from research.text.languages import Pattern

_DAY = r"(?<![\d.,])(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|\.(?= ))?(?![\d:]|[.,]\d{1,3}\b)"
_DAYS = rf"{_DAY}(?:\s?(?:[-–]|to|and)\s?{_DAY})?"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_IN_DIGITS = (
    rf"(?<![\d.]){_YEAR}(?P<gap>[-/.])(?P<month>[01]?\d)(?P=gap)(?P<day>[0-3]?\d)(?!\d)",
    rf"(?<![\d.])(?P<either>[0-3]?\d)(?P<gap>[-/.])(?P<either>[0-3]?\d)(?P=gap){_YEAR}",
    rf"(?:{_YEAR}\s?年\s?)?(?P<month>[01]?\d)\s?月(?:\s?(?P<day>[0-3]?\d)\s?[日号])?",
)
_LOCALES = {"ar": ("ar", "ar_SY"), "en": ("en", "en_GB")}


@dataclass(frozen=True)
class Day:
    year: int | None
    month: int
    day: int | None


@dataclass(frozen=True)
class Date:
    text: str
    readings: tuple[Day, ...]
    """03/04/2020 has two."""


def take_dates(text: Text) -> tuple[list[Date], Text]:
    """The dates, and the text without them."""
    found: list[Date] = []

    def take(match: regex.Match[str]) -> str:
        if not (days := _days(match, _months(text.language))):
            return match[0]
        is_ambiguous = bool(match["either"])
        found.extend(Date(match[0], readings) for readings in ([days] if is_ambiguous else zip(days)))
        return " ; "

    rest = _pattern(text.language).sub(take, text.text)
    return found, Text(rest, text.language)


def stray_date(claimed: Sequence[Date], given: Sequence[Date], years: Collection[int]) -> Date | None:
    """`years` are all those of the passage, which may name the year apart from the day."""
    days = [day for date in given for day in date.readings]
    for date in claimed:
        if not any(_agrees(day, other, years) for day in date.readings for other in days):
            return date
    return None


def _agrees(day: Day, other: Day, years: Collection[int]) -> bool:
    in_year = day.year in (None, other.year) or (other.year is None and day.year in years)
    return in_year and day.month == other.month and day.day in (None, other.day)


def _days(match: regex.Match[str], months: Mapping[str, int]) -> tuple[Day, ...]:
    year = int(match["year"]) if match["year"] else None
    days = [int(each) for each in match.captures("day")]
    if either := [int(each) for each in match.captures("either")]:
        return tuple(Day(year, month, day) for month, day in (either, either[::-1]) if 1 <= month <= 12)
    if name := match["name"]:
        is_clear = len(name) > 3 and match.start() > 0 and name.istitle()
        if not (year or is_clear or (days and name != "may")):
            return ()
    month = months.get(fold(name), 0) if name else int(match["month"])
    if not 1 <= month <= 12:
        return ()
    return tuple(Day(year, month, day) for day in days) or (Day(year, month, None),)


@cache
def _pattern(code: str) -> Pattern:
    names = "|".join(map(regex.escape, sorted(_month_names(code), key=len, reverse=True)))
    month = rf"(?:(?<!\p{{L}})|(?-i:(?<=\p{{Ll}})(?=\p{{Lu}})))(?P<name>{names})(?!\p{{L}})"
    year = rf"(?:\.?\s?,?\s(?:of |de |عام |سنة |من عام )?{_YEAR})?"
    in_words = (rf"{_DAYS}[ -](?:of |de |من )?{month}{year}", rf"{month}(?:\.? (?:the )?{_DAYS})?{year}")
    return regex.compile("|".join((*_IN_DIGITS, *in_words)), regex.IGNORECASE)


@cache
def _months(code: str) -> Mapping[str, int]:
    return {fold(name): month for name, month in _month_names(code).items()}


def _month_names(code: str) -> dict[str, int]:
    from babel import Locale

    return {
        name.rstrip("."): month
        for locale in {*_LOCALES["en"], *_LOCALES.get(code, (code,))}
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for month, name in Locale.parse(locale).months[context][width].items()
        if not name[0].isdigit()
    }
