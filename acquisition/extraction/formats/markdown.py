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
from acquisition.extraction.source import Source

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[\w-]+[ \t]*[:=])(.{0,10000}?)\n\1[ \t]*(?:\n|\Z)", re.S)
_FIELD = re.compile(r"""^(\w+)[ \t]*[:=][ \t]*["']?(.*?)["']?$""", re.M)
_NOT_IN_ANCHORS = regex.compile(r"[^\w\- ]")
_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def read(source: Source) -> Document:
    draft = Draft(source)
    text, fields = decode(source.content, source.content_type), {}
    if front_matter := _FRONT_MATTER.match(text):
        text, fields = text[front_matter.end() :], dict(_FIELD.findall(front_matter[2]))
    tree = parse(f"<body>{_PARSER.render(text.replace(chr(0), ''))}", draft.removed)
    remove_unseen(tree, draft.removed)
    remove_decoration(tree)
    _anchor_headings(tree)
    write_links(tree, draft)
    write(pieces_of(tree), draft)
    return draft.finish(fields.get("title", ""), year_first_date(fields.get("date", "")))


def _anchor_headings(tree: Element) -> None:
    seen: Counter[str] = Counter()
    for heading in tree.iter(*HEADINGS):
        anchor = _NOT_IN_ANCHORS.sub("", text_of(heading).strip().lower()).replace(" ", "-")
        if heading.get("id") is None:
            heading.set("id", f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
