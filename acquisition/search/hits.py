"""Makes what a provider sent fit to use."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date

from acquisition.extraction.sanitising import sanitise
from acquisition.outcomes import Hit
from acquisition.urls import BadUrl, normalise, parse

LONGEST_TEXT = 1000
MOST_HITS = 200


def plain(text: str) -> str:
    """One sanitised line."""
    return " ".join(sanitise(text[:LONGEST_TEXT], Counter()).split())


def day_in(stated: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat((stated or "")[:10])
    return None


def cleaned(hits: Iterable[Hit]) -> Iterator[Hit]:
    """Those that lead to a web page, as plain text."""
    for hit in hits:
        try:
            url = str(parse(hit.url)) if "//" in hit.url else None
        except BadUrl:
            continue
        if url:
            yield replace(hit, url=url, title=plain(hit.title) or url, snippet=plain(hit.snippet))


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    first: dict[str, Hit] = {}
    for hit in hits:
        first.setdefault(normalise(hit.url), hit)
    return list(first.values())
