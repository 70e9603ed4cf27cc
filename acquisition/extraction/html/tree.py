"""Markup to a tree that holds only what a visitor would see."""

from collections import Counter

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring


def visible_tree(markup: str, removed: Counter[str]) -> HtmlElement:
    tree = document_fromstring(markup.encode(), parser=HTMLParser(encoding="utf-8"))
    etree.strip_elements(tree, "script", "style", "svg", etree.Comment, with_tail=False)
    return tree
