import asyncio
from datetime import date

import pytest

from config.secrets import Secrets
from tests.fakes.arxiv import error, paper
from tests.support.waiting import eventually


@pytest.mark.parametrize("name", ["brave", "tavily"])
async def test_a_named_provider_gives_hits_or_says_that_there_are_none(start, fakes, name):
    web = await start(name)

    [hit] = (await web.search("neap tide")).hits
    getattr(fakes, name).results = []
    nothing = await web.search("neap tide")

    assert (hit.url, hit.title, hit.snippet) == ("https://sea.example/neap", "Neap tide", "A weak tide")
    assert nothing.attempts[0].result == "empty"


@pytest.mark.parametrize("name", ["brave", "tavily"])
@pytest.mark.parametrize("body", ["{}", "<p>Sign in to the network</p>"])
async def test_another_services_answer_is_not_taken_for_no_results(start, fakes, name, body):
    fake = getattr(fakes, name)
    fake.serve(fake.path, body)

    assert (await (await start(name)).search("neap tide")).failed


async def test_a_key_alone_switches_nothing_on(start, fakes):
    web = await start()

    assert (await web.search("neap tide")).hits
    assert "Add it to `search.providers`" in str(await web.searcher.preflight("brave"))
    await web.searcher.diagnose(live=True)
    await web.balances.refresh_now()

    assert [name for name, fake in vars(fakes).items() if fake.requests] == ["duckduckgo"]


async def test_a_provider_without_its_key_names_the_variable_and_costs_nothing(start, fakes, stored):
    web = await start("tavily, brave, duckduckgo", secrets=Secrets())

    tavily, brave, duckduckgo = (await web.search("neap tide")).attempts

    assert "`TAVILY_API_KEY`" in str(tavily.detail)
    assert "`BRAVE_API_KEY`" in str(brave.detail)
    assert duckduckgo.result == "ok"
    assert await web.searcher.preflight("brave") == brave.detail
    assert [each.verdict for each in await web.searcher.diagnose(live=False)] == ["failed", "failed", "ok"]
    assert fakes.tavily.requests == fakes.brave.requests == await stored.ledger() == []


async def test_a_long_query_of_one_site_is_put_in_each_providers_own_terms(start, fakes):
    web = await start("brave, tavily")

    for name in ("brave", "tavily"):
        assert (await web.search("tide is up " * 60, site="sea.example", provider=name)).hits

    assert fakes.brave.orders[0]["q"].endswith(" site:sea.example")
    assert fakes.tavily.orders[0]["include_domains"] == ["sea.example"]


async def test_arxiv_answers_when_asked_for_though_unlisted_with_what_bibtex_needs(start, fakes, stored):
    fakes.arxiv.entries = [paper("Neap\n  tides & <you>", "On tides.")]
    web = await start("searxng")

    [hit] = (await web.search('What is a (neap) "tide"?', provider="arXiv")).hits

    assert fakes.arxiv.queries == ["all:neap AND all:tide"]
    assert (hit.url, hit.title) == ("https://arxiv.org/abs/2601.00001v2", "Neap tides & <you>")
    assert (hit.arxiv_id, hit.authors) == ("2601.00001v2", ("A. Moon", "Ö. Sun"))
    assert (hit.published, hit.category, hit.doi) == (date(2026, 1, 2), "physics.ao-ph", "10.5555/tides")
    assert await stored.ledger() == []


async def test_arxivs_error_is_a_feed_and_is_no_paper(start, fakes, clock):
    web = await start("arxiv")
    told = []

    for fakes.arxiv.entries in ([error("The query is malformed")], []):
        told += (await web.search("neap tide")).attempts
        clock.advance(seconds=3)
    fakes.arxiv.serve("/api/query", "Rate exceeded.")
    told += (await web.search("neap tide")).attempts

    assert [attempt.result for attempt in told] == ["failed", "empty", "failed"]
    assert "The query is malformed" in str(told[0].detail)


async def test_arxiv_gets_one_query_in_three_seconds_from_all_runs(start, fakes, clock):
    web = await start("arxiv")
    began = clock.monotonic()

    searches = asyncio.gather(*(web.search(f"neap tide {number}") for number in range(3)))
    await eventually(searches.done, tick=lambda: clock.advance(seconds=0.1))

    assert all(outcome.hits for outcome in searches.result())
    assert clock.monotonic() - began >= 6
    assert fakes.arxiv.most_active == 1


async def test_a_keyless_providers_outage_and_recovery_are_stored(start, fakes, stored, clock):
    fakes.duckduckgo.serve("/html/", status=503, times=1)
    web = await start()

    await web.search("neap tide")
    assert await stored.troubles() == {"duckduckgo": "unavailable"}
    clock.advance(seconds=60)
    await web.search("neap tide")

    assert await stored.troubles() == {}
