"""Dates that a document states."""

import re
from contextlib import suppress
from datetime import date

_YEAR_FIRST = re.compile(r"\s*(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)(?!\d)|(\d\d)(\d\d))")


def year_first_date(text: str) -> date | None:
    """Other orders are ambiguous, and no date is better than a wrong one."""
    if found := _YEAR_FIRST.match(text):
        year, month, day = (int(part) for part in found.groups() if part)
        with suppress(ValueError):
            return date(year, month, day) if year > 1000 and (year, month, day) != (1970, 1, 1) else None
    return None
