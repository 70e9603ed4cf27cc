"""Reads a schedule as people type it: `every 6h`, `daily`, `every Monday and Thursday at 9am`."""

import re
from contextlib import suppress
from datetime import datetime, time
from zoneinfo import ZoneInfo

from config.errors import Invalid
from config.phrases import say
from config.settings.section import time_zone
from config.spelling import is_one_slip_from
from gateway.watches.schedule import Schedule, Unit

_MOST_WORDS = 14
_MINUTES_IN = {"minutes": 1, "days": 1440, "weeks": 7 * 1440, "months": 31 * 1440}
_LONGEST_MINUTES = 12 * _MINUTES_IN["months"]

_LENGTHS: dict[str, tuple[float, Unit]] = {
    "s sec secs second seconds": (1 / 60, "minutes"),
    "m min mins minute minutes دقيقة دقائق": (1, "minutes"),
    "h hr hrs hour hours ساعة ساعات": (60, "minutes"),
    "ساعتين": (120, "minutes"),
    "d day days يوم أيام ايام": (1, "days"),
    "يومين": (2, "days"),
    "w wk wks week weeks أسبوع اسبوع أسابيع": (1, "weeks"),
    "fortnight أسبوعين": (2, "weeks"),
    "mo month months شهر أشهر": (1, "months"),
    "y year years": (12, "months"),
}
_UNITS = {word: length for words, length in _LENGTHS.items() for word in words.split()}
_DAY_NAMES = (
    "monday mon الاثنين الإثنين اثنين",
    "tuesday tue tues الثلاثاء ثلاثاء",
    "wednesday wed الأربعاء أربعاء",
    "thursday thu thur thurs الخميس خميس",
    "friday fri الجمعة جمعة",
    "saturday sat السبت سبت",
    "sunday sun الأحد أحد",
)
_WEEKDAYS: dict[str, tuple[int, ...]] = {
    name: (number,) for number, names in enumerate(_DAY_NAMES) for name in names.split()
} | {"weekday": (0, 1, 2, 3, 4)}
_NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "eight": 8, "ten": 10, "twelve": 12}
_PARTS_OF_DAY = {"morning": time(8), "evening": time(18), "night": time(23)}
_SAID_OTHERWISE = {
    r"^(?:each|once an?|once per|once every|كل)\b|^every:|^every every\b": "every ",
    r"^(?:every )?hourly\b": "every hour",
    r"^(?:every )?(?:daily|everyday|يومي[اً]+)(?![^ ,])": "every day",
    r"^(?:every )?(?:weekly|أسبوعي[اً]+)(?![^ ,])": "every week",
    r"^(?:every )?(?:monthly|شهري[اً]+)(?![^ ,])": "every month",
    r"^nightly\b": "every night",
    r"^twice (?:a day|daily)$": "every 12 hours",
    r"^every half (?:an )?hour$": "every 30 minutes",
    r"^every other\b": "every 2",
    r"^every on\b": "every",
    r"^every (?=(?:morning|evening|night)\b)": "every day ",
    r"^every (\d+) (?=\w{3,6}days?\b)": r"every \1 weeks on ",
    r"\bnoon\b": "12:00",
    r"\bmidnight\b": "0:00",
}
_TIME = re.compile(
    r"(?:,? (?:at|@|عند الساعة|الساعة|عند) ?|,? (?=\d\d?(?::| ?[ap]\.?m)))"
    r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))?(?: ?(?P<half>[ap])\.?m\.?)?"
    r"(?: (?P<zone>utc|gmt|\w+/[\w/+-]+))?$"
)
_LENGTH = re.compile(rf"(\d{{1,6}}(?:\.\d+)? ?|(?:{'|'.join(_NUMBERS)}) )?([^\W\d]+) ?")


def read_schedule(typed: str, now: datetime, timezone: str) -> Schedule:
    for words in (typed, f"every {typed}"):
        if schedule := _schedule(words, now, timezone):
            return schedule
    raise _not_understood(typed)


