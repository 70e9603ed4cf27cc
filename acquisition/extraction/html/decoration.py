"""Marks that sit inside a page's text without being part of it."""

import re
from itertools import pairwise

from lxml.etree import _Element as Element

from acquisition.extraction.html.tree import remove, text_of

_DECORATIVE_CLASS = re.compile(
    r"(?:^|\s)(?:linenos?|line-?number|lnt?|gutter|headerlink|mw-editsection|viewcode-link"
    r"|sr-only|visually-?hidden|screen-reader-text)(?:\s|$)"
)
_PERMALINK_SIGNS = {"#", "¶", "§", "🔗", "↩", "↩︎", "↑", "^"}
_FOOTNOTE_MARK = re.compile(r"\[[^\]]{1,12}\]|\d{1,3}|[*†‡]+")
_EXPONENT = re.compile(r"[-−+]?\d+(?:\.\d+)?|[-−]?[a-zA-Z](?:[-−+]\d)?")


def remove_decoration(tree: Element) -> None:
    """Line numbers, permalink signs, buttons and footnote marks, which would pass for our own."""
    remove(tree, (e for e in tree.iter("span", "a", "td", "div", "button") if _is_decoration(e)))
    for listing in tree.iter("pre"):
        # One listing in two dialects, of which a style sheet shows one at a time.
        for first, second in pairwise(listing):
            if first.tag == second.tag == "code" and not first.tail and not text_of(first).endswith("\n"):
                first.tail = "\n"
    for raised in tree.iter("sup"):
        # Flattened without a sign, two to the power of 63 would read as 263.
        if not len(raised) and _EXPONENT.fullmatch(raised.text or ""):
            raised.text = f"^{raised.text}"


def _is_decoration(element: Element) -> bool:
    if element.tag == "button":
        return next(element.iterancestors("h1", "h2", "h3", "h4", "h5", "h6", "dt", "th", "p"), None) is None
    if (classes := element.get("class")) and _DECORATIVE_CLASS.search(classes):
        return element.tag != "div" or element.find(".//code") is None
    if element.tag != "a" or not element.get("href", "").startswith("#"):
        return False
    text, parent = text_of(element).strip(), element.getparent()
    if text in _PERMALINK_SIGNS:
        if parent is not None and parent.get("id") is None and (anchor := element.get("id")):
            parent.set("id", anchor)
        return True
    is_raised = element.find("sup") is not None or (parent is not None and parent.tag == "sup")
    return is_raised and bool(_FOOTNOTE_MARK.fullmatch(text))
