import gzip
import sys

import pytest

from tests.fakes.site import SENTENCE, article, shell
from tests.support.extraction import InProcess

LOADED = "<script src=app.js></script>"


@pytest.fixture
def fetcher(start):
    return start(extractor=InProcess())


@pytest.mark.parametrize(
    ("page", "code", "quality"),
    [
        (shell(), "no_text", None),
        (f"<!doctype html><p>Loading…</p>{LOADED}", "no_text", None),
        (f"<!doctype html><noscript>Please enable JavaScript.</noscript>{LOADED}", "no_text", None),
        (article() + LOADED, "ok", "thin"),
        (article() + "<div id=prices></div><script>draw()</script>", "ok", "thin"),
        (article("Tides", *[SENTENCE] * 6) + f'<div id="__next"></div>{LOADED}', "ok", "thin"),
        (article(), "ok", "full"),
        (article() + "<script>function toggle(menu) { menu.hidden = !menu.hidden }</script>", "ok", "full"),
        (article() + '<script type="application/ld+json" src=x>{}</script>', "ok", "full"),
        (article("Tides", *[SENTENCE] * 6) + LOADED, "ok", "full"),
    ],
    ids=lambda value: str(value)[-30:],
)
async def test_only_a_shell_or_a_thin_page_with_scripts_wants_the_browser(fetcher, site, page, code, quality):
    site.serve("/page", page)

    outcome = await fetcher.fetch(site.url("page"))

    assert (outcome.code, outcome.quality) == (code, quality)
    assert ("`acquisition.browser = true`" in str(outcome.detail)) == (quality != "full")


async def test_an_outcome_says_how_to_get_what_is_missing(start, site, monkeypatch, tmp_path):
    pytest.importorskip("playwright")
    site.serve("/app", shell())

    async def advice(**settings):
        outcome = await start(extractor=InProcess(), browser=True, **settings).fetch(site.url("app"))
        return str(outcome.detail)

    assert "is not a program" in await advice(browser_path=str(tmp_path / "chromium"))
    monkeypatch.setattr("shutil.which", lambda name: None)
    assert "which was not found" in await advice()
    monkeypatch.setitem(sys.modules, "playwright", None)
    assert "`browser` extra" in await advice()


@pytest.mark.parametrize(
    ("head", "is_followed"),
    [
        ('<meta http-equiv="refresh" content="0; url=new/page?a=1&amp;b=2">', True),
        ("<META CONTENT=\"3;URL='/new/page'\" HTTP-EQUIV=Refresh>", True),
        ('<base href="/new/"><meta http-equiv=refresh content="0,page">', True),
        ('<meta http-equiv="refresh" content="5">', False),
        ('<meta http-equiv="refresh" content="0; url=/old#top">', False),
        ('<meta http-equiv="refresh" content="900; url=/new/page">', False),
        ('<meta http-equiv="refresh" content="0; url=file:///new/page">', False),
        ('<noscript><meta http-equiv="refresh" content="0; url=/new/page"></noscript>', False),
        ('<!-- <meta http-equiv="refresh" content="0; url=/new/page"> -->', False),
    ],
)
async def test_a_prompt_meta_refresh_to_another_page_is_a_redirect(start, site, head, is_followed):
    site.serve("/old", head + article(), headers={"ETag": '"old"'})
    site.serve("/new/page", headers={"ETag": '"new"'})

    outcome = await start().fetch(site.url("old"))

    assert (outcome.code, "/new/page" in outcome.final_url) == ("ok", is_followed)
    assert (outcome.validators is None) == is_followed


async def test_links_are_resolved_against_the_last_hop_and_its_base(fetcher, site):
    site.redirect("/old", "/x/y/")
    site.serve("/x/y/", article("Tides", SENTENCE, "<a href=../c>Up</a> <a href=b.html>Beside</a>"))
    site.serve("/based", "<base href=/docs/>" + article("Tides", SENTENCE, "<a href=b.html>Beside</a>"))

    pages = [await fetcher.fetch(site.url(path)) for path in ("old", "based")]

    links = [link.url for page in pages for link in page.document.links]
    assert links == [site.url("x/c"), site.url("x/y/b.html"), site.url("docs/b.html")]


async def test_every_kind_of_hop_stays_within_the_scope(start, site):
    site.serve("/page")
    site.redirect("/near", site.url("page", host="docs.a.test"))
    site.redirect("/far", site.url("far-page", host="not-a.test"))
    site.serve("/refresh", f'<meta http-equiv=refresh content="0;url={site.url("far-page", host="b.test")}">')

    for path, code in (("near", "ok"), ("far", "out_of_scope"), ("refresh", "out_of_scope")):
        assert (await start().fetch(site.url(path, host="www.a.test"), stay_within="a.test")).code == code
    assert (
        await start().download(site.url("far", host="a.test"), 99, stay_within="a.test")
    ).code == "out_of_scope"
    assert "/far-page" not in site.paths


async def test_spacing_keeps_starts_apart(start, site, clock):
    fetcher = start(robots=False, origin_wait_seconds=1)
    site.serve("/page")

    assert (await fetcher.fetch(site.url("page"), spacing=600)).ok
    assert (await fetcher.fetch(site.url("page"), spacing=600)).code == "origin_throttled"
    assert (await fetcher.fetch(site.url("page"))).ok
    clock.advance(seconds=600)
    assert (await fetcher.fetch(site.url("page"), spacing=600)).ok


async def test_a_download_gives_bounded_bytes_under_the_same_guards(start, site):
    fetcher, packed = start(), gzip.compress(b"<urlset/>")
    site.robots(f"Sitemap: {site.url('map.xml.gz')}\nUser-agent: *\nDisallow: /closed")
    site.serve("/map.xml.gz", gzip.compress(packed), headers={"Content-Encoding": "gzip"})

    [sitemap] = await fetcher.sitemaps_of(site.url("any/page"))
    bomb = await fetcher.download(site.url("bad/bomb"), 1000)

    assert (await fetcher.download(sitemap, 1000)).raw.content == packed
    assert (len(bomb.raw.content), bomb.truncated) == (1000, True)
    assert (await fetcher.download(site.url("closed"), 1000)).code == "robots_disallowed"
    assert (await fetcher.download(site.url("missing"), 1000)).code == "http_error"
    assert await start(private_hosts=()).sitemaps_of(site.url(host="wiki.test")) == ()
    assert await fetcher.sitemaps_of("ftp://files.test") == ()


async def test_an_image_keeps_its_bytes_and_a_malformed_pdf_is_no_page(fetcher, site):
    picture = b"\x89PNG\r\n\x1a\n" + bytes(64)
    site.serve("/chart", picture, headers={"Content-Type": "application/octet-stream"})
    site.serve("/paper", b"%PDF-1.7\n" + bytes(range(256)))

    chart, paper = await fetcher.fetch(site.url("chart")), await fetcher.fetch(site.url("paper"))

    assert (chart.code, chart.raw.content, chart.raw.media_type) == ("no_text", picture, "image/png")
    assert (paper.code, paper.document, paper.raw) == ("malformed", None, None)
