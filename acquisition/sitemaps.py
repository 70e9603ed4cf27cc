"""Reads a sitemap in a worker process, which is why it imports so little."""

import zlib
from contextlib import suppress
from typing import TypedDict
from urllib.parse import unquote

from lxml import etree

from acquisition.extraction.safe_xml import local_name

LARGEST_BYTES = 50 * 1024 * 1024
_GZIP_LAYERS = 2
_LONGEST_ENTRY = 2048


class Sitemap(TypedDict):
    pages: list[str]
    sitemaps: list[str]
    clipped: bool


def read(content: bytes, *, folders: list[str], limit: int) -> Sitemap:
    """At most `limit` entries, those in `folders` first. A file that breaks off gives what came before."""
    content = _unpacked(content)
    pages, sitemaps = _entries(content.removeprefix(b"\xef\xbb\xbf").lstrip())
    pages.sort(key=lambda url: (not any(folder in unquote(url) for folder in folders), url.count("/")))
    clipped = len(content) >= LARGEST_BYTES or max(len(pages), len(sitemaps)) > limit
    return Sitemap(pages=pages[:limit], sitemaps=sitemaps[:limit], clipped=clipped)


def _unpacked(content: bytes) -> bytes:
    for _ in range(_GZIP_LAYERS):
        if content.startswith(b"\x1f\x8b"):
            try:
                content = zlib.decompressobj(wbits=31).decompress(content, LARGEST_BYTES)
            except zlib.error:
                return b""
    return content


def _entries(content: bytes) -> tuple[list[str], list[str]]:
    if content.startswith((b"http://", b"https://")):  # the protocol's plain form, a URL a line
        lines = content.decode(errors="replace").split()
        return [line for line in lines if len(line) <= _LONGEST_ENTRY], []
    found: dict[str, list[str]] = {"url": [], "sitemap": []}
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True, load_dtd=False)
    root = None
    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(content, parser)
    for place in () if root is None else root.iter("{*}loc"):
        entry, url = place.getparent(), (place.text or "").strip()
        if entry is not None and 0 < len(url) <= _LONGEST_ENTRY and not len(place):
            found.get(local_name(str(entry.tag)), []).append(url)
    return found["url"], found["sitemap"]
