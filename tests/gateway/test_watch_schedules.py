from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.errors import Invalid
from gateway.watches.schedule_words import read_schedule, split_schedule

BERLIN = "Europe/Berlin"
WEDNESDAY = datetime(2027, 3, 24, 13, 30, tzinfo=UTC)
REST = timedelta(minutes=15)
WORDS = "every day at on 0 9 1.5 : am h m week monday , and utc كل ٣"


def turns(typed, since, count):
    schedule, moments = read_schedule(typed, since, BERLIN), [since]
    for _ in range(count):
        moments.append(schedule.after(moments[-1], REST))
    return [f"{moment.astimezone(ZoneInfo(BERLIN)):%m-%d %H:%M %Z}" for moment in moments[1:]]


@pytest.mark.parametrize(
    ("meant", "spellings"),
    [
        (
            "every 6 hours",
            ["every 6h", "Every 6 Hours.", "6h", "every six hours", "each 6 hrs", "كل ٦ ساعات"],
        ),
        ("every hour", ["hourly", "every hour", "once an hour", "every 60 min", "كل ساعة"]),
        ("every 90 minutes", ["every 1h30m", "every 1.5 hours", "every 1 hour 30 minutes"]),
        ("every 30 minutes", ["every 30m", "every half hour", "every 1800 seconds"]),
        (
            "every day at 14:30 (Europe/Berlin)",
            ["daily", "every day", "day", "once a day", "every 1d", "يوميًا"],
        ),
        (
            "every day at 09:00 (Europe/Berlin)",
            ["every day at 9:00", "daily at 9", "every day 9am", "daily, at 9.00 A.M.", "كل يوم الساعة 9:00"],
        ),
        ("every day at 00:15 (UTC)", ["every day at 12:15am UTC"]),
        (
            "every day at 12:00 (America/New_York)",
            ["daily at noon america/new_york", "daily 12pm America/New_York"],
        ),
        ("every 2 days at 14:30 (Europe/Berlin)", ["every other day", "every 2 days", "كل يومين"]),
        (
            "every week on Wednesday at 14:30 (Europe/Berlin)",
            ["weekly", "every week", "every 1w", "كل أسبوع"],
        ),
        (
            "every week on Monday at 14:30 (Europe/Berlin)",
            ["every monday", "on Mondays", "weekly on mon", "كل يوم اثنين"],
        ),
        (
            "every week on Monday, Thursday at 17:00 (Europe/Berlin)",
            ["every Monday and Thursday at 5pm", "every thu, mon at 17:00"],
        ),
        ("every week on Monday at 08:00 (Europe/Berlin)", ["every monday morning"]),
        ("every month on day 24 at 14:30 (Europe/Berlin)", ["monthly", "every month"]),
    ],
)
def test_a_schedule_is_read_however_it_is_typed(meant, spellings):
    read = {typed: str(read_schedule(typed, WEDNESDAY, BERLIN).phrase) for typed in spellings}
    assert read == dict.fromkeys(spellings, meant)


@pytest.mark.parametrize(
    "typed",
    [
        *("every", "sometimes", "every 6", "every -1h", "every 6 bananas", "every 999999 weeks"),
        *(
            "daily at 25:00",
            "daily at 9:75",
            "daily at 9 Mars/Olympus",
            "every 6h at 9:00",
            "daily on monday",
        ),
    ],
)
def test_what_is_no_schedule_is_refused(typed):
    with pytest.raises(Invalid):
        read_schedule(typed, WEDNESDAY, BERLIN)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=7))
def test_any_words_give_a_schedule_that_has_a_next_turn_or_a_clear_error(words):
    for typed in (" ".join(words), "every " + "".join(words)):
        try:
            schedule = read_schedule(typed, WEDNESDAY, BERLIN)
        except Invalid:
            continue
        assert schedule.after(WEDNESDAY, REST) >= WEDNESDAY


@pytest.mark.parametrize(
    ("typed", "question", "schedule"),
    [
        ("What is new in SQLite? every 6h", "What is new in SQLite?", "every 6 hours"),
        ("What should one eat every day, hourly", "What should one eat every day", "every hour"),
        ("every 2 hours What is new in SQLite?", "What is new in SQLite?", "every 2 hours"),
        ("What should one eat every day?", "What should one eat every day?", None),
        ("Daily intake of salt", "Daily intake of salt", None),
        ("Whether it runs on every platform", "Whether it runs on every platform", None),
        ("Shops that close on Sundays", "Shops that close on Sundays", None),
    ],
)
def test_a_question_is_parted_from_its_schedule(typed, question, schedule):
    rest, found = split_schedule(typed, WEDNESDAY, BERLIN)
    assert (rest, found and str(found.phrase)) == (question, schedule)


@pytest.mark.parametrize(
    "typed", ["What is new? every blue moon", "News of SQLite every wekk", "News every 3 dys"]
)
def test_a_mistyped_schedule_does_not_become_part_of_the_question(typed):
    with pytest.raises(Invalid, match="cannot read"):
        split_schedule(typed, WEDNESDAY, BERLIN)


def test_a_time_of_day_holds_when_the_clocks_change_and_hours_stay_hours():
    saturday = datetime(2027, 3, 27, 7, 0, tzinfo=UTC)
    assert turns("daily at 9:00", saturday, 2) == ["03-27 09:00 CET", "03-28 09:00 CEST"]
    assert turns("every 24h", saturday, 1) == ["03-28 09:00 CEST"]


def test_a_time_that_the_clocks_skip_or_repeat_comes_exactly_once_that_day():
    spring, autumn = datetime(2027, 3, 27, 12, tzinfo=UTC), datetime(2027, 10, 30, 12, tzinfo=UTC)
    assert turns("daily at 2:30", spring, 2) == ["03-28 03:30 CEST", "03-29 02:30 CEST"]
    assert turns("daily at 2:30", autumn, 2) == ["10-31 02:30 CEST", "11-01 02:30 CET"]


def test_weeks_and_months_keep_their_days():
    assert [turn[:5] for turn in turns("every other monday", WEDNESDAY, 3)] == ["03-29", "04-12", "04-26"]
    assert [turn[:5] for turn in turns("every weekday", WEDNESDAY, 3)] == ["03-25", "03-26", "03-29"]
    last_of_january = datetime(2027, 1, 31, 12, tzinfo=UTC)
    assert [turn[:5] for turn in turns("monthly", last_of_january, 2)] == ["02-28", "03-31"]


@given(st.datetimes(datetime(2026, 1, 1), datetime(2030, 1, 1), timezones=st.just(UTC)))  # noqa: DTZ001
def test_a_check_that_was_made_up_is_never_followed_at_once_by_the_next(late):
    schedule = read_schedule("daily at 2:30", WEDNESDAY, BERLIN)
    first = schedule.after(late, REST)
    gaps = [b - a for a, b in pairwise([late, first, schedule.after(first, REST)])]
    assert all(REST <= gap <= timedelta(hours=25) + REST for gap in gaps)
