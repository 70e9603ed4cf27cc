"""The terms of a run, which bind each fetch that it makes."""

from acquisition.fetching.terms import Terms, under

NOT_CLEARED = Terms(may_read_private=False)


async def test_no_kind_of_request_reaches_a_listed_host_without_leave(start, site):
    fetcher, url = start(), site.url("/page")
    site.robots(f"Sitemap: {site.url('/map.xml')}")
    with under(NOT_CLEARED):
        outcomes = [await fetcher.fetch(url), await fetcher.download(url, 100), await fetcher.screenshot(url)]
        sitemaps = await fetcher.sitemaps_of(url)

    assert ({each.code for each in outcomes}, sitemaps, site.paths) == ({"private_address"}, (), [])
    assert await fetcher.sitemaps_of(url) == (site.url("/map.xml"),)


async def test_a_page_that_was_cached_while_its_host_was_private_stays_private(start, site):
    async def public(_host):
        return ["93.184.216.34"]

    url = site.url("/page", host="wiki.example")
    site.serve("/page", "The rota")
    assert (await start(cache_megabytes=1).fetch(url, asked_for=True)).private
    # Behind this proxy, which is the site itself, the name has since got a public address.
    moved = start(cache_megabytes=1, resolver=public, proxy=site.url())

    assert (await moved.fetch(url, asked_for=True)).cache == "hit"
    site.serve("/page", "For sale")
    with under(NOT_CLEARED):
        outcome = await moved.fetch(url, asked_for=True)
    assert (outcome.cache, outcome.document.text, outcome.private) == ("miss", "For sale", False)
