"""Markdown, as GitHub shows it. It goes by way of HTML, which it may also hold."""

import re
from collections import Counter

import regex
from lxml.etree import _Element as Element
from markdown_it import MarkdownIt

from acquisition.documents import Document
from acquisition.extraction.charsets import decode
from acquisition.extraction.dates import year_first_date
from acquisition.extraction.draft import Draft
from acquisition.extraction.html.decoration import remove_decoration
from acquisition.extraction.html.flat_text import HEADINGS
from acquisition.extraction.html.flow import pieces_of, write, write_links
from acquisition.extraction.html.tree import parse, remove_unseen, text_of
from acquisition.extraction.sanitising import sanitise
from acquisition.extraction.source import Source

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[\w-]+[ \t]*[:=])(.{0,10000}?)\n\1[ \t]*(?:\n|\Z)", re.S)
_FIELD = re.compile(r"""^(\w+)[ \t]*[:=][ \t]*["']?(.*?)["']?$""", re.M)
_NOT_IN_ANCHORS = regex.compile(r"[^\w\- ]")
_OPENING_TAG = re.compile(r"<([\w-]+)")
_CLOSING_TAG = re.compile(r"</([\w-]+)")
_NEVER_CLOSED = {"br", "wbr", "img", "hr"}
_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def read(source: Source) -> Document:
    draft = Draft(source)
    text, fields = decode(source.content, source.content_type), {}
    if front_matter := _FRONT_MATTER.match(text):
        text, fields = text[front_matter.end() :], dict(_FIELD.findall(front_matter[2]))
    tree = parse(_as_html(sanitise(text, draft.removed)), draft.removed)
    remove_unseen(tree, draft.removed)
    remove_decoration(tree)
    _anchor_headings(tree)
    write_links(tree, draft)
    write(pieces_of(tree), draft)
    return draft.finish(fields.get("title", ""), year_first_date(fields.get("date", "")))


def _as_html(markdown: str) -> str:
    """A tag that its paragraph never closes, such as `<name>` in a usage line, is meant as text."""
    tokens = _PARSER.parse(markdown)
    for inline in tokens:
        tags = [token for token in inline.children or () if token.type == "html_inline"]
        closed = {name.lower() for tag in tags for name in _CLOSING_TAG.findall(tag.content)} | _NEVER_CLOSED
        for tag in tags:
            if (opening := _OPENING_TAG.match(tag.content)) and opening[1].lower() not in closed:
                tag.type = "text"
    return f"<body>{_PARSER.renderer.render(tokens, _PARSER.options, {})}"


def _anchor_headings(tree: Element) -> None:
    seen: Counter[str] = Counter()
    for heading in tree.iter(*HEADINGS):
        anchor = _NOT_IN_ANCHORS.sub("", text_of(heading).strip().lower()).replace(" ", "-")
        if heading.get("id") is None:
            heading.set("id", f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
