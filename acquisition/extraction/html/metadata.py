"""What a page says about itself."""

import re
from datetime import date

from lxml.etree import _Element as Element

from acquisition.extraction.dates import year_first_date
from acquisition.extraction.html.tree import text_of

# Only fields that mean "published". A copyright line or a date of last change is not one.
_DATE_FIELDS = (
    "article:published_time",
    "og:article:published_time",
    "og:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
    "dcterms.issued",
    "dc.date.issued",
    "parsely-pub-date",
    "publishdate",
    "publish-date",
    "pubdate",
    "dc.date",
    "date",
)
_LINKED_DATA_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]*)"')
_TITLE_SEPARATOR = re.compile(r"\s+(?:[-|–—·•»]|::)\s+")


def title_of(tree: Element) -> str:
    """Without the site's name, where the page's first heading or its card shows which part that is."""
    fields = _fields(tree)
    title = next((" ".join(text_of(title).split()) for title in tree.iter("title")), "")
    headings = [" ".join(text_of(heading).split()) for heading in tree.iter("h1")]
    shorter = [title[: separator.start()] for separator in _TITLE_SEPARATOR.finditer(title)]
    named = (*headings, fields.get("og:title"))
    return next((part for part in reversed(shorter) if part in named), title or fields.get("og:title", ""))


def published_date(tree: Element) -> date | None:
    fields = _fields(tree)
    stated = [
        found[1]
        for script in tree.iter("script")
        if "ld+json" in script.get("type", "") and (found := _LINKED_DATA_DATE.search(script.text or ""))
    ]
    stated += [fields[name] for name in _DATE_FIELDS if name in fields]
    stated += [time.get("datetime", "") for time in tree.iter("time") if _marks_publication(time)][:1]
    return next(filter(None, map(year_first_date, stated)), None)


def _fields(tree: Element) -> dict[str, str]:
    fields: dict[str, str] = {}
    for meta in tree.iter("meta"):
        for attribute in ("property", "name", "itemprop"):
            if (name := meta.get(attribute)) and (content := meta.get("content")):
                fields.setdefault(name.lower(), content.strip())
    return fields


def _marks_publication(time: Element) -> bool:
    labels = f"{time.get('itemprop', '')} {time.get('class', '')}".lower()
    return "publish" in labels or time.get("pubdate") is not None
