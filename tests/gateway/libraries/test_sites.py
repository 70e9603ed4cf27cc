import pytest

from acquisition.crawling import CrawlSpec
from config.errors import FootnotesError
from gateway.libraries import access
from storage.runs.tables import runs
from tests.fakes.site import article
from tests.gateway.libraries.conftest import OPERATOR
from tests.support.runs import journal_of_new_run


def publish(site, path, text, *links, tag="1"):
    anchors = " ".join(f'<a href="{link}">{link}</a>' for link in links)
    site.serve(path, article(path, text, anchors), headers={"ETag": f'"{tag}"'})


@pytest.fixture
def docs(site):
    publish(site, "/docs/", "Everything about the harbour of Tarn is here.", "a", "b", "c", "/shop")
    publish(site, "/docs/a", "The anchorage is twelve fathoms deep.")
    publish(site, "/docs/b", "The breakwater was built of granite.")
    publish(site, "/docs/c", "The customs house closes at five.")
    publish(site, "/shop", "Postcards cost one crown.")
    return site.url("/docs/")


async def test_a_site_is_read_under_its_path_and_an_unchanged_one_sends_no_page_again(stacks, site, docs):
    await stacks.add(docs)
    assert await stacks.names() == [docs, f"{docs}a", f"{docs}b", f"{docs}c"]
    for _ in range(2):
        site.requests.clear()
        stacks.librarian.extractor.read.clear()
        assert (await stacks.refresh()).version == 1
        assert sum("If-None-Match" in each.headers for each in site.requests) == 4
        assert stacks.librarian.extractor.read == []
    assert (await stacks.search("granite breakwater"))[0].name == f"{docs}b"


async def test_a_page_goes_only_when_the_site_says_that_it_is_gone(stacks, site, docs):
    await stacks.add(docs)
    publish(site, "/docs/", "Nothing is linked from here any more.", tag="2")
    site.serve("/docs/b", status=410)
    site.serve("/docs/c", status=403)
    change = await stacks.refresh()
    assert (change.changed, change.removed) == (1, 1)
    assert await stacks.names() == [docs, f"{docs}a", f"{docs}c"]


async def test_a_site_whose_every_page_is_missing_does_not_empty_the_library(stacks, site, docs):
    await stacks.add(docs)
    for page in ("", "a", "b", "c"):
        site.serve(f"/docs/{page}", status=404)
    with pytest.raises(FootnotesError, match="Nothing was taken"):
        await stacks.refresh()
    assert len(await stacks.names()) == 4


async def test_a_site_that_is_larger_than_its_limit_says_so(stacks, docs):
    change = await stacks.add(docs, max_pages=2)
    assert change.file_count == 2
    assert "2" in str(change.shortfalls[0])


async def test_two_sites_in_one_run_each_get_their_own_sitemap(stacks, site, stack):
    other = await stack.enter_async_context(type(site)())
    for each in (site, other):
        publish(each, "/", f"This is the home page of the harbour at port {each.port}.")
        publish(each, "/unlinked", f"Only the sitemap at port {each.port} leads here.")
        listing = f"<urlset><url><loc>{each.url('/unlinked')}</loc></url></urlset>"
        each.serve("/sitemap.xml", listing, headers={"Content-Type": "application/xml"})
    assert (await stacks.add(site.url("/"), other.url("/"))).file_count == 4


async def test_a_crawl_is_taken_in_once_and_its_pages_outlast_its_run(stacks, site, docs):
    journal = await journal_of_new_run(stacks.db, kind="crawl")
    target = await stacks.db.read(access.target, "docs", OPERATOR, None)
    known = await stacks.librarian.known(journal, target)
    crawl = await stacks.librarian.crawler.crawl(CrawlSpec(url=docs, delay_ms=0), journal, known=known)

    change = await stacks.librarian.take_crawl(journal, target, crawl)
    assert (change.version, change.added) == (1, 5)
    assert await stacks.librarian.take_crawl(journal, target, crawl) == change
    assert await stacks.librarian.known(journal, target) == known == {}

    await stacks.db.write(lambda tx: tx.execute(runs.delete()))
    assert (await stacks.refresh()).file_count == 5
    assert (await stacks.search("postcards"))[0].name == site.url("/shop")
