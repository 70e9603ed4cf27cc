import asyncio
import random
from collections import Counter
from functools import partial

import pytest
from markdown_it import MarkdownIt
from pydantic import ValidationError

from acquisition.crawling import Crawl, CrawlSpec, index_markdown, known_after, read_page
from config.errors import NotFound
from storage.runs import files, queries
from storage.runs.journal import Journal, finished_steps
from tests.acquisition.crawling.pages import asked, build, page, paths, with_etag
from tests.fakes.site import Site, article
from tests.support.runs import journal_of_new_run
from tests.support.waiting import eventually

TREE = {"/": ["/a", "/b", "/c"]} | {
    f"/{name}": [f"/{name}/{leaf}" for leaf in "xyz"] + ["/", "/a/x"] for name in "abc"
}
TREE |= {f"/{name}/{leaf}": ["/b", f"/{name}"] for name in "abc" for leaf in "xyz"}


async def test_the_index_has_each_outcome_and_the_texts_are_among_the_runs_files(crawl, site, db):
    build(site, {"/": ["/a", "/missing", "/secret", "/logo.png"], "/a": ["/"]})
    site.robots("User-agent: *\nDisallow: /secret")

    index = Crawl.model_validate_json((await crawl()).model_dump_json())

    assert [(p.outcome.code, p.depth) for p in index.pages] == [
        ("ok", 0),
        ("ok", 1),
        ("http_error", 1),
        ("robots_disallowed", 1),
    ]
    assert sorted(asked(site)) == ["/", "/a", "/missing"]
    second = index.pages[1]
    assert second.as_json().items() >= {"ok": True, "title": "/a", "text": None, "status": 200}.items()
    document = await read_page(partial(db.read, files.read), second.url, second)
    assert (document.content_hash, "named /a" in document.text) == (second.content_hash, True)
    assert [gist.opening[:33] for gist in index.digest][1] == "This is the page that is named /a"
    assert (index.cut_short, index.next_spec, index.failure) == ((), None, None)
    assert str(index.coverage) == "Read 2 pages. 2 could not be read."
    run = await db.read(queries.get, crawl.journal.run.id)
    assert run.facts == {"done": 2, "queued": 0, "failed": 2}


async def test_a_crawl_capped_at_ten_pages_asks_for_ten(crawl, site):
    build(site, TREE)
    index = await crawl(max_pages=10)
    assert (len(asked(site)), len(index.pages), index.more_found) == (10, 10, 3)
    assert index.cut_short == ("page_limit",)
    assert "page limit of 10" in str(index.coverage)


async def test_pages_that_link_in_a_circle_are_fetched_once(crawl, site):
    spellings = ["/a#top", "/%61", "/x/../a", "/a?utm_source=x", "/a?PHPSESSID=1", "/a;jsessionid=F00"]
    build(site, {"/": spellings, "/a": ["/b"], "/b": ["/", *spellings]})
    await crawl()
    assert asked(site) == ["/", "/a", "/b"]


async def test_links_are_resolved_against_the_final_address_or_the_base(crawl, site):
    site.redirect("/start", "/x/y/")
    site.serve("/x/y/", page("moved", "../c", "/a.html", "/based", "/refreshed"))
    site.serve("/a.html", page("a", "b.html"))
    site.serve("/based", page("based", "d", head='<base href="/other/">'))
    site.serve("/refreshed", '<meta http-equiv="refresh" content="0; url=/z/">')
    site.serve("/z/", page("z", "e"))
    index = await crawl("/start")
    assert paths(index.failed) == ["/x/c", "/b.html", "/other/d", "/z/e"]


async def test_bad_pages_cost_one_outcome_each(crawl, site):
    build(site, {"/": ["/lying", "/paper", "/bad/drop", "/bad/loop", "/good"], "/good": []})
    site.serve("/lying", "plain", status=500, headers={"Content-Encoding": "gzip"})
    site.serve("/paper", b"%PDF-1.7 and then nothing")
    codes = [page.outcome.code for page in (await crawl()).pages]
    assert codes == ["ok", "http_error", "malformed", "connection_lost", "too_many_redirects", "ok"]


async def test_robots_txt_binds_the_start_page_even_behind_a_byte_order_mark(crawl, site):
    site.robots("\ufeffUser-agent: *\nDisallow: /")
    index = await crawl()
    assert site.paths == ["/robots.txt"]
    assert "robots.txt" in str(index.failure)


async def test_a_long_crawl_delay_slows_the_crawl_and_loses_no_page(crawl, site, clock):
    build(site, {"/": list("abcde")} | {f"/{name}": [] for name in "abcde"})
    site.robots("User-agent: *\nCrawl-delay: 20")
    crawling = asyncio.create_task(crawl())
    while not (await asyncio.wait([crawling], timeout=0.03))[0]:
        clock.advance(seconds=5)
    assert len(crawling.result().distinct) == 6


async def test_a_crawl_keeps_to_its_site_unless_told_otherwise(crawl, site):
    async with Site() as other:
        build(other, {"/there": [], "/aside": []})
        build(site, {"/": [other.url("/there"), "/out"]})
        site.redirect("/out", other.url("/aside"))
        assert [page.outcome.code for page in (await crawl()).pages] == ["ok", "out_of_scope"]
        assert other.paths == []
        assert len((await crawl(one_site=False)).distinct) == 3


