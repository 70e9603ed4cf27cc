import pytest

from acquisition.web import open_web
from config.secrets import Secrets
from config.settings import Settings
from tests.fakes.mcp_server import McpServer
from tests.fakes.paid import KEY
from tests.fakes.proxy import FakeProxy, everything_is_public
from tests.fakes.site import SENTENCE, Site
from tests.support.extraction import InProcess


@pytest.fixture
def fetch_broken_page(fakes, db, clock, tmp_path):
    async def fetch(**policy):
        async with Site() as site, FakeProxy(site) as proxy:
            site.serve("/crash", status=500)
            settings = Settings(
                acquisition={"proxy": proxy.url(), "browser": False, **policy},
                providers={"firecrawl_url": fakes.firecrawl.url(), "jina_url": fakes.jina.url()},
                mcp={"sea": McpServer(tmp_path).table("read")},
            )
            secrets = Secrets(firecrawl_api_key=KEY, jina_api_key=KEY)
            opening = open_web(
                settings, db, clock, InProcess(), secrets=secrets, resolver=everything_is_public
            )
            async with opening as web:
                await web.balances.refresh_due()
                return await web.fetcher.fetch(site.url("crash", host="sea.example"))

    return fetch


async def test_with_keys_set_and_the_default_policy_no_reader_sees_a_request(fetch_broken_page, fakes):
    assert (await fetch_broken_page()).status == 500
    assert fakes.firecrawl.requests == fakes.jina.requests == []


async def test_a_page_goes_down_the_list_of_readers_and_each_fallback_is_told(
    fetch_broken_page, fakes, stored
):
    fakes.firecrawl.fault = "no_credit"

    page = await fetch_broken_page(
        mode="local_first_with_remote_fallback", readers="mcp:sea, firecrawl, jina"
    )

    assert [(attempt.backend, attempt.code) for attempt in page.attempts[-3:]] == [
        ("mcp:sea", "reader_unavailable"),
        ("firecrawl", "reader_payment_required"),
        ("jina", "ok"),
    ]
    assert (page.backend, page.document.title) == ("jina", "Tides")
    assert SENTENCE in page.document.text
    assert await stored.troubles() == {"mcp:sea": "unavailable", "firecrawl": "payment_required"}
