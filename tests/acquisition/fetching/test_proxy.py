import ssl

import pytest
import trustme
from pydantic import ValidationError

from config.settings.web import AcquisitionSettings
from tests.fakes.proxy import FakeProxy
from tests.fakes.site import Site


@pytest.fixture
async def secure(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("docs.test").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    async with Site(tls=tls) as secure:
        secure.serve("/page")
        yield secure


@pytest.fixture
async def proxy(site, secure):
    site.serve("/page")
    async with FakeProxy(site, secure) as proxy:
        yield proxy


async def test_pages_go_through_the_proxy_and_are_still_checked(start, site, secure, proxy):
    fetcher = start(proxy=proxy.url("member:p%40ss"), private_hosts="docs.test,other.test")

    assert (await fetcher.fetch(site.url("page", host="docs.test"))).ok
    assert (await fetcher.fetch(secure.url("page", host="docs.test"))).ok
    assert (await fetcher.fetch(secure.url("page", host="other.test"))).code == "tls_failure"
    assert (await fetcher.fetch(site.url("page", host="unlisted.test"))).code == "private_address"

    assert [request.method for request in proxy.requests[:3]] == ["GET", "GET", "CONNECT"]
    assert {request.host for request in proxy.requests} == {"docs.test", "other.test"}
    assert {request.login for request in proxy.requests} == {"member:p@ss"}
    assert "Proxy-Authorization" not in secure.requests[-1].headers
    assert secure.requests[-1].headers["User-Agent"].startswith("FootnotesBot/")


@pytest.mark.parametrize(("exits", "sessions"), [("sticky", 2), ("rotating", 4)])
async def test_an_exit_is_kept_for_each_site_or_new_for_each_request(start, site, proxy, exits, sessions):
    fetcher = start(proxy=proxy.url("member-session-{session}:secret"), proxy_exits=exits, robots=False)

    for host in ("a.test", "b.test") * 2:
        await fetcher.fetch(site.url("page", host=host))

    assert len({request.login for request in proxy.requests}) == sessions


@pytest.mark.parametrize("fault", ["down", "wrong_password"])
async def test_a_broken_proxy_is_an_error_and_never_a_direct_route(
    start, site, secure, proxy, unheard, fault
):
    proxy.refusal = 407
    address = unheard() if fault == "down" else proxy.url()
    fetcher = start(proxy=address.replace("//", "//member:hunter22@"), proxy_test_url=site.url("page"))

    for server in (site, secure):
        for asked_for in (False, True):
            outcome = await fetcher.fetch(server.url("page", host="docs.test"), asked_for=asked_for)
            assert outcome.code == "proxy_routing_error"
            assert "hunter22" not in repr(outcome)

    assert (await fetcher.diagnose(live=True))[-1].verdict == "failed"
    assert site.requests == secure.requests == []


async def test_the_proxy_is_tested_only_when_that_is_asked_for(start, site, proxy):
    fetcher = start(proxy=proxy.url(), proxy_test_url=site.url("page"))

    await fetcher.diagnose()
    assert proxy.requests == []
    finding = (await fetcher.diagnose(live=True))[-1]
    assert (finding.subject, finding.verdict, site.paths) == ("proxy", "ok", ["/page"])


@pytest.mark.parametrize(
    "typed", ["host:8080", "socks5://host", "http://a:b/c@host", "http://host:x", "http://{country}:a@host"]
)
def test_a_proxy_that_could_not_work_is_refused_at_load(typed):
    with pytest.raises(ValidationError):
        AcquisitionSettings(proxy=typed)
