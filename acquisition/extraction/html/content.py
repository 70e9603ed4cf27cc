"""Which of a page's pieces are its content: the votes mark a region, and the region is read whole."""

import re
from collections import Counter
from itertools import groupby

from lxml.etree import _Element as Element

from acquisition.extraction.html.flow import Piece, weighed
from acquisition.extraction.html.furniture import without_furniture
from acquisition.extraction.html.votes import votes

_RUNNING_TEXT = {"p", "ul", "ol", "dl", "li", "dd", "blockquote", "table"}
_SHORTEST_MENU = 3
_SHORTEST_ARTICLE = 250
_CONTENTS_LABEL = re.compile(r"(?:(?:table of )?contents|on this page|in this article|المحتويات):?", re.I)


def main_content(tree: Element, pieces: list[Piece], title: str) -> list[Piece]:
    chosen = without_furniture(pieces, set())
    if _leaves_no_doubt(chosen):
        voted = {piece for piece in chosen if piece.text == title}
    else:
        voted = votes(tree, pieces)
        chosen = without_furniture(pieces, voted)
    if substantial := list(filter(_is_substantial, chosen)):
        if sum(piece.unlinked for piece in substantial if piece in voted) < _SHORTEST_ARTICLE:
            voted.update(substantial)  # trafilatura found next to nothing, or was not asked
        region = _widened(_core([piece for piece in substantial if piece in voted]), substantial)
        chosen = _within(region, chosen, voted)
    return _without_empty_ending(_without_menus(chosen)) or chosen


def _leaves_no_doubt(pieces: list[Piece]) -> bool:
    """All its text runs in one flow, with no box to rule on. The vote is half the cost of a page."""
    if not (substantial := list(filter(_is_substantial, pieces))):
        return False
    region = _widened(_core(substantial), substantial)
    amid = {piece for piece in pieces[pieces.index(substantial[0]) :] if region in piece.lineage}

    def counts(piece: Piece) -> bool:
        is_text = piece.kind == "item" or (piece.kind == "paragraph" and piece in amid)
        return _is_substantial(piece) or (is_text and not _is_link(piece))

    return all(
        region in piece.lineage and (piece.kind in ("code", "table") or _is_running_text(piece, region))
        for piece in filter(counts, pieces)
    )


def _is_substantial(piece: Piece) -> bool:
    if piece.kind == "code":
        return True
    return piece.kind != "heading" and piece.unlinked > max(40, piece.linked / 2)


def _within(region: Element, pieces: list[Piece], voted: set[Piece]) -> list[Piece]:
    """All of a manual's region. Of an article's, what lies between its first and last sure pieces."""
    inside = {piece for piece in pieces if region in piece.lineage}
    sure = {piece for piece in pieces if piece in voted and (piece in inside or _is_substantial(piece))}
    if any(piece.kind == "code" or piece.defines for piece in inside):
        return [piece for piece in pieces if piece in inside or piece in sure]
    sure |= {piece for piece in inside if _is_running_text(piece, region)}
    positions = [position for position, piece in enumerate(pieces) if piece in sure]
    start = positions[0]
    while start and pieces[start - 1].kind == "heading" and pieces[start - 1] in inside:
        start -= 1
    return [
        piece
        for piece in pieces[start : positions[-1] + 1]
        if piece in sure or (piece in inside and (piece.kind != "paragraph" or _is_substantial(piece)))
    ]


def _is_running_text(piece: Piece, region: Element) -> bool:
    """It stands in the region's own flow, and not in some box that the site has put there."""
    boxes = piece.lineage[: piece.lineage.index(region)]
    if piece.kind == "heading" or (_is_link(piece) and any(box.tag not in _RUNNING_TEXT for box in boxes)):
        return False
    return all(box.tag in _RUNNING_TEXT or box.tag == "section" or not box.get("class") for box in boxes)


def _core(voted: list[Piece]) -> Element:
    """The innermost element that holds nearly all of the voted text."""
    weights = weighed((piece, len(piece.text)) for piece in voted)
    enough = 0.9 * max(weights.values())
    holders = [e for e, weight in weights.items() if weight >= enough and e.tag not in _RUNNING_TEXT]
    return max(holders, key=lambda holder: len(list(holder.iterancestors())))


def _widened(region: Element, substantial: list[Piece]) -> Element:
    """Trafilatura may settle on one section of many. Code, and sections like that one, show the rest."""
    lineage = [region, *region.iterancestors()]
    height = {element: position for position, element in enumerate(lineage)}
    kindred: Counter[int] = Counter()
    reach = 0
    for piece in substantial:
        depth, level = next((depth, height[e]) for depth, e in enumerate(piece.lineage) if e in height)
        if piece.kind == "code":
            reach = max(reach, level)
        elif not level or not depth or _are_kin(piece.lineage[depth - 1], lineage[level - 1]):
            kindred[level] += piece.unlinked
    return lineage[max([reach, *(level for level, size in kindred.items() if size > kindred[0] / 4)])]


def _are_kin(sibling: Element, branch: Element) -> bool:
    if sibling.tag in _RUNNING_TEXT:
        return True
    same = sibling.tag == branch.tag and sibling.get("class") == branch.get("class")
    return same and (sibling.tag == "section" or (sibling.tag == "div" and sibling.get("class") is not None))


def _is_link(piece: Piece) -> bool:
    return piece.kind != "code" and piece.linked >= 3 * piece.unlinked


def _without_menus(pieces: list[Piece]) -> list[Piece]:
    kept: list[Piece] = []
    for are_links, group in groupby(pieces, lambda p: p.kind in ("item", "paragraph") and _is_link(p)):
        run = list(group)
        is_announced = bool(kept) and _is_substantial(kept[-1]) and kept[-1].text.endswith(":")
        if not are_links or is_announced or not _is_menu(run):
            kept += run
    return [piece for piece in kept if not _CONTENTS_LABEL.fullmatch(piece.text)]


def _is_menu(links: list[Piece]) -> bool:
    """Many links in a row, or a few that do nothing but lead about the page."""
    return len(links) >= _SHORTEST_MENU or all(piece.linked_within and piece.unlinked < 5 for piece in links)


def _without_empty_ending(pieces: list[Piece]) -> list[Piece]:
    """Headings at the very end belong to parts that were left out."""
    last = max((position for position, piece in enumerate(pieces) if piece.kind != "heading"), default=0)
    return pieces[: last + 1]
