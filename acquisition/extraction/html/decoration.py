"""Marks that sit inside a page's text without being part of it."""

import re
from itertools import pairwise

from lxml.etree import _Element as Element

from acquisition.extraction.html.flat_text import HEADINGS
from acquisition.extraction.html.tree import remove, text_of

_LINE_NUMBER_CLASSES = {"lineno", "linenos", "line-number", "linenumber", "ln", "lnt", "gutter"}
_DECORATIVE_CLASSES = {
    *("headerlink", "mw-editsection", "viewcode-link"),
    *("sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text"),
}
_STRUCK_OUT = ("s", "del", "strike")  # quoted without its line, what was withdrawn would pass for true
_LONGEST_LABEL = 200
_PERMALINK_SIGNS = {"#", "¶", "§", "🔗", "↩", "↩︎", "↑", "^"}
_FOOTNOTE_MARK = re.compile(r"\[[^\]]{1,12}\]|\d{1,3}|[*†‡]+")
_EXPONENT = re.compile(r"\(?[-−+]?(?:\d[\d.]*[a-z]?|[b-df-zA-Z])(?: ?[-−+*/] ?\w{1,3})*\)?")


def remove_decoration(tree: Element) -> None:
    """Line numbers, permalink signs, buttons and footnote marks, which would pass for our own."""
    marks = list(filter(_is_decoration, tree.iter("span", "a", "td", "div", "button")))
    for mark in marks:
        # A permalink sign may carry the only anchor of its heading.
        if (anchor := mark.get("id")) and (parent := mark.getparent()) is not None and not parent.get("id"):
            parent.set("id", anchor)
    remove(tree, marks)
    remove(tree, list(tree.iter(*_STRUCK_OUT)))
    _separate_dialects(tree)
    _mark_exponents(tree)


def _separate_dialects(tree: Element) -> None:
    """One listing may hold the same code twice, of which a style sheet shows one at a time."""
    for listing in tree.iter("pre"):
        for first, second in pairwise(listing):
            if first.tag == second.tag == "code" and not first.tail and not text_of(first).endswith("\n"):
                first.tail = "\n"


def _mark_exponents(tree: Element) -> None:
    """Flattened without a sign, two to the power of 63 would read as 263."""
    for raised in tree.iter("sup"):
        if raised.find(".//a") is None and _EXPONENT.fullmatch(text_of(raised).strip()):
            raised.text = f"^{(raised.text or '').lstrip()}"


def _is_decoration(element: Element) -> bool:
    if element.tag == "button":
        in_a_sentence = bool((element.tail or "").strip())
        return not in_a_sentence and next(element.iterancestors(*HEADINGS, "dt", "th"), None) is None
    classes = element.get("class", "").split()
    if not _LINE_NUMBER_CLASSES.isdisjoint(classes):
        return "".join(text_of(element).split()).isdigit()
    if not _DECORATIVE_CLASSES.isdisjoint(classes):
        return len(text_of(element)) <= _LONGEST_LABEL
    return element.tag == "a" and element.get("href", "").startswith("#") and _is_mark(element)


def _is_mark(link: Element) -> bool:
    text, parent = text_of(link).strip(), link.getparent()
    is_raised = link.find("sup") is not None or (parent is not None and parent.tag == "sup")
    return text in _PERMALINK_SIGNS or (is_raised and bool(_FOOTNOTE_MARK.fullmatch(text)))
