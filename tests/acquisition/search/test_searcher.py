import asyncio

import pytest

from acquisition.outcomes import Hit
from acquisition.search.relatedness import Relatedness
from tests.fakes.searxng import result

SHOES = result("https://shop.example/", "Cheap shoes", "What is on sale")


def told(outcome):
    return [f"{attempt.provider} {attempt.result}" for attempt in outcome.attempts]


def contacted(fakes):
    return [name for name, fake in vars(fakes).items() if fake.requests]


async def test_the_first_provider_with_hits_is_the_last_asked(start, fakes):
    outcome = await start().search("neap tide")

    assert told(outcome) == ["searxng ok"]
    assert contacted(fakes) == ["searxng"]


async def test_every_fallback_is_told_and_only_the_dead_rest(start, fakes, clock):
    fakes.searxng.fault, fakes.duckduckgo.results, fakes.bing.results = "error", [], [SHOES]
    searcher = start()
    others = ["duckduckgo empty", "bing failed", "wikipedia ok"]

    first = await searcher.search("What is a neap tide?")
    assert told(first) == ["searxng failed", *others]
    assert "search error" in str(first.attempts[0].detail)
    second = await searcher.search("neap tide")
    assert told(second) == ["searxng resting", *others]
    assert "HTTP 500" in str(second.attempts[0].detail)
    assert "search error" not in str(second.attempts[0].detail)  # its own words may repeat the earlier query
    assert len(fakes.searxng.queries) == 1

    fakes.searxng.fault = None
    clock.advance(seconds=60)
    assert told(await searcher.search("neap tide")) == ["searxng ok"]


async def test_a_provider_rests_for_as_long_as_it_asks(start, fakes, clock):
    fakes.wikipedia.serve("/w/api.php", status=429, headers={"Retry-After": "600"}, times=1)
    searcher = start(providers="wikipedia")
    await searcher.search("neap tide")

    clock.advance(seconds=300)

    assert told(await searcher.search("neap tide")) == ["wikipedia resting"]


async def test_queries_in_line_do_not_pile_onto_a_provider_that_just_refused(start, fakes):
    fakes.duckduckgo.serve("/html/", status=202)
    searcher = start(providers="duckduckgo, bing")

    outcomes = await asyncio.gather(*(searcher.search("neap tide") for _ in range(4)))

    assert all(outcome.hits for outcome in outcomes)
    assert len(fakes.duckduckgo.requests) == 1


async def test_a_lone_provider_that_is_down_is_a_failure_and_nobody_else_hears_the_query(
    start, fakes, unheard
):
    outcome = await start(providers="searxng", searxng_url=unheard()).search("neap tide")

    assert outcome.failed
    assert "Connection refused" in str(outcome.attempts[0].detail)
    assert "`search.searxng_url`" in str(outcome.attempts[0].detail)
    assert contacted(fakes) == []


async def test_a_provider_and_the_whole_search_each_have_a_deadline(start, fakes):
    fakes.searxng.hold("/search")

    one = await start(provider_seconds=0.1).search("neap tide", provider="searxng")
    whole = await start(total_seconds=0.1).search("neap tide")

    assert "`search.provider_seconds`" in str(one.attempts[0].detail)
    assert "`search.total_seconds`" in str(whole.attempts[0].detail)
    assert told(one) == told(whole) == ["searxng failed"]


async def test_hits_are_distinct_allowed_and_limited_with_the_unrelated_last(start, fakes):
    urls = [
        "https://a.example/1",
        "https://A.example/1?utm_source=x#top",
        "https://ads.b.example/",
        "https://a.example/2",
    ]
    fakes.searxng.results = [SHOES, *(result(url, "Tides") for url in urls)]
    searcher = start({"denied_domains": "b.example"})

    assert [hit.url for hit in (await searcher.search("neap tide")).hits] == [urls[0], urls[3], SHOES["url"]]
    assert len((await searcher.search("neap tide", limit=1)).hits) == 1


async def test_a_search_of_one_site_returns_no_other(start, fakes):
    searcher = start()

    assert (await searcher.search("neap tide", site="https://www.sea.example/")).hits
    elsewhere = await searcher.search("neap tide", site="ea.example")

    assert told(elsewhere) == ["searxng empty", "duckduckgo empty", "bing empty"]
    assert "outside the site" in str(elsewhere.attempts[0].detail)


