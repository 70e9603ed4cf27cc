"""Pages that redirect with `<meta http-equiv="refresh">`."""

import re
from dataclasses import dataclass, replace
from html import unescape

from acquisition.fetching.caching import UseCache
from acquisition.fetching.hops import Hop, Reply, Send
from acquisition.urls import BadUrl, parse

HEAD_BYTES = 8192
LONGEST_WAIT_SECONDS = 10  # after a longer one, the page was meant to be read first

# A refresh inside <noscript> leads to a plea for scripts, and not to the page.
_INERT = re.compile(r"<!--.*?(?:-->|\Z)|<(script|noscript|template|textarea)\b.*?(?:</\1|\Z)", re.I | re.S)
_TAG = re.compile(r"<(meta|base)\s([^<>]*)>", re.I)
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S+))""")
_REFRESH = re.compile(r"""\s*(\d{1,9})[.\d]*+[\s;,]++(?:url\s*=\s*)?["']?([^"']+)""", re.I)


@dataclass(frozen=True)
class NoticeRefresh:
    cache: UseCache

    async def __call__(self, send: Send, hop: Hop) -> Reply:
        reply = await send(hop)
        if reply.backend != "http" or "html" not in reply.media_type or not (target := _target(reply)):
            return reply
        hop.trail.refreshed = True
        if reply.validators and not reply.body.clipped:  # so that a later check need not download it
            await self.cache.keep(reply, private=hop.trail.private)
        return replace(reply, refresh=target)


def _target(reply: Reply) -> str | None:
    head, base = reply.body.content[:HEAD_BYTES].decode(errors="replace"), reply.url
    if "http-equiv" not in head.lower():
        return None
    for tag, inside in _TAG.findall(_INERT.sub("", head)):
        named = {name.lower(): unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(inside)}
        is_refresh = named.get("http-equiv", "").lower() == "refresh"
        try:
            if tag.lower() == "base":
                base = parse(named.get("href", ""), base=base)
            elif is_refresh and (stated := _REFRESH.match(named.get("content", ""))):
                target = parse(stated[2], base=base)
                return str(target) if target != reply.url and int(stated[1]) <= LONGEST_WAIT_SECONDS else None
        except BadUrl:
            return None  # such as a link that opens an app
    return None
