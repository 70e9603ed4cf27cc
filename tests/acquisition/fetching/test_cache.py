import random

import pytest
from sqlalchemy import func, select

from acquisition.cache.tables import cached_bodies
from acquisition.outcomes import Validators
from tests.fakes.site import SENTENCE, article, shell
from tests.support.extraction import InProcess

VALIDATORS = [{"ETag": 'W/"1"'}, {"Last-Modified": "Mon, 05 Jan 2026 10:00:00 GMT"}]


@pytest.fixture
def start(start):
    return lambda **settings: start(**{"cache_megabytes": 1, "robots": False} | settings)


@pytest.mark.parametrize("validator", VALIDATORS)
async def test_a_page_is_reused_for_a_day_across_restarts_and_then_revalidated(start, site, clock, validator):
    site.serve("/page", headers=validator)
    first = await start().fetch(site.url("page"))
    clock.advance(hours=23)
    second = await start().fetch(site.url("page?utm_source=chat#top"))
    assert (first.cache, second.cache, site.pages) == ("miss", "hit", ["/page"])
    assert (second.fetched_at - first.fetched_at).total_seconds() < 3600

    clock.advance(hours=2)
    third, fourth = await start().fetch(site.url("page")), await start().fetch(site.url("page"))
    assert (third.cache, fourth.cache, len(site.pages)) == ("revalidated", "hit", 2)
    assert third.document == first.document
    assert third.validators == first.validators is not None


async def test_fresh_asks_the_site_and_a_page_that_changed_or_went_leaves_the_cache(start, site):
    fetcher, url = start(), site.url("page")
    site.serve("/page", "one", headers={"ETag": '"1"'})
    await fetcher.fetch(url)

    site.serve("/page", "two", headers={"ETag": '"2"'})
    assert (await fetcher.fetch(url)).document.text == "one"
    assert (await fetcher.fetch(url, fresh=True)).document.text == "two"
    assert (await fetcher.fetch(url)).document.text == "two"

    site.serve("/page", status=404)
    assert (await fetcher.fetch(url, fresh=True)).status == (await fetcher.fetch(url)).status == 404


@pytest.mark.parametrize("cache_megabytes", [0, 1])
@pytest.mark.parametrize("fresh", [False, True])
async def test_known_validators_give_not_modified_only_while_they_hold(start, site, cache_megabytes, fresh):
    fetcher, url = start(cache_megabytes=cache_megabytes), site.url("page")
    site.serve("/page", headers={"ETag": '"2"'})
    known = (await fetcher.fetch(url)).validators

    same = await fetcher.fetch(url, known=known, fresh=fresh)
    older = await fetcher.fetch(url, known=Validators('"1"'), fresh=fresh)

    assert (same.code, same.document, same.bytes_read, same.validators) == ("not_modified", None, 0, known)
    assert (older.code, older.validators) == ("ok", known)


async def test_a_page_behind_a_meta_refresh_is_checked_without_a_download(start, site):
    site.serve("/old", '<meta http-equiv=refresh content="0;url=new">', headers={"ETag": '"old"'})
    site.serve("/new", headers={"ETag": '"new"'})
    await start().fetch(site.url("old"))

    assert (await start().fetch(site.url("old"), fresh=True)).cache == "revalidated"
    assert [request.headers.get("If-None-Match") for request in site.requests[2:]] == ['"old"', '"new"']


async def test_not_modified_is_an_error_when_nobody_asked(start, site):
    site.serve("/page", "", status=304)

    assert (await start().fetch(site.url("page"), known=Validators())).code == "http_error"


async def test_the_policy_binds_a_cached_page(start, site):
    site.robots("User-agent: *\nDisallow: /")
    site.serve("/page")
    url = site.url("page")
    assert (await start().fetch(url)).ok

    assert (await start(robots=True).fetch(url)).code == "robots_disallowed"
    assert (await start(private_hosts=()).fetch(url)).code == "private_address"
    assert (await start(denied_domains="127.0.0.1").fetch(url)).code == "domain_denied"
    hit = await start().fetch(url)
    assert (hit.cache, hit.private) == ("hit", True)


async def test_only_a_page_that_was_read_whole_and_well_is_kept(start, site):
    fetcher = start(extractor=InProcess(), page_megabytes=0.01)
    site.serve("/long", article("Tides", *[SENTENCE] * 400))
    site.serve("/shell", shell())
    site.serve("/thin", article() + "<script src=app.js></script>")
    site.serve("/personal", headers={"Cache-Control": "private, no-store"})

    for path in ("long", "shell", "thin", "personal", "bad/challenge", "missing"):
        await fetcher.fetch(site.url(path))

    assert await fetcher.cache.clear() == 0


async def test_the_cache_is_cleared_by_url_or_domain_and_equal_pages_share_a_body(start, site, either_db):
    fetcher = start(database=either_db)
    site.serve("/page")
    for host in ("a_b.test", "docs.a_b.test", "docs.axb.test", "ba_b.test"):
        await fetcher.fetch(site.url("page", host=host))

    def bodies(reader):
        return reader.value(select(func.count()).select_from(cached_bodies))

    assert await either_db.read(bodies) == 1
    assert await fetcher.cache.clear_domain("A_B.test") == 2
    assert await fetcher.cache.clear_url(site.url("page#top", host="ba_b.test")) == 1
    assert (await fetcher.fetch(site.url("page", host="docs.axb.test"))).cache == "hit"
    assert await fetcher.cache.clear() == 1
    assert await either_db.read(bodies) == 0


async def test_a_full_cache_drops_its_oldest_pages(start, site, either_db):
    fetcher, noise = start(database=either_db, cache_megabytes=0.05), random.Random(1)
    for number in range(6):
        site.serve(f"/{number}", noise.randbytes(10_000))
        await fetcher.fetch(site.url(str(number)))

    kept = [bool(await fetcher.cache.find(site.url(str(number)))) for number in range(6)]

    assert kept == [False, False, True, True, True, True]
