"""Alerts about providers, caused by the real clients against a fake Tavily."""

from contextlib import aclosing

import pytest

from acquisition.paid.balances import Balances
from acquisition.search import Searcher
from config.secrets import Secrets
from storage import providers
from storage.spending import ledger
from storage.spending.model import Charge, Used
from tests.fakes.paid import KEY, Tavily
from tests.fakes.searxng import result

OPS = {"name": "ops", "to": "telegram:-1"}
SECRETS = Secrets(tavily_api_key=KEY)


@pytest.fixture
async def tavily():
    async with Tavily([result("https://sea.example/neap", "Neap tide", "A weak tide")]) as fake:
        yield fake


@pytest.fixture
def with_tavily(make_office, tavily):
    search = {"providers": "tavily", "tavily_url": tavily.url()}
    return lambda **settings: make_office(routes=[OPS], search=search, **settings)


async def search(office):
    async with aclosing(Searcher(office.settings, SECRETS, office.db, office.clock)) as searcher:
        await searcher.search("neap tide")


async def test_each_kind_of_trouble_is_raised_once_until_the_provider_works_again(with_tavily, tavily):
    office = with_tavily()
    for tavily.fault in (
        "too_fast",
        "outage",
        "too_fast",
        "no_credit",
        "bad_key",
        "outage",
        None,
        None,
        "outage",
    ):
        await search(office)
        events = await office.events_after_check(minutes=20)
    kinds = ["rate_limited", "unavailable", "payment_required", "auth_failed", "recovered", "unavailable"]
    assert events == [f"provider.{kind}" for kind in kinds]
    await office.drain()
    assert not any(KEY in text for text in office.telegram.texts())


@pytest.mark.parametrize(
    ("fault", "event"),
    [
        ("too_fast", "rate_limited"),
        ("outage", "unavailable"),
        ("no_credit", "payment_required"),
        ("bad_key", "auth_failed"),
    ],
)
async def test_trouble_that_passes_between_two_checks_is_told(with_tavily, tavily, fault, event):
    office = with_tavily()
    for tavily.fault in (fault, None):
        await search(office)
    assert await office.events_after_check() == [f"provider.{event}"]
    assert await office.events_after_check() == [f"provider.{event}", "provider.recovered"]


async def test_a_provider_that_comes_and_goes_is_not_told_of_each_time(with_tavily, tavily):
    office = with_tavily()
    for tavily.fault in ("too_fast", None) * 6:
        await search(office)
        events = await office.events_after_check(minutes=4)
    assert events == ["provider.rate_limited", "provider.recovered", "provider.rate_limited"]
    assert await office.events_after_check(minutes=15) == [*events, "provider.recovered"]


async def test_the_day_s_requests_warn_at_four_fifths_and_again_when_they_are_spent(with_tavily):
    office, seen = with_tavily(providers={"requests_per_day": 5}), []
    office.clock.advance(hours=25 - office.clock.now().hour)  # well away from midnight
    for _ in range(7):
        await search(office)
        seen.append(len(events := await office.events_after_check()))
    assert (seen, events) == ([0, 0, 0, 1, 1, 2, 2], ["provider.low_credit", "provider.allowance_spent"])


async def test_low_credit_takes_a_fresh_balance_to_begin_and_to_end(with_tavily, tavily, db, clock):
    office = with_tavily(monitor={"low_credit_for": {"Tavily": 600}})

    async def events_after(balance, minutes=0):
        tavily.balance = balance
        async with aclosing(Balances(office.settings, SECRETS, db, clock)) as balances:
            await balances.refresh_now()
        return await office.events_after_check(minutes=minutes)

    assert await events_after(601) == await events_after(10, minutes=6) == []
    assert await events_after(600) == await events_after(10) == ["provider.low_credit"]
    assert await events_after(900, minutes=6) == ["provider.low_credit"]
    assert await events_after(900) == ["provider.low_credit", "provider.recovered"]


async def test_dollars_have_a_threshold_of_their_own(make_office, db):
    office = make_office(routes=[OPS])
    for name, balance, unit in (("a", 50, "usd"), ("b", 5, "usd"), ("c", 50, "credits")):
        await db.write(providers.record_balance, name, balance, unit)
    await office.monitor.check()
    await office.drain()
    assert [text.splitlines()[0] for text in office.telegram.texts()] == [
        "⚠️ Provider b is low on credit: $5.00 left.",
        "⚠️ Provider c is low on credit: 50 credits left.",
    ]


async def test_money_warns_once_a_day_for_a_person_and_for_everyone(make_office_on_either, clock):
    office = make_office_on_either(routes=[OPS], budgets={"person_usd": 10, "day_usd": 20})
    clock.advance(hours=25 - clock.now().hour)

    async def warnings_after(person, usd):
        call = await office.db.write(ledger.reserve, Charge("model", "a", "writer", usd=30), None, person)
        await office.monitor.check()  # what is only reserved does not count
        await office.db.write(ledger.settle, call, Used(usd=usd), None)
        return len(await office.events_after_check())

    spent = [("slack:U1", 7.9), ("slack:U1", 0.2), ("slack:U1", 1), ("slack:U2", 7), ("slack:U2", 0.5)]
    assert [await warnings_after(*each) for each in spent] == [0, 1, 1, 2, 2]
    clock.advance(days=1)
    assert await warnings_after("slack:U1", 9) == 3