def split_schedule(text: str, now: datetime, timezone: str) -> tuple[str, Schedule | None]:
    """A question, and the schedule that follows it or goes before it."""
    words = text.split()
    for length in range(min(_MOST_WORDS, len(words)), 0, -1):
        if schedule := _schedule(" ".join(words[-length:]), now, timezone):
            return " ".join(words[:-length]).rstrip(","), schedule
    # "Daily intake of salt" is a question, so only "every" opens one with a schedule.
    for length in range(min(_MOST_WORDS, len(words)), 1, -1) if text.lower().startswith("every ") else ():
        if schedule := _schedule(" ".join(words[:length]), now, timezone):
            return " ".join(words[length:]), schedule
    if (tail := re.search(r"(?i)([?؟\"] )?\b(every ([^\s?؟\"]+)[^?؟\"]{0,30})$", text)) and (
        tail[1] or _is_nearly_a_period(tail[3].lower())
    ):
        raise _not_understood(tail[2])
    return text, None


def _is_nearly_a_period(word: str) -> bool:
    names = (name for name in (*_UNITS, *_WEEKDAYS) if len(name) > len("day"))
    return word[0].isdigit() or any(word == name or is_one_slip_from(word, name) for name in names)


def _not_understood(typed: str) -> Invalid:
    return Invalid(say("watch.bad_schedule", typed=typed[:60]))


def _schedule(typed: str, now: datetime, timezone: str) -> Schedule | None:
    words = " ".join(typed.lower().strip('".!,: ').split())
    for pattern, usual in _SAID_OTHERWISE.items():
        words = " ".join(re.sub(pattern, usual, words).split())
    if not words.startswith("every "):
        return None
    words, clock = words.removeprefix("every "), _TIME.search(words)
    period = words.removesuffix(clock[0]) if clock else words
    before, _, last = period.rpartition(" ")
    at = _PARTS_OF_DAY.get(last)
    length, _, days = (before if at else period).partition(" on ")
    if weekdays := _weekdays(days or length):
        length = length if days else "week"
    if (days and not weekdays) or not (measured := _measured(length)):
        return None

    every, unit = measured
    if every * _MINUTES_IN[unit] > _LONGEST_MINUTES:
        raise Invalid(say("watch.too_seldom"))
    if (weekdays and unit != "weeks") or ((clock or at) and unit == "minutes"):
        raise _not_understood(typed)
    if clock:
        at, timezone = _time_of(clock, typed), time_zone(clock["zone"] or timezone)
    local = now.astimezone(ZoneInfo(timezone))
    if unit == "weeks":
        weekdays = weekdays or (local.weekday(),)
    return Schedule(every, unit, timezone, local.date(), at or time(local.hour, local.minute), weekdays)


def _weekdays(words: str) -> tuple[int, ...]:
    names = [name for name in re.split(r"(?:^| )و|[\s,،&]+", words) if name not in ("", "and", "يوم")]
    found = [_WEEKDAYS.get(name) or _WEEKDAYS.get(name.removesuffix("s"), ()) for name in names]
    return tuple(sorted({day for days in found for day in days})) if all(found) else ()


def _measured(words: str) -> tuple[int, Unit] | None:
    """`1h30m` and `1.5 hours` are both 90 minutes."""
    parts = list(_LENGTH.finditer(words))
    if not parts or "".join(part[0] for part in parts) != words or any(p[2] not in _UNITS for p in parts):
        return None
    if any(not part[1] and (len(parts) > 1 or len(part[2]) == 1 or part[2] == "second") for part in parts):
        return None
    amounts = [(_amount(part[1] or "1") * _UNITS[part[2]][0], _UNITS[part[2]][1]) for part in parts]
    amount, unit = amounts[0]
    if len(amounts) == 1 and amount >= 1 and amount == int(amount):
        return int(amount), unit
    return int(sum(amount * _MINUTES_IN[unit] for amount, unit in amounts)), "minutes"


def _amount(typed: str) -> float:
    return _NUMBERS.get(typed.strip()) or float(typed)


def _time_of(clock: re.Match[str], typed: str) -> time:
    hour = int(clock["hour"])
    if clock["half"] and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    with suppress(ValueError):
        return time(hour, int(clock["minute"] or 0))
    raise _not_understood(typed)
