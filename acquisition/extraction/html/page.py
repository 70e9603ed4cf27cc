"""A web page, from bytes to its main content."""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from lxml.etree import _Element as Element

from acquisition.documents import Document
from acquisition.extraction.charsets import decode
from acquisition.extraction.draft import Draft
from acquisition.extraction.html.content import main_content
from acquisition.extraction.html.decoration import remove_decoration
from acquisition.extraction.html.flow import Piece, pieces_of, write, write_links
from acquisition.extraction.html.metadata import published_date, title_of
from acquisition.extraction.html.tree import parse, remove_unseen
from acquisition.extraction.html.walls import Walls
from acquisition.extraction.source import Source


def read(source: Source) -> Document:
    draft = Draft(source)
    markup = decode(source.content, source.content_type, markup=True)
    tree = parse(markup, draft.removed)
    published, walls = published_date(tree), Walls(markup, tree)
    remove_unseen(tree, draft.removed)
    remove_decoration(tree)
    draft.base_url = _base_url(tree, draft.base_url)
    write_links(tree, draft)
    title = title_of(tree)
    content = main_content(tree, pieces_of(tree), title)
    walls.refuse(title, content)
    write((_as_heading(piece) if piece.text == title else piece for piece in content[:2]), draft)
    write(content[2:], draft)
    return draft.finish(title, published)


def _as_heading(title: Piece) -> Piece:
    """Some sites set the title in a `div`."""
    return replace(title, kind="heading", level=1) if title.kind == "paragraph" else title


def _base_url(tree: Element, url: str) -> str:
    for base in tree.iter("base"):
        if target := base.get("href"):
            with suppress(ValueError):
                return urljoin(url, target.strip())
    return url
