"""Reading the web."""

import ipaddress
import re
import socket
from typing import Annotated, Literal
from urllib.parse import unquote, urlsplit

import idna
from pydantic import AfterValidator, Field

from config.errors import Invalid
from config.phrases import say
from config.redaction import redact
from config.settings.providers import ReaderName
from config.settings.section import Many, Section, WebAddress, WrittenAddress, written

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


def _proxy(typed: str) -> str:
    try:
        parts = urlsplit(typed)
        canonical_host(parts.hostname or "")
        is_valid = parts.scheme in ("http", "https") and parts.port != 0 and parts.path in ("", "/")
        is_valid &= typed.isprintable() and not (parts.query or parts.fragment)
    except ValueError:
        is_valid = False
    if not is_valid or re.search("[{}]", typed.replace("{session}", "")):
        raise Invalid(say("fetch.bad_proxy"))  # what was typed may hold a password in any place
    return typed


Domain = Annotated[str, written(_domain)]
ProviderUrl = Annotated[WebAddress, AfterValidator(_provider_url)]


class AcquisitionSettings(Section):
    private_hosts: Many[Annotated[str, written(_private_host)]] = ()
    """Names, `*.domains` and networks that may be read although they are not public."""
    private_hosts_channels: Many[WrittenAddress] = ()
    """When set, only these chats and the operator's own doors may read `private_hosts`."""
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
    extraction_seconds: float = Field(30, ge=15, le=3600)
    """Time to extract the text of one page or file. A page must also keep within `total_seconds`."""
    extraction_at_once: int | None = Field(None, ge=1, le=12)
    """Documents that one process extracts at the same time. Unset: 2 to 4, by the number of cores."""
    retries: int = Field(2, ge=0, le=5)
    """Further tries after a 429 or a 503, each after the wait that the site asks for."""
    origin_at_once: int = Field(2, ge=1, le=32)
    """Requests to one site at the same time, across all runs."""
    origin_waiting: int = Field(32, ge=0, le=1000)
    """Requests that may wait for their turn at one site."""
    origin_wait_seconds: float = Field(30, gt=0, le=600)
    """The longest wait for a turn at a site, its `Retry-After` and `Crawl-delay` included."""
    cache_hours: float = Field(24, ge=0, le=24 * 365)
    """How long a page is reused before its site is asked whether it has changed."""
    cache_megabytes: float = Field(200, ge=0, le=100_000)
    """The size of the cache, compressed. The pages checked longest ago leave first. 0 switches it off."""
    mode: Literal["local_only", "local_first_with_remote_fallback"] = "local_only"
    """Whether the hosted `readers` may be given a public page that could not be read here."""
    readers: Many[ReaderName] = ()
    """Hosted readers, in the order in which they are tried: `firecrawl`, `jina` or `mcp:NAME`."""
    browser: bool = True
    """Read pages that need scripts in Chromium, when it is installed."""
    browser_path: str | None = None
    """Chromium's program. When unset, it is looked for on `PATH`."""
    browser_isolation: Literal["best_effort", "sandboxed", "strict", "proxy_only"] = "best_effort"
    """`sandboxed` requires the sandbox and a namespace, `strict` a cgroup too. `proxy_only` tries less."""
    browser_megabytes: int = Field(2048, ge=256, le=65_536)
    """The memory of all the browser's processes together, in MiB."""
    proxy: Annotated[str, AfterValidator(_proxy)] | None = None
    """An HTTP proxy for pages, as `http://user:password@host:port`. `{session}` in it names the exit."""
    proxy_exits: Literal["sticky", "rotating"] = "sticky"
    """Whether `{session}` stays the same for each site, or is new for each request."""
    proxy_test_url: WebAddress = "https://example.com/"
    """The page that `doctor --live` asks for through the proxy."""
