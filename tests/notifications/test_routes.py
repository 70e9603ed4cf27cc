import re
import tomllib
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from config.settings import Settings
from config.settings.alerts import Route
from notifications.routes.book import RouteBook
from notifications.routes.matching import held_until, mismatch
from tests.support.runs import new_run


def route(**options):
    return Route.model_validate({"name": "ops", "to": "telegram:-1"} | options)


@pytest.mark.parametrize(
    ("options", "event", "turned_away_by"),
    [
        ({}, "run.completed", None),
        ({"events": "Run.*, adapter.down"}, "run.failed", None),
        ({"events": "run.*"}, "adapter.down", "events"),
        ({"severity": "warning"}, "run.failed", None),
        ({"severity": "warning"}, "run.partial", None),
        ({"severity": "warning"}, "run.completed", "severity"),
        (
            {"kinds": "research", "projects": "default", "origins": "Slack", "askers": "slack:U1"},
            "run.failed",
            None,
        ),
        ({"kinds": "crawl"}, "run.failed", "kinds"),
        ({"projects": "other"}, "run.failed", "projects"),
        ({"origins": ["api", "cli"]}, "run.failed", "origins"),
        ({"askers": "slack:U2"}, "run.failed", "askers"),
    ],
)
def test_a_route_takes_what_all_its_matchers_pass(options, event, turned_away_by):
    assert mismatch(route(**options), event, new_run()) == turned_away_by


def test_a_route_for_certain_runs_takes_no_alert_that_is_about_no_run():
    assert mismatch(route(projects="default"), "adapter.down", None) == "projects"


@pytest.mark.parametrize(
    ("options", "now", "until"),
    [
        ({}, "06-01T23:00", None),
        ({"group_seconds": 60}, "06-01T12:00", "06-01T12:01"),
        ({"quiet_hours": "22:00-07:00"}, "06-01T21:59", None),
        ({"quiet_hours": "22:00-07:00"}, "06-01T22:00", "06-02T07:00"),
        ({"quiet_hours": "22:00 – 7:00"}, "06-01T03:00", "06-01T07:00"),
        ({"quiet_hours": "22:00-07:00"}, "06-01T07:00", None),
        ({"quiet_hours": "18:00-24:00"}, "06-01T19:00", "06-02T00:00"),
        ({"quiet_hours": "22:00-07:00", "group_seconds": 120}, "06-01T21:59", "06-02T07:00"),
        ({"quiet_hours": "22:00-07:00", "timezone": "Asia/Riyadh"}, "06-01T19:30", "06-02T04:00"),
        ({"quiet_hours": "22:00-07:00", "timezone": "Europe/Berlin"}, "03-28T22:00", "03-29T05:00"),
        ({"quiet_hours": "22:00-02:30", "timezone": "Europe/Berlin"}, "10-25T01:10", "10-25T01:30"),
    ],
)
def test_grouping_and_quiet_hours_hold_an_alert(options, now, until):
    held = held_until(route(**options), datetime.fromisoformat(f"2026-{now}Z"), "UTC")
    assert (held and f"{held.astimezone(UTC):%m-%dT%H:%M}") == until


NIGHTS = route(quiet_hours="22:00-02:30", timezone="Europe/Berlin", group_seconds=30)


@given(st.sampled_from(["2026-03-28", "2026-10-24"]), st.integers(0, 2 * 86_400))
def test_an_alert_is_held_into_the_future_and_for_less_than_a_day_when_the_clocks_change(day, seconds):
    now = datetime.fromisoformat(f"{day}T00:00Z").timestamp() + seconds
    assert 0 < held_until(NIGHTS, datetime.fromtimestamp(now, UTC), "UTC").timestamp() - now < 86_400


@pytest.mark.parametrize(
    ("routes", "complaint"),
    [
        ([{"events": ["run.faild"]}], "No event matches `run.faild`. Did you mean `run.failed`?"),
        ([{"events": "runs.*"}], "Did you mean `run.*`?"),
        ([{"events": "run"}], "Did you mean `run.*`?"),
        ([{"kinds": "reserch"}], "Did you mean `research`?"),
        ([{"origins": "telegramm"}], "Did you mean `telegram`?"),
        ([{"quiet_hours": "10pm-7am"}], "24-hour clock"),
        ([{"quiet_hours": "07:00-07:00"}], "two different times"),
        ([{"quiet_hours": "24:30-07:00"}], "24-hour clock"),
        ([{"timezone": "Berlin"}], "Europe/Berlin"),
        ([{"to": "webhook:example.org/hook"}], "beginning with `https://`"),
        ([{"to": "https://example.org/hook"}], "Put `webhook:`"),
        ([{"to": "apprise:ntfy"}], "not an Apprise URL"),
        ([{"to": -100123}], "telegram:-100123"),
        ([{"name": "reply"}], "another name"),
        ([{"name": ""}], "Give the route a name"),
        ([{"name": "\u200f \u200d"}], "Give the route a name"),
        ([{"name": "two\nlines"}], "of one line"),
        ([{}, {}], "Two routes are named `ops`"),
        ([{"fallback": "spair"}, {"name": "spare"}], "Did you mean `spare`?"),
        ([{"fallback": "spare"}], "Add that route"),
        ([{"fallback": "ops"}], "ops → ops"),
        ([{"fallback": "b"}, {"name": "b", "fallback": "c"}, {"name": "c", "fallback": "b"}], "b → c → b"),
    ],
)
def test_a_wrong_route_is_refused_with_its_mend(routes, complaint):
    with pytest.raises(ValidationError) as refusal:
        Settings.model_validate({"routes": [{"name": "ops", "to": "telegram:-1"} | each for each in routes]})
    assert complaint in str(refusal.value.errors()[0]["ctx"]["error"])


@pytest.mark.parametrize(
    ("typed", "name"),
    [("on\u00a0call", "on call"), ("\u200fالدعم\u200f", "الدعم"), ("👩\u200d💻 team", "👩\u200d💻 team")],
)
async def test_a_name_as_a_keyboard_types_it_names_the_route(typed, name, db):
    routes = [{"name": typed, "to": "terminal"}, {"name": "b", "to": "terminal", "fallback": typed}]
    book = RouteBook(Settings.model_validate({"routes": routes}).routes)
    assert (await db.read(book.get, typed)).name == (await db.read(book.get, "b")).fallback == name


def test_the_routes_in_the_manual_are_valid_and_survive_being_written_out():
    page = (Path(__file__).parents[2] / "docs/routes.md").read_text(encoding="utf-8")
    settings = Settings.model_validate(tomllib.loads(re.search("```toml\n(.*?)```", page, re.DOTALL)[1]))
    assert len(settings.routes) == 3
    assert Settings.model_validate(settings.model_dump(mode="json")).routes == settings.routes
