"""What a link's address alone tells: which page it names, and whether it smells of a trap."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from acquisition.urls import BadUrl, normalise, parse

_LONGEST = 2048
_MOST_SEGMENTS = 16
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/;]*|/\(S\(\w+\)\)", re.IGNORECASE)
_SESSION_PARAMETER = re.compile(
    r"(?:phpsessid|jsessionid|aspsessionid\w*|sess(?:ion)?[_-]?id|cfid|cftoken|oscsid|zenid)=.*"
    r"|(?:s|sid|sess|session)=(?=.*\d)[\da-z-]{16,}",  # short ones name searches, stories and talks
    re.IGNORECASE,
)
_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|css|mjs|map|wasm|woff2?|[ot]tf|eot"
    r"|mp[34]|m4[av]|og[gv]|wav|flac|webm|avi|mov|mkv|zip|tar|t?gz|bz2|xz|zst|7z|rar"
    r"|exe|msi|dmg|pkg|deb|rpm|apk|iso|jar|whl|bin|ics|rss|atom|xlsx?|pptx?|od[stpg]|epub)\Z"
    r"|/(?:js|scripts?|static|assets|dist)/.*\.js\Z|\.min\.js\Z"  # a page may well be named Node.js
    r"|/(?:log|sign)[_-]?(?:out|off)(?:\.php)?\Z|\A/cdn-cgi/"
    r"|/(?:robots\.txt|llms(?:-full)?\.txt|sitemap\.xml)\Z",
    re.IGNORECASE,
)
_DATE = re.compile(
    r"(?<![\d.])(?:19|2\d)\d\d[/_-](?:0?[1-9]|1[0-2])(?!\d)|calendar\W.*\d"
    r"|[?&](?:year|month|week|day|date)=",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"[\da-f-]{16,}|\d+", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    """Without its fragment, tracking parameters and session id."""
    site: str
    """The host without `www.`, and the port unless it is the usual one."""
    path: str
    query: str

    @property
    def key(self) -> str:
        return f"{self.site}{self.path}?{self.query}"

    @property
    def family(self) -> str:
        """The same for addresses that differ only in their numbers or their query."""
        return self.site + _SERIAL.sub("#", self.path)

    @property
    def folder(self) -> str:
        parent, _, name = self.path.rpartition("/")
        is_file = not name or re.search(r"\.[a-z]{2,5}\Z", name, re.IGNORECASE)
        return f"{parent if is_file else self.path}/"

    @property
    def may_be_a_page(self) -> bool:
        return len(self.url) <= _LONGEST and not _NOT_A_PAGE.search(self.path)

    @property
    def is_dated(self) -> bool:
        return bool(_DATE.search(f"{self.path}?{self.query}"))

    @property
    def is_faceted(self) -> bool:
        return self.query.count("&") >= 2

    @property
    def repeats_itself(self) -> bool:
        """As when a relative link on a page that answers for every path leads one folder deeper."""
        segments = [segment for segment in unquote(self.path).split("/") if segment]
        names = Counter(segment for segment in segments if not segment.isdigit())
        return len(segments) > _MOST_SEGMENTS or any(count >= 3 for count in names.values())


@lru_cache(maxsize=4096)  # a site's menu comes again on each of its pages
def link_to(url: str) -> Link | None:
    try:
        parts = urlsplit(normalise(str(parse(url))))
    except BadUrl:
        return None
    path = _SESSION_IN_PATH.sub("", parts.path) or "/"
    query = "&".join(pair for pair in parts.query.split("&") if not _SESSION_PARAMETER.fullmatch(pair))
    return Link(
        parts._replace(path=path, query=query).geturl(), parts.netloc.removeprefix("www."), path, query
    )
