"""The parts of a page that surround its content: menus, side bars, comments, notices."""

import re
from collections import Counter

from lxml.etree import _Element as Element

from acquisition.extraction.html.flow import Piece

_TAGS = {"nav", "footer", "aside", "form"}
_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "menu", "doc-toc"}
_WORDS = {
    *("nav", "navbar", "navigation", "navheader", "navfooter", "navbox", "menu", "submenu", "mainmenu"),
    *("toc", "breadcrumb", "breadcrumbs", "pagination", "pager", "sidebar", "footer", "masthead", "tagline"),
    *("comment", "comments", "share", "sharing", "social", "related", "newsletter", "subscribe", "promo"),
    *("ad", "ads", "advert", "advertisement", "cookie", "cookies", "consent"),
    *("byline", "caption", "credit", "tags"),
}
# Manuals set their warnings and footnotes in an `aside`, and those are content.
_NOTES = {"note", "admonition", "callout", "warning", "caution", "tip", "footnote"}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SMALLEST_CONTENT = 200


def without_furniture(pieces: list[Piece], voted: set[Piece]) -> list[Piece]:
    """An element that holds most of the content is no furniture, even if its class is `has-sidebar`."""
    weights: Counter[Element] = Counter()
    for piece in voted or pieces:
        weights.update(dict.fromkeys(piece.lineage, piece.unlinked))
    most = max(max(weights.values(), default=0) / 2, _SMALLEST_CONTENT)
    elements = {element for piece in pieces for element in piece.lineage}
    furniture = {
        element for element in elements if weights[element] <= most and _looks_like_furniture(element)
    }
    return [piece for piece in pieces if furniture.isdisjoint(piece.lineage)] or pieces


def _looks_like_furniture(element: Element) -> bool:
    if element.tag in ("html", "body", "main"):
        return False
    names = element.get("class", "")
    # A section's id is made from its heading, and a manual may well have a section on cookies.
    if element.tag in ("div", "ul", "ol", "table") and "sect" not in names:
        names += " " + element.get("id", "")
    words = {word.lower() for word in _WORD.findall(names)}
    if element.tag == "aside" and (element.get("role") == "note" or not words.isdisjoint(_NOTES)):
        return False
    return element.tag in _TAGS or element.get("role") in _ROLES or not words.isdisjoint(_WORDS)
