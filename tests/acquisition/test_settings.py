import pytest
from pydantic import ValidationError

from config.settings.search import SearchSettings
from config.settings.web import AcquisitionSettings


def test_lists_are_kept_in_one_spelling():
    settings = AcquisitionSettings(
        private_hosts="Wiki.Corp.Example., .corp.example, 10.0.0.0/255.0.0.0, FD00::/8, [::1], 127.0.0.1",
        allowed_domains=["*.Example.org", " bücher.example "],
    )

    assert settings.private_hosts == (
        "wiki.corp.example",
        "*.corp.example",
        "10.0.0.0/8",
        "fd00::/8",
        "::1",
        "127.0.0.1",
    )
    assert settings.allowed_domains == ("example.org", "xn--bcher-kva.example")
    assert SearchSettings(providers="Bing, DuckDuckGo,bing").providers == ("bing", "duckduckgo")


@pytest.mark.parametrize(
    ("section", "key", "typed", "mend"),
    [
        (
            AcquisitionSettings,
            "allowed_domains",
            "https://docs.example.org/a",
            "Write `docs.example.org` alone",
        ),
        (AcquisitionSettings, "denied_domains", "example.org/ads", "Write `example.org` alone"),
        (AcquisitionSettings, "denied_domains", "10.0.0.0/8", "is a network"),
        (AcquisitionSettings, "allowed_domains", "*", "not a host name"),
        (AcquisitionSettings, "private_hosts", "127.0.0.1:8000", "Write `127.0.0.1` alone"),
        (AcquisitionSettings, "private_hosts", "http://[::1]:8000/", "Write `::1` alone"),
        (AcquisitionSettings, "private_hosts", "10.0.0.0/33", "not a network"),
        (AcquisitionSettings, "private_hosts", "10.1.2.3/8", "Write `10.0.0.0/8` for the whole network"),
        (AcquisitionSettings, "private_hosts", "10.1", "not a host name"),
        (AcquisitionSettings, "private_hosts", "10.0.0.256", "not a host name"),
        (AcquisitionSettings, "private_hosts", "192.168.*.*", "not a host name"),
        (AcquisitionSettings, "contact", "ops@example.org\r\nX-More: 1", "not a mail or web address"),
        (AcquisitionSettings, "page_megabytes", 21, "20"),
        (AcquisitionSettings, "extraction_seconds", 14, "15"),
        (AcquisitionSettings, "extraction_at_once", 13, "12"),
        (SearchSettings, "providers", "searx", "Did you mean `searxng`?"),
        (SearchSettings, "searxng_url", "localhost:8080", "not a web address"),
        (SearchSettings, "searxng_url", "http://my search:8080", "not a host name"),
    ],
)
def test_a_wrong_value_is_refused_with_its_mend(section, key, typed, mend):
    with pytest.raises(ValidationError) as refusal:
        section(**{key: typed})

    assert mend in refusal.value.errors()[0]["msg"]
