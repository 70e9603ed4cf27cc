import pytest

from config.durations import duration, whole_seconds_in
from config.errors import Invalid


@pytest.mark.parametrize(
    ("seconds", "told"),
    [(0, "0 s"), (59.6, "1 min"), (300, "5 min"), (301, "5 min 1 s"), (7230, "2 h"), (7260, "2 h 1 min")],
)
def test_a_duration_names_no_unit_that_is_zero(seconds, told):
    assert duration(seconds).render() == told


@pytest.mark.parametrize(("hours", "told"), [(47.5, "47 h 30 min"), (48, "2 d"), (147.5, "6 d 3 h")])
def test_a_long_duration_is_told_in_days(hours, told):
    assert duration(hours * 3600).render() == told


@pytest.mark.parametrize("typed", ["5400", "90m", "1h30m", "1.5 Hours", "an hour 30 min", "٩٠ دقيقة"])
def test_a_length_of_time_is_read_however_it_is_typed(typed):
    assert whole_seconds_in(typed) == 5400


@pytest.mark.parametrize("typed", ["", "soon", "-5m", "5 monkeys", "9" * 5000])
def test_anything_else_is_refused(typed):
    with pytest.raises(Invalid, match="not a length of time"):
        whole_seconds_in(typed)
