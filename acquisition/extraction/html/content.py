"""Which of a page's pieces are its content.

Trafilatura finds an article well, but it reflows code, breaks tables and loses lists. So it only
votes: its text marks the part of the tree that holds the content, and the pieces come from the tree.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import trafilatura
from lxml.etree import _Element as Element

from acquisition.extraction.html.flow import Piece
from acquisition.extraction.html.furniture import Furniture

_MOST_PIECES_TO_VOTE_ON = 2000
_CORE_SHARE = 0.9
_WORD = re.compile(r"\w+")


def main_content(tree: Element, pieces: list[Piece]) -> list[Piece]:
    voted = _votes(tree, pieces) if len(pieces) <= _MOST_PIECES_TO_VOTE_ON else set()
    furniture = Furniture(pieces, voted)
    clean = [piece for piece in pieces if not furniture.holds(piece)]
    chosen = _around_votes(clean, voted) if not voted.isdisjoint(clean) else clean
    return _without_empty_sections(_without_menus(chosen)) or chosen


def _votes(tree: Element, pieces: list[Piece]) -> set[Piece]:
    found = trafilatura.bare_extraction(tree, fast=True, favor_precision=True, include_comments=False)
    if not isinstance(found, trafilatura.settings.Document):
        return set()
    # Compared without spaces and signs, since those are what trafilatura changes.
    text = _letters("".join(found.body.itertext()))
    return {piece for piece in pieces if _occurs(_letters(piece.text), text)}


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text))


def _occurs(letters: str, text: str) -> bool:
    middle = max(len(letters) // 2 - 20, 0)
    return bool(letters) and (letters[:60] in text or letters[middle : middle + 60] in text)


def _around_votes(pieces: list[Piece], voted: set[Piece]) -> list[Piece]:
    region = _core([piece for piece in pieces if piece in voted])
    region = _widened(region, pieces)
    within = set(region.iter())
    inside = [piece for piece in pieces if piece.element in within]
    if _is_reference(inside):
        return inside
    firm = [
        i
        for i, piece in enumerate(pieces)
        if piece in voted and (piece.element in within or len(piece.text) > 80)
    ]
    return [
        piece
        for piece in pieces[firm[0] : firm[-1] + 1]
        if (piece in voted and len(piece.text) > 80)
        or (piece.element in within and (piece in voted or piece.kind != "paragraph"))
    ]


def _lineage(piece: Piece) -> Iterator[Element]:
    yield piece.element
    yield from piece.element.iterancestors()


def _core(voted: list[Piece]) -> Element:
    """The innermost element that holds nearly all of the voted text."""
    weights: Counter[Element] = Counter()
    for piece in voted:
        for element in _lineage(piece):
            weights[element] += len(piece.text)
    enough = _CORE_SHARE * max(weights.values())
    return next(element for element, weight in weights.items() if weight >= enough)


def _widened(region: Element, pieces: list[Piece]) -> Element:
    """In a manual, trafilatura may settle on one section. Code and definitions show where the rest is."""
    lineage = [region, *region.iterancestors()]
    rank = {element: position for position, element in enumerate(lineage)}
    reach = (
        next(rank[element] for element in _lineage(piece) if element in rank)
        for piece in pieces
        if piece.kind == "code"
    )
    return lineage[max(reach, default=0)]


def _is_reference(pieces: list[Piece]) -> bool:
    return any(piece.kind == "code" or piece.defines for piece in pieces)


def _is_link(piece: Piece) -> bool:
    return piece.kind in ("item", "paragraph") and piece.linked >= 0.75 * len(piece.text)


def _without_menus(pieces: list[Piece]) -> list[Piece]:
    kept: list[Piece] = []
    for are_links, group in groupby(pieces, _is_link):
        run = list(group)
        if not are_links or (len(run) < 3 and not any(piece.linked_within for piece in run)):
            kept += run
    return kept


def _without_empty_sections(pieces: list[Piece]) -> list[Piece]:
    """A heading whose section was left out goes with it."""
    kept: list[Piece] = []
    for piece in reversed(pieces):
        if piece.kind != "heading" or kept:
            kept.append(piece)
    return kept[::-1]
