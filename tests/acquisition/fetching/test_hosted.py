import pytest

from acquisition.fetching.remote import RemoteFailure, RemotePage
from config.phrases import say
from storage.spending.model import Cap, OverBudget
from tests.fakes.proxy import FakeProxy, everything_is_public
from tests.fakes.site import SENTENCE, shell
from tests.support.extraction import InProcess

PAGE = RemotePage(f"# Tides\n\n{SENTENCE}")


class Reader:
    def __init__(self, name="jina", answer=PAGE):
        self.name, self._answer, self.asked = name, answer, []

    async def read(self, url, meter):
        self.asked.append((url, meter))
        if isinstance(self._answer, Exception):
            raise self._answer
        return self._answer


@pytest.fixture
async def start(start, site):
    site.serve("/app", shell())
    async with FakeProxy(site) as proxy:
        usual = {"mode": "local_first_with_remote_fallback", "proxy": proxy.url(), "extractor": InProcess()}
        yield lambda *readers, **more: start(resolver=everything_is_public, readers=readers, **usual | more)


@pytest.fixture
def url(site):
    return lambda path="app", host="news.test": site.url(path, host=host)


async def test_readers_are_tried_in_order_until_one_reads_the_page(start, site, url):
    down = Reader("firecrawl", RemoteFailure("timeout", say("browser.failed")))
    working, spare = Reader(), Reader("spare")
    site.redirect("/old", "/app")

    outcome = await start(down, working, spare).fetch(url("old"), meter="the run's")

    assert (outcome.code, outcome.backend, outcome.document.title) == ("ok", "jina", "Tides")
    assert [attempt.backend for attempt in outcome.attempts][-2:] == ["firecrawl", "jina"]
    assert down.asked == working.asked == [(url(), "the run's")]
    assert spare.asked == []


async def test_no_reader_is_told_of_a_page_without_every_permission(start, site, url):
    reader = Reader()
    site.robots("User-agent: *\nDisallow: /closed")
    site.serve("/closed", shell())
    site.redirect("/from-inside", url())

    outcomes = [
        await start(reader, mode="local_only").fetch(url()),
        await start(reader).fetch(url(), local_only=True),
        await start(reader).fetch(url(), stay_within="news.test"),
        await start(reader).fetch(url(host="wiki.internal")),
        await start(reader).fetch(url("from-inside", host="wiki.internal")),
        await start(reader).fetch(url("closed"), asked_for=True),
    ]

    assert [outcome.code for outcome in outcomes] == ["no_text"] * 6
    assert outcomes[-1].detail.render().endswith("robots.txt does not allow this page.")
    assert reader.asked == []


@pytest.mark.parametrize(
    ("path", "is_asked"),
    [("bad/status?code=500", True), ("bad/challenge", False), ("missing", False), ("short", False)]
    + [(f"bad/status?code={code}", False) for code in (401, 403, 429, 503)],
)
async def test_a_reader_is_asked_after_a_fault_and_never_to_get_round_a_refusal(
    start, site, url, path, is_asked
):
    reader = Reader()
    site.serve("/short")

    await start(reader, retries=0).fetch(url(path))

    assert bool(reader.asked) == is_asked


async def test_a_sites_refusal_of_a_reader_pauses_the_origin_and_ends_the_ladder(start, url):
    second = Reader()
    fetcher = start(Reader("firecrawl", RemotePage("", status=429)), second, origin_wait_seconds=0.01)

    assert "429" in str((await fetcher.fetch(url())).detail)
    assert second.asked == []


async def test_a_spent_allowance_is_told_beside_the_pages_own_trouble(start, url):
    spent = OverBudget(Cap("calls", "day", 0), "request", 1)

    outcome = await start(Reader(answer=spent)).fetch(url())

    assert (outcome.code, outcome.attempts[-1].code) == ("no_text", "over_budget")
    assert str(spent.phrase) in str(outcome.detail)


async def test_what_a_reader_gave_is_paid_for_once_and_is_kept_from_a_local_fetch(start, url):
    reader = Reader()
    fetcher = start(reader, cache_megabytes=1)

    outcomes = [
        await fetcher.fetch(url()),
        await fetcher.fetch(url()),
        await fetcher.fetch(url(), local_only=True),
    ]

    assert [(each.backend, each.cache) for each in outcomes] == [
        ("jina", "miss"),
        ("jina", "hit"),
        ("http", "miss"),
    ]
    assert len(reader.asked) == 1
