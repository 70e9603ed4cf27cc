"""Markup to a tree, and that tree to what a visitor would see of it."""

import re
from collections import Counter

from lxml import etree
from lxml.etree import _Element as Element
from lxml.html import HtmlElement

from acquisition.extraction.html.styles import Styles
from acquisition.extraction.source import CannotRead
from config.phrases import say

# A browser reads on after these, where libxml2 stops.
_CLOSING = re.compile(r"</(?:body|html)\s*>", re.I)
_NEVER_SHOWN = ("template", "noscript", "noembed", "datalist", "annotation", "annotation-xml", "rp")
_NOT_TEXT = ("svg", "canvas", "iframe", "object", "video", "audio", "map", "select", "textarea")
_OF_THE_HEAD = ("base", "link", "meta", "noscript", "script", "style", "template", "title")
_DOOMED = "doomed-element"


def parse(markup: str, removed: Counter[str]) -> Element:
    removed["control_characters"] += markup.count("\0")
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    tree = etree.fromstring(_CLOSING.sub("", markup.replace("\0", "")).encode(errors="replace"), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise CannotRead("resource_limit", say("extraction.nested_too_deeply"))
    if tree is None:
        raise CannotRead("no_text", say("extraction.no_text"))
    _begin_the_body(tree)
    return tree


def _begin_the_body(tree: Element) -> None:
    """The body tag is optional. Without it, libxml2 leaves elements that are new to it in the head."""
    head = tree.find("head")
    strays = [
        each
        for each in ([] if head is None else head)
        if isinstance(each.tag, str) and each.tag not in _OF_THE_HEAD
    ]
    if strays:
        body = tree.find("body")
        (etree.SubElement(tree, "body") if body is None else body)[:0] = strays


def remove_unseen(tree: Element, removed: Counter[str]) -> None:
    sheets = [sheet for sheet in tree.iter("style") if _is_for_screens(sheet)]
    styles = Styles("\n".join(sheet.text or "" for sheet in sheets))
    for kind, tag in (("scripts", "script"), ("styles", "style"), ("comments", etree.Comment)):
        removed[kind] += sum(1 for _ in tree.iter(tag))
    etree.strip_elements(
        tree, "script", "style", etree.Comment, etree.PI, *_NEVER_SHOWN, *_NOT_TEXT, with_tail=False
    )
    hidden = []
    # The body itself is spared: pages hide it until their scripts have run.
    walk = etree.iterwalk(tree, events=("start",))
    for _, element in walk:
        if element.tag not in ("html", "body") and _is_hidden(element, styles):
            hidden.append(element)
            walk.skip_subtree()
    removed["hidden_elements"] += len(hidden)
    remove(tree, hidden)


def remove(tree: Element, elements: list[Element]) -> None:
    """The text that follows each of them stays."""
    for element in elements:
        element.tag = _DOOMED
    etree.strip_elements(tree, _DOOMED, with_tail=False)


def text_of(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def _is_for_screens(sheet: Element) -> bool:
    media = sheet.get("media", "").lower()
    in_force = next(sheet.iterancestors(*_NEVER_SHOWN), None) is None
    return in_force and "max-width" not in media and (not media or "screen" in media or "all" in media)


def _is_hidden(element: Element, styles: Styles) -> bool:
    return (
        element.get("hidden") is not None
        or element.get("aria-hidden", "").strip().lower() == "true"
        or (element.tag == "dialog" and element.get("open") is None)
        or styles.hides(element)
    )
