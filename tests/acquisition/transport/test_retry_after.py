from datetime import UTC, datetime

import httpx
import pytest

from acquisition.transport.retry_after import retry_after

NOON = datetime(2026, 5, 2, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("stated", "seconds"),
    [
        ("120", 120),
        ("1.5", 1.5),
        ("9" * 400, 86_400),
        ("Sat, 02 May 2026 12:05:00 GMT", 300),
        ("Sat May  2 12:05:00 2026", 300),
        ("Sat, 02 May 2026 11:00:00 GMT", 0),
        ("Sat, 32 May 2026 11:00:00 GMT", None),
        ("-5", None),
        ("nan", None),
        ("", None),
    ],
)
def test_seconds_and_dates_are_read_and_bounded(stated, seconds):
    assert retry_after(httpx.Headers({"Retry-After": stated}), NOON) == seconds


def test_a_date_is_measured_by_the_clock_of_its_server():
    headers = {"Date": "Sat, 02 May 2026 09:00:00 GMT", "Retry-After": "Sat, 02 May 2026 09:01:00 GMT"}

    assert retry_after(httpx.Headers(headers), NOON) == 60
