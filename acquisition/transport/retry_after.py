"""How long a server asks us to stay away."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

LONGEST_SECONDS = 24 * 3600


def retry_after(headers: httpx.Headers, now: datetime) -> float | None:
    """Seconds from now, or None when the header is missing or unreadable."""
    stated = next(iter(headers.get_list("retry-after")), "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", stated):
        seconds = float(stated)
    elif until := _moment(stated):
        # A date is by the server's clock, which may differ from ours.
        seconds = (until - (_moment(headers.get("date", "")) or now)).total_seconds()
    else:
        return None
    return min(max(seconds, 0), LONGEST_SECONDS)


def _moment(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
