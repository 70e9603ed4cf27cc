"""Web addresses: reading them as people and pages write them, and telling when two are the same."""

import re
import string
from functools import lru_cache
from urllib.parse import urljoin, urlsplit, urlunsplit

import httpx

from config.errors import Invalid
from config.phrases import say
from config.redaction import redact
from config.settings.web import canonical_host

LONGEST_URL = 8192
_REMEMBERED = 512  # an address is read some ten times on its way from a search to a report
_WRAPPING = string.whitespace + '<>"“”‘’«»\u00a0\u200b\u200e\u200f\ufeff'
_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|\Z))", re.IGNORECASE)  # `host:8080` has none
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_TRACKING = re.compile(
    r"utm_\w+|(?:g|d|fb|tw|tt|y)clid|msclkid|[gw]braid|gclsrc|gad_source|srsltid|igshid"
    r"|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|mkt_tok|vero_id|oly_(?:anon|enc)_id|ref_src",
    re.IGNORECASE,
)


class BadUrl(Invalid):
    code = "invalid_url"


@lru_cache(_REMEMBERED)
def parse(text: str, *, base: httpx.URL | None = None) -> httpx.URL:
    """An http or https URL with its host in the one spelling and no fragment. Raises `BadUrl`."""
    if len(text) > LONGEST_URL:
        raise BadUrl(say("fetch.url_too_long", limit=LONGEST_URL))
    try:
        parts = urlsplit(_absolute(text, base))
        if parts.scheme not in ("http", "https"):
            raise BadUrl(say("fetch.bad_scheme", scheme=parts.scheme[:20]))
        if "@" in parts.netloc:
            raise BadUrl(say("fetch.url_has_password"))
        authority = _authority(canonical_host(parts.hostname or ""), parts.port)
        # Dots are unescaped first, or `/a/%2e%2e/b` would pass for a page under `/a`.
        path = re.sub("%2[eE]", ".", parts.path) or "/"
        return httpx.URL(urlunsplit((parts.scheme, authority, path, parts.query, "")))
    except BadUrl:
        raise
    except (ValueError, httpx.InvalidURL):
        raise BadUrl(say("fetch.bad_url", typed=shown(text)[:200])) from None


def normalise(url: str) -> str:
    """The key of a source: the same for every way of writing one page. What is no URL stays as it is."""
    try:
        parsed = parse(url) if "://" in url else None
    except BadUrl:
        parsed = None
    if parsed is None:
        return url
    path, _, query = re.sub("%([0-9a-fA-F]{2})", _plainest, parsed.raw_path.decode()).partition("?")
    kept = [pair for pair in query.split("&") if pair and not _TRACKING.fullmatch(_name(pair))]
    query = "&".join(sorted(kept, key=_name))
    return f"{origin_of(parsed)}{path}{'?' if query else ''}{query}"


def site_of(url: str) -> str:
    """The host without `www.`, or nothing for what is no URL. A bare domain is taken too."""
    try:
        return host_named(url).removeprefix("www.")
    except BadUrl:
        return ""


def host_named(typed: str) -> str:
    """By a URL or a domain. One word is a domain here, as `gov` is. Raises `BadUrl`."""
    return host_of(parse(f"//{typed}" if re.fullmatch(r"[\w-]+", typed) else typed))


def host_of(url: httpx.URL) -> str:
    return url.raw_host.decode()


def origin_of(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def within(host: str, domain: str) -> bool:
    return host == domain or host.endswith(f".{domain}")


def shown(text: str) -> str:
    """A refused URL, made fit to store and to print."""
    return "".join(filter(str.isprintable, redact(text[:LONGEST_URL])))


def _absolute(text: str, base: httpx.URL | None) -> str:
    # As in a browser, line breaks vanish and a backslash before the query is a slash.
    text = re.sub(r"[\t\r\n]", "", text.strip(_WRAPPING))
    text = re.sub(r"\A[^?#]*", lambda start: start[0].replace("\\", "/"), text)
    if base is not None:
        return urljoin(str(base), text)
    if not re.search(r"[.:/]", text) and text.lower() != "localhost":
        raise ValueError(text)  # a bare word, such as `help`, is not looked up as a host
    return text if _SCHEME.match(text) else f"https://{text.removeprefix('//')}"


def _authority(host: str, port: int | None) -> str:
    if port == 0:
        raise ValueError(port)
    return (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")


def _plainest(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def _name(pair: str) -> str:
    return pair.partition("=")[0]
