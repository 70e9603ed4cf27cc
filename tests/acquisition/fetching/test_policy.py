import ssl

import pytest
import trustme

from tests.fakes.site import SENTENCE, Site


async def test_no_spelling_of_a_private_address_is_contacted(start, site):
    fetcher = start(private_hosts=())
    spellings = "127.0.0.1 127.1 2130706433 0x7f000001 0x7F.0.0.1 0177.0.0.01 127.0.0.1. １２７。０。０。１"
    spellings += " %31%32%37.0.0.1 [::ffff:127.0.0.1] [::FFFF:7f00:1] localhost LOCALHOST. named.test"

    for host in spellings.split():
        for asked_for in (False, True):
            outcome = await fetcher.fetch(site.url("page", host=host), asked_for=asked_for)
            assert outcome.code == "private_address", host

    assert "`acquisition.private_hosts`" in str(outcome.detail)
    assert site.requests == []


async def test_a_listed_name_is_read_and_marked_private(start, site):
    site.serve("/page")

    outcome = await start(private_hosts="wiki.test").fetch(site.url("page", host="Wiki.Test."))

    assert SENTENCE in outcome.document.text
    assert outcome.private
    assert site.requests[-1].headers["Host"] == f"wiki.test:{site.port}"


async def test_a_redirect_to_a_private_address_is_refused_and_the_chain_is_kept(start, site):
    site.redirect("/out", site.url("secret"))

    outcome = await start(private_hosts="wiki.test").fetch(site.url("out", host="wiki.test"))

    assert outcome.code == "private_address"
    assert [(each.code, each.status) for each in outcome.attempts] == [
        ("redirect", 302),
        ("private_address", None),
    ]
    assert site.pages == ["/out"]


async def test_a_robots_file_cannot_redirect_to_a_private_address(start, site):
    site.redirect("/robots.txt", site.url("secret"))

    outcome = await start(private_hosts="wiki.test").fetch(site.url("page", host="wiki.test"))

    assert outcome.code == "robots_unavailable"
    assert site.paths == ["/robots.txt"]


async def test_a_name_that_changes_its_address_never_leads_to_the_new_one(start, site, clock):
    answers = iter([["127.0.0.1"]])

    async def rebinding(host):
        return next(answers, ["127.0.0.2"])

    site.serve("/page")
    fetcher = start(resolver=rebinding)
    async with Site(host="127.0.0.2", port=site.port) as forbidden:
        first = await fetcher.fetch(site.url("page", host="rebind.test"))
        clock.advance(minutes=2)
        second = await fetcher.fetch(site.url("page", host="rebind.test"))

    assert (first.code, second.code) == ("ok", "private_address")
    assert forbidden.requests == []


async def test_the_next_address_is_tried_when_one_does_not_answer(start, site, unheard):
    async def two_addresses(host):
        return ["127.0.0.2", "127.0.0.1"]

    site.serve("/page")
    unheard("127.0.0.2", site.port)
    fetcher = start(resolver=two_addresses, private_hosts="127.0.0.0/8")

    assert (await fetcher.fetch(site.url("page", host="pair.test"))).ok


@pytest.mark.parametrize(
    ("lists", "setting"),
    [
        ({"allowed_domains": "docs.test"}, "allowed_domains"),
        ({"denied_domains": "notdocs.test"}, "denied_domains"),
        ({"allowed_domains": "test", "denied_domains": "*.NotDocs.test"}, "denied_domains"),
    ],
)
async def test_domain_lists_bind_every_hop_and_a_page_that_was_asked_for(start, site, lists, setting):
    site.redirect("/out", site.url("secret", host="www.NOTDOCS.test."))

    outcome = await start(**lists).fetch(site.url("out", host="en.docs.test"), asked_for=True)

    assert outcome.code == "domain_denied"
    assert setting in str(outcome.detail)
    assert site.paths == ["/out"]


async def test_ambient_proxies_are_ignored(start, site, monkeypatch):
    site.serve("/page")
    async with Site() as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url())
        monkeypatch.setenv("NO_PROXY", "")
        outcome = await start().fetch(site.url("page", host="docs.test"))

    assert outcome.ok
    assert proxy.requests == []


async def test_a_certificate_must_be_trusted_and_for_the_name(start, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("docs.test", "127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    async with Site(tls=tls) as secure:
        secure.serve("/page")
        untrusted = await start().fetch(secure.url("page"))
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        fetcher = start()
        trusted = await fetcher.fetch(secure.url("page", host="docs.test"))
        misnamed = await fetcher.fetch(secure.url("page", host="other.test"), asked_for=True)

    assert (untrusted.code, trusted.code, misnamed.code) == ("tls_failure", "ok", "tls_failure")
    assert "other.test" in misnamed.detail.values["why"]
    assert secure.pages == ["/page"]
