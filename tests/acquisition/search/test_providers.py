from datetime import date

import pytest

from acquisition.outcomes import Hit
from config.settings.search import KEYLESS
from tests.fakes.search_engines import DUCKDUCKGO_CHALLENGE
from tests.fakes.searxng import result
from tests.fakes.site import MISBEHAVING

PATHS = {"searxng": "/search", "duckduckgo": "/html/", "bing": "/search", "wikipedia": "/w/api.php"}


@pytest.mark.parametrize("name", KEYLESS)
async def test_hits_come_unwrapped_and_without_adverts_or_markup(start, fakes, name):
    url = (
        fakes.wikipedia.url("wiki/Neap_tide") if name == "wikipedia" else "https://sea.example/neap?a=1&b=%2F"
    )

    outcome = await start({"contact": "ops@example.org"}).search_raw(name, "neap tide")

    assert outcome.hits == (Hit(url, "Neap tide", "Sun & moon: a <weak> tide"),)
    assert "(ops@example.org)" in getattr(fakes, name).requests[0].headers["User-Agent"]


@pytest.mark.parametrize("name", KEYLESS)
async def test_only_a_plain_statement_of_no_results_is_empty(start, fakes, name):
    fake, searcher = getattr(fakes, name), start()
    fake.results = []
    assert (await searcher.search_raw(name, "neap tide")).attempts[0].result == "empty"

    for status, body in [
        (200, ""),
        (200, "{}"),
        (200, "[]"),
        (200, "<p>Hi"),
        (200, b"\xff\0"),
        (502, "<p>No"),
        (302, ""),
    ]:
        fake.serve(PATHS[name], body, status=status, headers={"Location": "/elsewhere"})
        assert (await searcher.search_raw(name, "neap tide")).failed, (status, body)
    for path in ("/bad/bomb", "/bad/cut-short"):
        fake.route(PATHS[name], MISBEHAVING[path])
        assert (await searcher.search_raw(name, "neap tide")).failed, path
    assert "/elsewhere" not in fake.paths


@pytest.mark.parametrize("name", ["searxng", "duckduckgo", "bing"])
async def test_no_word_of_a_query_is_a_command(start, fakes, name):
    await start().search(
        "!!g  :fr <3 -O2 std::vector &format=html w!\n\0tide", site="Sea.Example", provider=name
    )

    assert getattr(fakes, name).queries == ["g fr 3 O2 std::vector &format=html w tide site:sea.example"]


async def test_a_long_query_is_cut_between_words_and_keeps_its_site(start, fakes):
    outcome = await start().search("tides " * 300, site="sea.example", provider="duckduckgo")

    assert outcome.hits
    assert fakes.duckduckgo.queries[0].endswith(" tides site:sea.example")


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        ("json_off", "Add `json` to `search.formats`"),
        ("limiter", "`server.limiter`"),
        ("bad_parameter", "Invalid value for language"),
        ("error", "HTTP 500 Internal Server Error. Try again later. It said: search error"),
        ("gateway", "HTTP 502"),
        ("redirect", "redirected"),
        ("engines_down", "duckduckgo: CAPTCHA, brave: timeout"),
    ],
)
async def test_each_fault_of_searxng_is_named(start, fakes, fault, told):
    fakes.searxng.fault = fault

    outcome = await start(providers="searxng").search("neap tide")

    assert outcome.failed
    assert told in str(outcome.attempts[0].detail)


async def test_searxng_gives_dates_and_tells_of_silent_engines(start, fakes):
    fakes.searxng.unresponsive = [["brave", "timeout"]]
    fakes.searxng.results = [
        result("https://a.example/", "Neap\u202e\n tide", None, "2026-05-02T10:00:00"),
        result("https://b.example/", None, "tide", "last week"),
        result("javascript://go()", "Neap tide"),
        {"title": "Neap tide"},
    ]

    outcome = await start().search("neap tide", language="pt-BR")

    assert outcome.hits == (
        Hit("https://a.example/", "Neap tide", "", date(2026, 5, 2)),
        Hit("https://b.example/", "https://b.example/", "tide"),
    )
    assert "brave: timeout" in str(outcome.attempts[0].detail)
    assert fakes.searxng.requests[0].query["language"] == "pt"


async def test_an_address_works_as_it_was_copied(start, fakes):
    for url in ("/", "/search", "/search/?q=old"):
        assert (await start(searxng_url=fakes.searxng.url() + url).search_raw("searxng", "tide")).hits

    await start(searxng_url=fakes.searxng.url(host="me:p%40ss@127.0.0.1")).search_raw("searxng", "tide")
    assert fakes.searxng.requests[-1].headers["Authorization"] == "Basic bWU6cEBzcw=="


@pytest.mark.parametrize(("status", "body"), [(202, ""), (403, ""), (200, DUCKDUCKGO_CHALLENGE)])
async def test_a_challenge_from_duckduckgo_is_a_failure(start, fakes, status, body):
    fakes.duckduckgo.serve("/html/", body, status=status)

    outcome = await start().search_raw("duckduckgo", "neap tide")

    assert (outcome.failed, outcome.attempts[0].detail.key) == (True, "search.challenged")


async def test_wikipedia_is_asked_for_the_key_words_in_the_right_edition(start, fakes):
    searcher = start(providers="wikipedia", wikipedia_url=fakes.wikipedia.url("{language}"))

    for language in ("ar", "evil.example/", None):
        fakes.wikipedia.serve(f"/{'ar' if language == 'ar' else 'en'}/w/api.php", '{"query": {"search": []}}')
        await searcher.search("What is a neap tide?", language=language)

    assert fakes.wikipedia.paths == ["/ar/w/api.php", "/en/w/api.php", "/en/w/api.php"]
    assert fakes.wikipedia.requests[0].query["srsearch"] == "neap tide"


async def test_an_error_inside_a_success_from_wikipedia_is_shown_in_its_words(start, fakes):
    fakes.wikipedia.serve("/w/api.php", '{"error": {"code": "busy", "info": "Search is too busy."}}')

    outcome = await start().search_raw("wikipedia", "neap tide")

    assert outcome.failed
    assert "Search is too busy." in str(outcome.attempts[0].detail)
