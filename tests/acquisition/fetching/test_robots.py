import asyncio
from itertools import pairwise

import pytest

from tests.support.waiting import eventually

CLOSED = "User-agent: *\nDisallow: /closed\n"


@pytest.fixture(autouse=True)
def pages(site):
    site.serve("/open")
    site.serve("/closed")


async def test_a_disallowed_page_is_not_requested_even_by_a_redirect(start, site):
    site.robots(CLOSED)
    site.redirect("/side-door", "/closed")
    fetcher = start()

    for path in ("closed", "side-door", "open/../closed", "open/%2E%2e/closed", "%63losed"):
        assert (await fetcher.fetch(site.url(path))).code == "robots_disallowed", path

    assert site.paths == ["/robots.txt", "/side-door"]


async def test_an_outcome_says_when_robots_did_not_bind_it(start, site):
    site.robots(CLOSED)

    exempt = await start().fetch(site.url("closed"), asked_for=True)
    off = await start(robots=False).fetch(site.url("closed"))

    assert [(each.code, each.robots) for each in (exempt, off)] == [("ok", "exempt"), ("ok", "off")]
    assert "/robots.txt" not in site.paths


@pytest.mark.parametrize(
    ("status", "code", "kept_seconds"),
    [
        (200, "ok", 3600),
        (404, "ok", 3600),
        (410, "ok", 3600),
        (401, "robots_disallowed", 600),
        (403, "robots_disallowed", 600),
        (429, "robots_unavailable", 30),
        (500, "robots_unavailable", 30),
    ],
)
async def test_each_answer_is_kept_for_its_time_across_restarts(
    start, site, clock, status, code, kept_seconds
):
    site.serve("/robots.txt", "", status=status)
    assert (await start().fetch(site.url("open"))).code == code

    restarted = start()
    clock.advance(seconds=kept_seconds - 15)
    assert (await restarted.fetch(site.url("open"))).code == code
    assert site.paths.count("/robots.txt") == 1

    site.robots("User-agent: *\nDisallow: /open")
    clock.advance(seconds=16)
    assert (await restarted.fetch(site.url("open"))).detail.key == "fetch.robots_disallowed"


async def test_any_bytes_are_kept_on_either_database(start, site, either_db):
    site.robots(b"\xef\xbb\xbf" + CLOSED.encode() + b"# \x00\xff\n")

    for _ in range(2):
        assert (await start(database=either_db).fetch(site.url("closed"))).code == "robots_disallowed"

    assert site.paths == ["/robots.txt"]


async def test_a_file_that_does_not_come_refuses_with_the_cause(start, site, unheard):
    site.hold("/robots.txt")

    slow = await start(robots_seconds=0.1).fetch(site.url("open"))
    down = await start().fetch(unheard())

    assert (slow.code, down.code) == ("robots_unavailable", "robots_unavailable")
    assert "Connection refused" in str(down.detail)
    assert site.pages == []


@pytest.mark.parametrize(("redirects", "code"), [(5, "robots_disallowed"), (6, "robots_unavailable")])
async def test_five_redirects_are_followed_even_to_another_host(start, site, redirects, code):
    paths = ["/robots.txt", *(f"/moved/{number}" for number in range(redirects))]
    for path, following in pairwise(paths):
        site.redirect(path, site.url(following, host="files.test"))
    site.serve(paths[-1], CLOSED)

    assert (await start().fetch(site.url("closed"))).code == code


async def test_rules_count_up_to_the_size_limit_and_a_cut_one_does_not(start, site):
    last, cut = "\nDisallow: /closed\n", "Disallow: /o"
    site.robots("User-agent: *\n".ljust(500 * 1024 - len(last + cut), "#") + last + cut + "ther\n")
    fetcher = start()

    assert (await fetcher.fetch(site.url("closed"))).code == "robots_disallowed"
    assert (await fetcher.fetch(site.url("open"))).ok


async def test_fetches_share_one_request_that_survives_the_first_being_cancelled(start, site):
    site.hold("/robots.txt")
    fetcher = start()
    first, *others = [asyncio.create_task(fetcher.fetch(site.url("open"))) for _ in range(5)]
    await eventually(lambda: site.requests)

    first.cancel()
    site.release()

    assert [outcome.code for outcome in await asyncio.gather(*others)] == ["ok"] * 4
    assert site.paths.count("/robots.txt") == 1


async def test_crawl_delay_spaces_the_starts(start, site, clock):
    site.robots("User-agent: footnotesbot\nCrawl-delay: 50")
    patient, hurried = start(origin_wait_seconds=600), start()
    assert (await patient.fetch(site.url("open"))).attempts[0].waited_seconds < 1

    second = asyncio.create_task(patient.fetch(site.url("open")))
    await eventually(lambda: clock._sleepers)
    assert site.pages == ["/open"]
    clock.advance(seconds=50)

    assert (await second).attempts[0].waited_seconds > 30
    assert [(await hurried.fetch(site.url("open"))).code for _ in range(2)] == ["ok", "origin_throttled"]
