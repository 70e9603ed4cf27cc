import asyncio

import pytest

from storage.runs.journal import Journal
from tests.fakes.paid import KEY
from tests.support.runs import journal_of_new_run

PAID = ["brave", "tavily", "firecrawl", "jina"]


@pytest.fixture
def one_of(start):
    """A function that makes one request of this provider, and gives why it failed, or None."""

    async def one_of(name, **sections):
        is_reader = name in ("firecrawl", "jina")
        web = await (start(readers=name, **sections) if is_reader else start(name, **sections))

        async def request(meter=None, subject="tide"):
            if is_reader:
                page = await web.readers[0].read(f"https://sea.example/{subject}", meter)
                return getattr(page, "detail", None)
            return (await web.search(f"neap {subject}", meter=meter)).attempts[0].detail

        return request

    return one_of


@pytest.mark.parametrize("name", PAID)
@pytest.mark.parametrize(
    ("fault", "trouble", "rest"),
    [("no_credit", "payment_required", 60), ("too_fast", "rate_limited", 12), ("outage", "unavailable", 60)],
)
async def test_each_trouble_is_told_apart_rested_and_ended_by_a_success(
    one_of, fakes, stored, clock, name, fault, trouble, rest
):
    request, fake = await one_of(name), getattr(fakes, name)
    fake.fault = fault

    assert ("HTTP 502" if fault == "outage" else f"Sorry: {fault}") in str(await request())
    assert await stored.troubles() == {name: trouble}
    fake.fault = None
    assert "rests" in str(await request())
    clock.advance(seconds=rest)

    assert await request() is None
    assert await stored.troubles() == {}
    assert len(await stored.ledger()) == len(fake.orders) == 2


@pytest.mark.parametrize("name", PAID)
async def test_a_refused_key_is_named_and_never_repeated(one_of, fakes, stored, name):
    getattr(fakes, name).key = "another"

    why = str(await (await one_of(name))())

    assert f"`{name.upper()}_API_KEY`" in why
    assert "is not valid" in why
    assert KEY not in why + str(await stored.states())
    assert await stored.troubles() == {name: "auth_failed"}


@pytest.mark.parametrize("name", PAID)
async def test_an_objection_to_one_request_is_no_trouble(one_of, fakes, stored, name):
    request, fake = await one_of(name), getattr(fakes, name)
    fake.fault = "bad_request"

    assert "Sorry: bad_request" in str(await request())
    assert await stored.troubles() == {}
    fake.fault = None
    assert await request() is None


@pytest.mark.parametrize("name", PAID)
async def test_a_request_without_an_answer_is_uncertain_and_is_not_sent_again(one_of, fakes, stored, name):
    fake = getattr(fakes, name)
    fake.fault = "drop"

    assert await (await one_of(name))()

    assert len(fake.orders) == 1
    assert [call.state for call in await stored.ledger()] == ["uncertain"]


async def test_a_request_that_could_not_leave_is_certain_and_still_counted(one_of, stored, unheard):
    why = await (await one_of("tavily", search={"tavily_url": unheard()}))()

    assert "`search.tavily_url`" in str(why)
    assert [call.state for call in await stored.ledger()] == ["done"]


@pytest.mark.parametrize("name", ["tavily", "firecrawl"])
async def test_reported_usage_is_recorded_zero_included_and_the_rest_stays_unknown(
    one_of, fakes, stored, name
):
    request, fake = await one_of(name), getattr(fakes, name)

    for fake.credits in (2, 0, None):
        await request()

    assert [call.credits for call in await stored.ledger()] == [2, 0, None]


async def test_the_days_allowance_holds_across_concurrent_runs_and_restarts(one_of, fakes, either_db, clock):
    capped = {"providers": {"requests_per_day": 5}, "database": either_db}
    requests = [await one_of(name, **capped) for name in PAID]
    meters = [None, await journal_of_new_run(either_db), await journal_of_new_run(either_db)]

    failures = await asyncio.gather(*(request(meter) for request in requests for meter in meters))
    restarted = await one_of("tavily", **capped)

    assert failures.count(None) == 5
    assert "`providers.requests_per_day`" in str(await restarted())
    assert sum(len(getattr(fakes, name).orders) for name in PAID) == 5
    clock.advance(days=1)
    assert await restarted() is None


async def test_a_run_that_spent_its_allowance_falls_back_visibly_and_holds_up_no_other(start, stored, db):
    web = await start("tavily, duckduckgo", providers={"requests_per_run": 1})
    run = await journal_of_new_run(db)

    await web.search("neap tide", meter=run)
    tavily, duckduckgo = (await web.search("weak tide", meter=run)).attempts

    assert "`providers.requests_per_run`" in str(tavily.detail)
    assert duckduckgo.result == "ok"
    assert await stored.troubles() == {"tavily": "allowance_spent"}
    assert len((await web.search("weak tide", meter=await journal_of_new_run(db))).attempts) == 1


@pytest.mark.parametrize("cap", ["requests_per_run", "requests_per_day"])
async def test_an_allowance_of_zero_denies_outside_a_run_too(one_of, fakes, cap):
    why = await (await one_of("firecrawl", providers={cap: 0}))()

    assert f"`providers.{cap}` is 0" in str(why)
    assert fakes.firecrawl.requests == []


async def test_a_resumed_run_gets_what_it_paid_for_without_paying_again(start, fakes, db):
    async def work(journal):
        web = await start("brave, tavily", "firecrawl")
        found = await web.search("neap tide", meter=journal)
        return found, await web.readers[0].read(found.hits[0].url, journal)

    fakes.brave.fault = "no_credit"
    journal = await journal_of_new_run(db)

    assert await work(journal) == await work(await Journal.open(db, journal.run))
    assert len(fakes.brave.orders) == len(fakes.tavily.orders) == len(fakes.firecrawl.orders) == 1
