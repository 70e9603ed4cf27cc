"""Searching and reading the web."""

import ipaddress
import re
import socket
from typing import Annotated, Literal, get_args
from urllib.parse import unquote, urlsplit

import idna
from pydantic import AfterValidator, Field, field_validator

from config.errors import Invalid
from config.phrases import say
from config.redaction import redact
from config.settings.section import Many, Section, WebAddress, written
from config.spelling import suggestion

ProviderName = Literal["searxng", "duckduckgo", "bing", "wikipedia"]
PROVIDERS: tuple[ProviderName, ...] = get_args(ProviderName)

_NAME = re.compile(r"(?=.{1,253}\Z)[\w-]{1,63}(\.[\w-]{1,63})*", re.ASCII)
_ENDS_IN_A_NUMBER = re.compile(r"(\A|\.)(\d+|0x[\da-f]*)\Z")


def canonical_host(host: str) -> str:
    """The one spelling of a name or an address, so that no other gets past a list. Raises ValueError."""
    if ":" in host:
        address = ipaddress.IPv6Address(host.removeprefix("[").removesuffix("]"))
        return str(address.ipv4_mapped or ipaddress.IPv6Address(int(address)))
    host = unquote(host)
    host = (host if host.isascii() else idna.encode(host, uts46=True).decode()).lower().removesuffix(".")
    if not _NAME.fullmatch(host):
        raise ValueError(host)
    if not _ENDS_IN_A_NUMBER.search(host):
        return host
    try:
        return socket.inet_ntoa(socket.inet_aton(host))  # 0x7f.1 and 2130706433 are addresses too
    except OSError:
        raise ValueError(host) from None


def provider_name(typed: str) -> ProviderName:
    for name in PROVIDERS:
        if name == typed.strip().lower():
            return name
    raise Invalid(say("search.unknown_provider", typed=typed, mend=suggestion(typed, PROVIDERS)))


def _host(typed: str) -> str:
    try:
        host = canonical_host(typed)
    except ValueError:
        host = None
    # In a list, `10.1` is a slip far more often than it is 10.0.0.1.
    if host and (host == typed or ":" in typed or not _ENDS_IN_A_NUMBER.search(host)):
        return host
    if meant := _host_within(typed):
        raise Invalid(say("fetch.host_as_url", typed=redact(typed), host=meant))
    raise Invalid(say("fetch.bad_host", typed=redact(typed)))


def _host_within(typed: str) -> str | None:
    try:
        host = urlsplit(typed if "://" in typed else f"//{typed}").hostname
        return canonical_host(host) if host and host != typed.lower() else None
    except ValueError:
        return None


def _domain(typed: str) -> str:
    typed = typed.strip()
    if re.fullmatch(r"[\d.]+/\d+", typed):
        raise Invalid(say("fetch.network_as_domain", typed=typed))
    return _host(typed.removeprefix("*.").removeprefix("."))


def _private_host(typed: str) -> str:
    typed = typed.strip()
    if typed.startswith(("*.", ".")):
        return f"*.{_domain(typed)}"
    if not re.fullmatch(r"([\d.]+|[\da-fA-F]*:[\da-fA-F:]*:[\da-fA-F.]*)/[\d.]*", typed):
        return _host(typed)
    try:
        interface = ipaddress.ip_interface(typed)
    except ValueError:
        raise Invalid(say("fetch.bad_network", typed=typed)) from None
    network = interface.network
    if interface.ip != network.network_address:
        raise Invalid(say("fetch.network_or_host", typed=typed, network=str(network), host=str(interface.ip)))
    return str(network)


def _contact(typed: str) -> str:
    if not re.fullmatch(r"(?=[!-'*-~]{1,200}\Z)(https?://.+|.+@.+\..+)", typed):
        raise Invalid(say("fetch.bad_contact", typed=typed))
    return typed


def _provider_url(url: str) -> str:
    if not url.isprintable():
        raise Invalid(say("settings.bad_url", typed=redact(url)))
    _host((urlsplit(url).hostname or "").replace("{language}", "en"))
    return url


Domain = Annotated[str, written(_domain)]
ProviderUrl = Annotated[WebAddress, AfterValidator(_provider_url)]


class SearchSettings(Section):
    providers: Many[Annotated[ProviderName, written(provider_name)]] = PROVIDERS
    """Search providers, in the order in which they are tried. No other is ever contacted."""
    searxng_url: ProviderUrl | None = None
    """Your SearXNG, with `json` among its `search.formats`."""
    searxng_usual_urls: Many[ProviderUrl] = ("http://127.0.0.1:8888", "http://127.0.0.1:8080")
    """Where to look for a SearXNG while `searxng_url` is unset and other providers are listed too."""
    duckduckgo_url: ProviderUrl = "https://html.duckduckgo.com"
    """Where DuckDuckGo's pages of results are."""
    bing_url: ProviderUrl = "https://www.bing.com"
    """Where Bing's pages of results are."""
    wikipedia_url: ProviderUrl = "https://{language}.wikipedia.org"
    """Where Wikipedia is. `{language}` stands for the language of the search."""
    provider_seconds: float = Field(30, gt=0, le=300)
    """Time that one provider has to answer."""
    total_seconds: float = Field(90, gt=0, le=900)
    """Time for one search, with all its fallbacks."""
    rest_seconds: float = Field(60, ge=0, le=3600)
    """Time for which a provider that is down is left alone."""

    @field_validator("providers")
    @classmethod
    def _each_once(cls, providers: tuple[ProviderName, ...]) -> tuple[ProviderName, ...]:
        return tuple(dict.fromkeys(providers))


class AcquisitionSettings(Section):
    private_hosts: Many[Annotated[str, written(_private_host)]] = ()
    """Names, `*.domains` and networks that may be read although they are not public."""
    allowed_domains: Many[Domain] = ()
    """When set, every other domain is denied. A domain includes its subdomains."""
    denied_domains: Many[Domain] = ()
    """Domains that are never read, with their subdomains, even when they are allowed above."""
    contact: Annotated[str, AfterValidator(_contact)] | None = None
    """Your mail or web address, sent in the user agent. Wikipedia allows more requests with one."""
    robots: bool = True
    """Obey robots.txt. When this is off, every outcome says so."""
    robots_seconds: float = Field(15, gt=0, le=300)
    """Time for one request for a robots.txt."""
    request_seconds: float = Field(30, gt=0, le=600)
    """Time for one request, from connecting to the last byte."""
    total_seconds: float = Field(90, gt=0, le=1800)
    """Time for one page, with its waits, redirects, retries and extraction."""
    page_megabytes: float = Field(5, ge=0.01, le=20)
    """The largest page, after decompression. A larger one is clipped, and is never cited."""
    pdf_megabytes: float = Field(20, ge=0.01, le=100)
    """The largest PDF."""
    retries: int = Field(2, ge=0, le=5)
    """Further tries after a 429 or a 503, each after the wait that the site asks for."""
    origin_at_once: int = Field(2, ge=1, le=32)
    """Requests to one site at the same time, across all runs."""
    origin_waiting: int = Field(32, ge=0, le=1000)
    """Requests that may wait for their turn at one site."""
    origin_wait_seconds: float = Field(30, gt=0, le=600)
    """The longest wait for a turn at a site, its `Retry-After` and `Crawl-delay` included."""
    browser: bool = True
    """Reserved for reading pages in Chromium. It has no effect yet."""
