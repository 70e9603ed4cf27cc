"""Trafilatura's opinion of which pieces are content.

It finds an article well, but it reflows code, breaks tables and loses lists. So it only votes.
"""

import re
from collections import Counter

import trafilatura
from lxml.etree import _Element as Element

from acquisition.extraction.html.flow import Piece

# A page this long is a reference and no article, and the vote's cost grows faster than the page.
_MOST_PIECES = 1500
_NOT_LETTERS = re.compile(r"\W+")
_PROBE_LETTERS = 60


def votes(tree: Element, pieces: list[Piece]) -> set[Piece]:
    if len(pieces) > _MOST_PIECES:
        return set()
    found = trafilatura.bare_extraction(tree, fast=True, favor_precision=True, include_comments=False)
    if found is None or isinstance(found, dict):
        return set()
    # Compared without spaces and signs, since those are what trafilatura changes.
    text = _NOT_LETTERS.sub("", "".join(map(str, found.body.itertext())))
    voted = [piece for piece in pieces if _occurs(_NOT_LETTERS.sub("", piece.text), text)]
    return {*voted, *_set_alike(voted, pieces)}


def _occurs(letters: str, text: str) -> bool:
    starts = {0, max(len(letters) - _PROBE_LETTERS, 0) // 2}
    return bool(letters) and any(letters[start : start + _PROBE_LETTERS] in text for start in starts)


def _set_alike(voted: list[Piece], pieces: list[Piece]) -> list[Piece]:
    """An article that adverts cut into boxes may get votes for its first box only."""
    sizes: Counter[tuple[str, ...]] = Counter()
    for piece in voted:
        sizes[_setting(piece)] += piece.unlinked
    usual = max(sizes, key=sizes.__getitem__, default=())
    return [piece for piece in pieces if _setting(piece) == usual] if any(usual[1:]) else []


def _setting(piece: Piece) -> tuple[str, ...]:
    return piece.element.tag, *(element.get("class", "") for element in piece.lineage[:2])
