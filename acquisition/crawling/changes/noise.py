"""The parts of a line that move by themselves: dates, times and counters. A version never is one."""

import re
from functools import cache

_MASK = "\0"
_LANGUAGES = ("en", "ar", "ar_SY", "de", "es", "fr", "it", "nl", "pt", "ru", "tr")
_VERSION = re.compile(
    r"(?:\b(?:version|release)[ :=]{1,3}v?|\bv|الإصدار )\d[\w.+-]*|(?<![\w.])\d+(?:\.\d+)+", re.IGNORECASE
)
_NAMED_A_VERSION = re.compile(r"\b(?:version|release|v)[ :=\"']{0,4}\Z", re.IGNORECASE)
_YEAR, _MONTH, _DAY = r"(?:19|20|١٩|٢٠)\d\d", r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_TIME = r"\d\d?:[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)?(?:\ ?[ap]\.?m\b\.?)?(?:\ ?(?-i:Z|[A-Z]{1,3}T|UTC)\b)?"
_OFFSET = r"(?:\ ?[+-]\d\d:?\d\d)?"
_NUMBER = r"\d[\d,.]{0,15}[km]?"
_TALLIED = (
    r"(?:(?:page\ ?)?view|visit(?:or)?|hit|like|star|fork|download|comment|(?:user|member)s?\ online)s?"
)
# In a sentence, "100 views" may be a fact about a database.
_COUNTER = re.compile(rf"(?<![\w.,]){_NUMBER}\ {_TALLIED}\b|\b{_TALLIED}:\ ?{_NUMBER}", re.IGNORECASE)
_LONGEST_BYLINE = 120


def steady(line: str) -> str:
    """The line with those parts masked, so that two lines are equal when nothing else moved."""
    line = _stamps().sub(_unless_a_version, line)
    is_a_byline = len(line) <= _LONGEST_BYLINE and not line.endswith(".")
    return _COUNTER.sub(_MASK, line) if is_a_byline else line


def versions_in(steady_line: str) -> set[str]:
    return {version.rstrip(".") for version in _VERSION.findall(steady_line)}


def _unless_a_version(stamp: re.Match[str]) -> str:
    before = stamp.string[max(0, stamp.start() - 12) : stamp.start()]
    return stamp[0] if _NAMED_A_VERSION.search(before) else _MASK


@cache
def _stamps() -> re.Pattern[str]:
    month, weekday = _names("months"), _names("days")
    day = r"\d\d?(?:st|nd|rd|th|er|\.)?"
    return re.compile(
        rf"""(?<![\w.:])(?:
            (?:{weekday},?\ )?(?:
                {_YEAR}[-/]{_MONTH}[-/]{_DAY}(?:T{_TIME}{_OFFSET})?
              | {_DAY}[-/]{_DAY}[-/]{_YEAR} | {_DAY}/{_DAY}/\d\d | {_DAY}\.{_MONTH}\.{_YEAR}
              | {day}[ -](?:of\ |de\ )?{month},?[ -](?:de\ )?{_YEAR}
              | {month}\ (?:{day},?\ (?:{_TIME}\ )?)?{_YEAR}
              | {day}\ (?-i:(?=[A-Z])){month} | (?-i:(?=[A-Z])){month}\ {day}    # "2 may fail" is no date
            )
          | {_TIME}{_OFFSET}
          | (?:\d+|an?)\ (?:sec(?:ond)?|min(?:ute)?|hour|day|week|month|year)s?\ ago
          | (?<=updated\ )(?:today|yesterday|just\ now)
          | (?:©|\(c\)|copyright)\ ?(?:©\ ?)?{_YEAR}(?:\ ?[-–]\ ?{_YEAR})?
          | (?:generated|rendered|served)\ in\ (?:about\ )?{_NUMBER}\ ?(?:m?s|(?:milli)?seconds?)
          | (?:viewed|visited|accessed|downloaded)\ {_NUMBER}\ times?
          | visitor\ (?:number\ |no\.\ ?|\#)\d[\d,]*
        )(?!\w|\.\d)
        | \d{{4}}年\d\d?月(?:\d\d?日)?""",
        re.IGNORECASE | re.VERBOSE,
    )


def _names(kind: str) -> str:
    from babel import Locale  # slow to import

    names = {
        name for code in _LANGUAGES for name in getattr(Locale.parse(code), kind)["format"]["wide"].values()
    }
    short = {rf"{name}\.?" for name in getattr(Locale("en"), kind)["format"]["abbreviated"].values()}
    return f"(?:{'|'.join([*map(re.escape, sorted(names)), *sorted(short)])})"
