import gzip
import secrets

import pytest
from aiohttp import web

from acquisition import sitemaps
from acquisition.crawling import CrawlSpec, known_after
from acquisition.crawling.frontier import Frontier, room_for
from acquisition.crawling.links import link_to
from acquisition.crawling.scope import Scope
from tests.acquisition.crawling.pages import asked, build, page, paths
from tests.fakes.site import HTML

XML = {"Content-Type": "application/xml"}


def listing(*urls, kind="url"):
    entries = "".join(f"<{kind}><loc> {url} </loc></{kind}>" for url in urls)
    return f'<?xml version="1.0"?><set xmlns="urn:any">{entries}</set>'.encode()


def read(content, limit=10):
    return sitemaps.read(content, folders=["/docs/"], limit=limit)


async def test_the_start_page_comes_first_then_llms_txt_then_sitemaps_then_links(crawl, site):
    build(site, {"/": ["/linked"], "/linked": [], "/curated": [], "/one": [], "/two": []})
    site.serve("/llms.txt", "# Site\n\n## Docs\n- [Curated](/curated): a note\n- [Bad](http://[)")
    site.robots(f"Sitemap: {site.url('/index.xml')}")
    parts = [site.url(path) for path in ("/1.xml.gz", "/index.xml", "/2.xml.gz", "/missing.xml")]
    site.serve("/index.xml", listing(*parts, kind="sitemap"), headers=XML)
    packed = XML | {"Content-Encoding": "gzip"}
    site.serve("/1.xml.gz", gzip.compress(listing(site.url("/one"), site.url("/"))), headers=packed)
    twice = gzip.compress(gzip.compress(listing(site.url("/two"), site.url("/away", host="other.example"))))
    site.serve("/2.xml.gz", twice, headers=packed)

    assert paths((await crawl()).pages) == ["/", "/curated", "/one", "/two", "/linked"]
    assert site.paths.count("/index.xml") == 1


async def test_a_home_page_that_answers_for_the_listings_lists_nothing(crawl, site):
    for path in ("/", "/llms.txt", "/sitemap.xml"):
        site.serve(path, page("home [a](/b)"))
    assert paths((await crawl()).pages) == ["/"]


def test_a_sitemap_is_read_as_far_as_it_goes_and_as_sites_really_write_it():
    urls = ["http://a.example/1", "http://a.example/2"]
    assert read(b"\xef\xbb\xbf\n" + listing(*urls)[:-6])["pages"] == urls
    assert read("\r\n".join(urls).encode())["pages"] == urls
    assert read(b"\x1f\x8bnot gzip") == read(b"") == {"pages": [], "sitemaps": [], "clipped": False}


def test_a_long_sitemap_is_clipped_and_keeps_the_crawls_own_folder():
    found = read(listing(*(f"http://a.example/{n}" for n in range(50)), "http://a.example/docs/x/y"), limit=3)
    assert (found["pages"][0], len(found["pages"]), found["clipped"]) == (
        "http://a.example/docs/x/y",
        3,
        True,
    )


def test_a_sitemap_neither_expands_entities_nor_unpacks_without_end(monkeypatch):
    entity = b'<!DOCTYPE s [<!ENTITY e "http://a.example/">]><s><url><loc>&e;</loc></url></s>'
    assert read(entity)["pages"] == []
    monkeypatch.setattr(sitemaps, "LARGEST_BYTES", 10_000)
    bomb = gzip.compress(gzip.compress(listing("http://a.example/1")[:-6] + b" " * 10**6))
    assert read(bomb) == {"pages": ["http://a.example/1"], "sitemaps": [], "clipped": True}


def endless(links):
    async def reply(request):
        return web.Response(text=page(request.path_qs, *links(request)), headers=HTML)

    return reply


async def test_a_calendar_neither_crowds_out_real_pages_nor_grows_with_each_pass(crawl, site):
    def next_years(request):
        return [f"/events?year={int(request.query['year']) + step}" for step in (1, 2, 3)]

    site.route("/events", endless(next_years))
    years = [f"/events?year={year}" for year in range(2020, 2030)]
    build(site, {"/": [*years, "/guide"], "/guide": ["/guide/deep"], "/guide/deep": []})

    assert "/guide" in paths((await crawl(max_pages=5)).pages)
    whole = await crawl(max_pages=500, max_depth=100)
    assert (whole.cut_short, len(whole.pages) < 30) == (("trap",), True)
    again = await crawl(max_pages=500, max_depth=100, known=await known_after(crawl.read, whole, {}))
    assert paths(again.pages) == paths(whole.pages)


async def test_session_ids_and_repeating_paths_lead_nowhere(crawl, site):
    site.route("/", endless(lambda _: [f"/?sid=1{secrets.token_hex(16)}&utm_id={secrets.token_hex()}", "a/"]))
    for depth in range(1, 9):
        site.route("/" + "a/" * depth, endless(lambda _: ["a/"]))
    assert (await crawl()).cut_short == ("trap",)
    assert asked(site) == ["/", "/a/", "/a/a/"]


def test_the_frontier_is_bounded_and_says_so():
    spec = CrawlSpec(url="http://a.example/")
    frontier = Frontier(Scope.of(spec))
    frontier.offer((f"http://a.example/{n}" for n in range(room_for(spec) + 5)), 1)
    assert (frontier.queued, frontier.left_out) == (room_for(spec), ["too_many_links"])


def test_numbered_pages_are_no_trap():
    frontier = Frontier(Scope.of(CrawlSpec(url="http://a.example/")))
    for address in ("/issues/{}", "/wiki?title=T{}", "/2024/05/post-{}"):
        frontier.offer(
            (f"http://a.example{address.format(n)}" for n in range(100)), 1, "http://a.example/issues/0"
        )
    assert (frontier.queued, frontier.left_out) == (300, [])


@pytest.mark.parametrize("path", ["/a.PNG", "/x.tar.gz", "/static/app.js", "/logout", "/feed.rss"])
def test_obvious_non_pages_are_skipped(path):
    assert not link_to(f"http://a.example{path}").may_be_a_page


@pytest.mark.parametrize("path", ["/wiki/Node.js", "/paper.pdf", "/v1.2", "/a.md", "/story?sid=12"])
def test_what_may_be_a_page_is_kept_as_it_is(path):
    link = link_to(f"http://a.example{path}")
    assert (link.may_be_a_page, link.url) == (True, f"http://a.example{path}")
