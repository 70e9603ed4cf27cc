from acquisition.extraction import Extractor
from acquisition.web import open_web
from config.settings import Settings
from tests.fakes.searxng import Searxng
from tests.fakes.site import Site, article


async def test_a_page_is_found_fetched_and_extracted(db, clock, tmp_path):
    sentence = "A neap tide follows the moon’s first quarter, says the café’s almanac."
    (tmp_path / "neap.html").write_bytes(article("Neap tides", sentence).encode("windows-1252"))
    (tmp_path / "wind.html").write_text(article("Wind", "Air moves from high pressure to low."))
    async with Site(tmp_path) as site, Searxng(site) as searxng, Extractor() as extractor:
        settings = Settings(
            search={"providers": "searxng", "searxng_url": searxng.url()},
            acquisition={"private_hosts": "127.0.0.1"},
        )
        async with open_web(settings, db, clock, extractor) as web:
            assert site.requests == searxng.requests == []
            [hit] = (await web.searcher.search("When is a neap tide?")).hits
            page = await web.fetcher.fetch(hit.url)
            wall = await web.fetcher.fetch(site.url("bad/challenge"))

    assert page.document.title == "Neap tides"
    assert sentence in page.document.text
    assert (wall.code, wall.status, wall.document) == ("blocked", 200, None)
