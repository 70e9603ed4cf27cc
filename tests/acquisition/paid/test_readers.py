import pytest

from acquisition.fetching.remote import RemotePage
from acquisition.readers import diagnose_readers
from config.secrets import Secrets
from tests.fakes.site import SENTENCE

URL = "https://sea.example/a%20b/tides?year=2026&next=%2F"
both = pytest.mark.parametrize("name", ["firecrawl", "jina"])


@both
async def test_a_page_comes_with_its_title_and_the_address_arrives_unchanged(start, fakes, name):
    [reader] = (await start(readers=name)).readers

    assert await reader.read(f"{URL}#neap", None) == RemotePage(f"# Tides\n\n{SENTENCE}")
    assert getattr(fakes, name).orders[0]["url"] == URL


@both
async def test_the_sites_error_page_is_not_passed_off_as_a_success(start, fakes, stored, name):
    getattr(fakes, name).status = 404
    [reader] = (await start(readers=name)).readers

    assert (await reader.read(URL, None)).status == 404
    assert await stored.troubles() == {}


@both
async def test_a_page_that_led_to_a_denied_domain_is_dropped(start, fakes, name):
    getattr(fakes, name).final_url = "https://ads.example/"
    [reader] = (await start(readers=name, acquisition={"denied_domains": "ads.example"})).readers

    assert (await reader.read(URL, None)).code == "domain_denied"


@pytest.mark.parametrize("path", ["", "/", "/v2", "/v2/scrape"])
async def test_firecrawl_is_asked_for_a_fresh_verified_copy_however_its_address_was_copied(
    start, fakes, path
):
    web = await start(readers="firecrawl", providers={"firecrawl_url": fakes.firecrawl.url() + path})

    await web.readers[0].read(URL, None)

    assert fakes.firecrawl.orders[0].items() >= {"maxAge": 0, "skipTlsVerification": False}.items()
    assert [finding.verdict for finding in await web.balances.refresh_now()] == ["ok"]


async def test_a_challenge_that_jina_met_is_a_failure_whose_tokens_are_recorded(start, fakes, stored):
    fakes.jina.warning = "This page may be requiring a CAPTCHA"
    [reader] = (await start(readers="jina")).readers

    assert "challenge" in str((await reader.read(URL, None)).detail)
    assert [call.output_tokens for call in await stored.ledger()] == [42]


async def test_without_keys_firecrawl_names_its_variable_and_jina_reads(start, fakes):
    fakes.jina.key = ""
    firecrawl, jina = readers = (await start(readers="firecrawl, jina", secrets=Secrets())).readers

    assert "`FIRECRAWL_API_KEY`" in str((await firecrawl.read(URL, None)).detail)
    assert SENTENCE in (await jina.read(URL, None)).content
    assert [finding.verdict for finding in diagnose_readers(readers)] == ["failed", "ok"]


async def test_with_keys_and_a_list_but_the_default_mode_no_reader_hears_anything(start, fakes):
    web = await start(readers="firecrawl, jina", acquisition={"mode": "local_only"})

    await web.balances.refresh_due()

    assert await web.balances.diagnose(live=True) == []
    assert web.readers == ()
    assert fakes.firecrawl.requests == fakes.jina.requests == []
