"""The parts of a page that surround its content: menus, side bars, comments, notices."""

import re

from lxml.etree import _Element as Element

from acquisition.extraction.html.flow import Piece, weighed

_TAGS = {"nav", "footer", "aside", "form"}
_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "menu", "doc-toc"}
_WORDS = {
    *("nav", "navbar", "navigation", "navheader", "navfooter", "navbox", "menu", "submenu", "mainmenu"),
    *("toc", "breadcrumb", "breadcrumbs", "pagination", "pager", "sidebar", "footer", "masthead", "tagline"),
    *("share", "sharing", "social", "related", "newsletter", "subscribe", "promo"),
    *("ad", "ads", "advert", "advertisement", "cookie", "cookies", "consent"),
    *("byline", "caption", "credit", "tags"),
}
_COMMENTS = {"comment", "comments"}
# Manuals set their warnings and footnotes in an `aside`, and those are content.
_NOTES = {"note", "admonition", "callout", "warning", "caution", "tip", "footnote"}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SMALLEST_CONTENT = 200
_SHORTEST_COMMENTED_TEXT = 400


def without_furniture(pieces: list[Piece], voted: set[Piece]) -> list[Piece]:
    """An element that holds most of the content is no furniture, even if its class is `has-sidebar`."""
    weights = weighed((piece, piece.unlinked) for piece in voted or pieces)
    most = max(max(weights.values(), default=0) / 2, _SMALLEST_CONTENT)
    elements = {element for piece in pieces for element in piece.lineage}
    labelled = (element for element in elements if element.attrib or element.tag in _TAGS)
    words = {element: _words(element) for element in labelled if weights[element] <= most}
    furniture = {element for element in words if _is_furniture(element, words[element])}
    kept = [piece for piece in pieces if furniture.isdisjoint(piece.lineage)] or pieces
    comments = {element for element in words if not _COMMENTS.isdisjoint(words[element])}
    commented = [piece for piece in kept if comments.isdisjoint(piece.lineage)]
    # Where the comments are about nothing else on the page, it is a discussion and they are its content.
    prose = sum(piece.unlinked for piece in commented if piece.unlinked > 40)
    return commented if prose >= _SHORTEST_COMMENTED_TEXT else kept


def _words(element: Element) -> set[str]:
    if element.tag in ("html", "body", "main"):
        return set()
    names = element.get("class", "")
    # A section's id is made from its heading, and a manual may well have a section on cookies.
    if element.tag in ("div", "ul", "ol", "table") and "sect" not in names:
        names += " " + element.get("id", "")
    return {word.lower() for word in _WORD.findall(names)}


def _is_furniture(element: Element, words: set[str]) -> bool:
    if element.tag == "aside" and (element.get("role") == "note" or not words.isdisjoint(_NOTES)):
        return False
    return element.tag in _TAGS or element.get("role") in _ROLES or not words.isdisjoint(_WORDS)
