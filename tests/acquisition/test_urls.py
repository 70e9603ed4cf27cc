from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acquisition.urls import BadUrl, normalise, parse, site_of


@pytest.mark.parametrize(
    ("written", "key"),
    [
        ("HTTPS://Example.ORG:443", "https://example.org/"),
        ("http://example.org.:80/a/./b/../C#top", "http://example.org/a/C"),
        ("https://example.org:8443/a/?", "https://example.org:8443/a/"),
        ("https://example.org/?utm_source=x&b=2&fbclid=1&a=2&a=1", "https://example.org/?a=2&a=1&b=2"),
        ("https://example.org/%7euser/a%2fb?ref=main", "https://example.org/~user/a%2Fb?ref=main"),
        ("https://bücher.example/café au lait", "https://xn--bcher-kva.example/caf%C3%A9%20au%20lait"),
        (" <https://example.org/a>\n", "https://example.org/a"),
        ("http://[0:0::1]:80/", "http://[::1]/"),
        ("notes/Tides.md", "notes/Tides.md"),
        ("file:///Tides.md", "file:///Tides.md"),
    ],
)
def test_each_page_has_one_key(written, key):
    assert normalise(written) == key


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("sqlite.org/wal.html", "https://sqlite.org/wal.html"),
        ("wiki.test:8080/a", "https://wiki.test:8080/a"),
        ("“https://example.org/a”", "https://example.org/a"),
        ("https://example.org\\@other.test/", "https://example.org/@other.test/"),
    ],
)
def test_an_address_is_read_as_a_browser_reads_it(typed, url):
    assert str(parse(typed)) == url


@pytest.mark.parametrize(
    "typed",
    [
        "javascript:go()",
        "ftp://a.test",
        "http://a.test:0",
        "http://a.test:99999",
        "http://1.2.3.4.5",
        "http://a..b",
    ],
)
def test_what_is_no_web_address_is_refused(typed):
    with pytest.raises(BadUrl):
        parse(typed)


def test_a_site_is_the_host_without_www():
    urls = ["https://WWW.Example.org:8443/a", "docs.example.org", "gov", "not a site"]

    assert [site_of(url) for url in urls] == ["example.org", "docs.example.org", "gov", ""]


PIECES = st.sampled_from([*'/?#&=%.:@[]\\ aZé0\0<"', "%2e", "%41", "%25", "..", "utm_x=", "xn--", "a.test/"])


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=12).map("".join), st.sampled_from(["http://", "http://a.test/"]))
def test_any_text_is_parsed_or_refused_and_a_key_is_its_own_key(rest, start):
    with suppress(BadUrl):
        parse(rest)
    key = normalise(start + rest)

    assert normalise(key) == key