@pytest.mark.parametrize("start", ["/docs", "/docs/", "/docs/a.html"])
async def test_a_crawl_can_keep_under_its_path(crawl, site, start):
    build(site, {start: ["/docs/b", "/docs-old/c", "/", "/docs/%2e%2e/d"], "/docs/b": []})
    assert paths((await crawl(start, under_path=True)).pages) == [start, "/docs/b"]


async def test_a_mirror_counts_once_and_its_links_are_not_followed(crawl, site):
    build(site, {"/": ["/v1/", "/v2/"], "/v1/leaf": []})
    for folder in ("/v1/", "/v2/"):
        site.serve(folder, page("guide", "leaf"))
    index = await crawl()
    assert paths(index.distinct) == ["/", "/v1/", "/v1/leaf"]
    assert [page.mirror_of for page in index.pages] == [None, None, site.url("/v1/"), None]


async def test_a_site_that_keeps_failing_is_left_alone(crawl, site):
    build(site, {"/": [f"/bad/status?code=500&n={n}" for n in range(60)]})
    index = await crawl()
    assert (index.cut_short, len(index.pages) < 25) == (("site_failing",), True)


def outline(index):
    return [(p.url, p.depth, p.content_hash, p.mirror_of) for p in index.pages], index.more_found


@pytest.mark.parametrize("stop_after", [1, 4, 8])
async def test_a_resumed_crawl_fetches_no_finished_page_again_in_whatever_order_replies_came(
    crawl, site, db, stop_after
):
    build(site, TREE)
    expected = outline(await crawl(max_pages=11))
    chance = random.Random(stop_after)

    async def slowly(request):
        await asyncio.sleep(chance.random() / 20)
        return await with_etag(page(request.path, *TREE[request.path]))(request)

    for path in TREE:
        site.route(path, slowly)
    site.requests.clear()
    journal = await journal_of_new_run(db, kind="crawl")
    first = asyncio.create_task(crawl(max_pages=11, journal=journal))
    await eventually(lambda: len(asked(site)) > stop_after)
    first.cancel()
    await asyncio.wait([first])
    resumed = await Journal.open(db, journal.run)
    steps = await db.read(finished_steps, journal.run.id)
    finished = [path for path in TREE if f"page {site.url(path)}" in steps]

    assert outline(await crawl(max_pages=11, journal=resumed)) == expected
    assert {Counter(asked(site))[path] for path in finished} == {1}


async def test_crawl_more_takes_up_the_frontier_and_then_goes_deeper(crawl, site):
    build(site, TREE)
    index = await crawl(max_pages=3, max_depth=1)
    while spec := index.next_spec:
        index = await crawl(continues=crawl.journal.run.id, **spec.model_dump())
    assert sorted(asked(site)) == sorted(TREE)


async def test_only_a_finished_crawl_can_be_continued(crawl, db):
    with pytest.raises(NotFound, match="not a finished crawl"):
        await crawl(continues=(await journal_of_new_run(db)).run.id)


async def test_a_refresh_of_an_unchanged_site_downloads_no_body_and_reaches_every_page(crawl, site):
    sent = []
    for path, links in TREE.items():
        site.route(path, with_etag(page(path, *links), sent))
    first = await crawl()
    known = await known_after(crawl.read, first, {})
    sent.clear()

    second = await crawl(known=known)

    assert (sent, outline(second)) == ([], outline(first))
    assert await known_after(crawl.read, second, known) == known
    assert "named /c/z" in (await read_page(crawl.read, second.pages[-1].url, second.pages[-1])).text


async def test_a_known_page_is_asked_for_though_unlinked_and_forgotten_only_when_gone(crawl, site):
    build(site, {"/": ["/unlinked", "/gone", "/failing"], "/unlinked": [], "/gone": [], "/failing": []})
    first = await crawl()
    known = await known_after(crawl.read, first, {})
    build(site, {"/": ["/new"], "/new": []})
    site.serve("/gone", status=410)
    site.serve("/failing", status=500)

    second = await crawl(known=known)

    assert paths(second.distinct) == ["/", "/unlinked", "/new"]
    after = await known_after(crawl.read, second, known)
    assert list(after) == [site.url(path) for path in ("/", "/unlinked", "/failing", "/new")]


@pytest.mark.parametrize("language", ["en", "ar"])
async def test_in_the_index_file_a_sites_words_stay_text(crawl, site, language):
    title = "a | b [x](http://127.0.0.1/) ![y](z) &lt;img src=x&gt; `c` **d**"
    site.serve("/", article(title, title * 2) + '<a href="/p|q>r?a=[b](c)">link</a>')
    html = MarkdownIt().enable("table").render(index_markdown(await crawl(), language))
    assert (html.count("<a "), html.count("<td>")) == (3, 12)
    assert f"<td>{title}</td>" in html
    assert not any(tag in html for tag in ("<img", "<code"))


@pytest.mark.parametrize("values", [{"url": "ftp://a"}, {"max_pages": 0}, {"max_depth": -1}, {"pages": 3}])
def test_a_wrong_spec_is_refused(values):
    with pytest.raises(ValidationError):
        CrawlSpec(**{"url": "127.0.0.1"} | values)