async def test_bing_is_not_believed_when_it_answers_the_first_word_alone(start, fakes):
    fakes.bing.results = [result("https://words.example/spring", "Spring", "A season")]

    assert (await start(providers="bing").search("spring tide height")).failed


@pytest.mark.parametrize(
    ("query", "title", "related"),
    [
        ("Why do tides rise?", "The tide", True),
        ("checkpointing", "Checkpoints", True),
        ("ما هو المدّ والجزر", "ظاهرة مد وجزر", True),
        ("潮汐是如何形成的", "关于潮汐", True),
        ("Gezeitenströme", "GEZEITEN", True),
        ("C", "The C language", True),
        ("the who", "Anything", True),
        ("What is Go?", "What is good", False),
        ("潮汐是如何形成的", "便宜鞋子", False),
    ],
)
def test_relatedness_holds_across_word_forms_and_scripts(query, title, related):
    assert Relatedness(query).of(Hit("https://x.example/", title)) is related


async def test_a_raw_search_neither_filters_nor_rests_nor_falls_back(start, fakes):
    fakes.searxng.fault, fakes.searxng.results = "error", [SHOES, SHOES]
    searcher = start()
    assert told(await searcher.search_raw("SearXNG", "neap tide")) == ["searxng failed"]
    assert told(await searcher.search("neap tide", provider="searxng")) == ["searxng failed"]

    fakes.searxng.fault = None

    assert len((await searcher.search_raw("searxng", "neap tide")).hits) == 2
    assert contacted(fakes) == ["searxng"]


@pytest.mark.parametrize(
    ("settings", "provider", "mend"),
    [
        ({"providers": ()}, None, "`search.providers` is empty"),
        ({"providers": "searxng", "searxng_url": None}, None, "Set `search.searxng_url`"),
        ({"providers": "searxng"}, "bing", "Add it to `search.providers`"),
        ({}, "duckduck", "Did you mean `duckduckgo`?"),
    ],
)
async def test_with_no_way_to_search_nobody_is_contacted_and_the_mend_is_named(
    start, fakes, settings, provider, mend
):
    searcher = start(searxng_usual_urls=fakes.searxng.url(), **settings)

    why = await searcher.preflight(provider)
    outcome = await searcher.search("neap tide", provider=provider)

    assert mend in str(why)
    assert (outcome.failed, outcome.attempts[0].detail) == (True, why)
    assert contacted(fakes) == []


async def test_a_query_without_words_or_with_a_bad_site_is_not_sent(start, fakes):
    searcher = start()

    assert (await searcher.search(" ?! ")).failed
    assert (await searcher.search("neap tide", site="two words")).failed
    assert contacted(fakes) == []


async def test_a_searxng_is_found_at_a_usual_address_where_no_other_program_hears_the_query(start, fakes):
    searcher = start(searxng_url=None, searxng_usual_urls=[fakes.bing.url(), fakes.searxng.url()])

    assert told(await searcher.search("neap tide")) == ["searxng ok"]
    assert fakes.bing.paths == ["/config"]


async def test_a_searxng_that_is_not_there_is_no_failure_and_is_seldom_looked_for(start, fakes):
    searcher = start(searxng_url=None, searxng_usual_urls=fakes.bing.url())

    for _ in range(2):
        assert told(await searcher.search("neap tide")) == ["duckduckgo ok"]

    assert fakes.bing.paths == ["/config"]


async def test_a_diagnosis_sends_a_query_only_when_live(start, fakes):
    fakes.searxng.fault, fakes.bing.results = "json_off", [result("https://sky.example/", "Solar system")]
    searcher = start(providers="searxng, duckduckgo, bing")

    assert [finding.verdict for finding in await searcher.diagnose(live=False)] == ["ok"] * 3
    assert contacted(fakes) == []
    live = await searcher.diagnose(live=True)

    assert [(each.subject, each.verdict) for each in live] == [
        ("searxng", "failed"),
        ("duckduckgo", "warning"),
        ("bing", "ok"),
    ]
    assert [finding.verdict for finding in await start(providers=()).diagnose(live=False)] == ["failed"]
