"""Running headers, footers and page numbers."""

import re
from collections import Counter
from itertools import pairwise

from acquisition.extraction.pdf.lines import Line

_PAGE_NUMBER = re.compile(r"[-– ]*(?:page )?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:/|of) ?\d+)?[-– ]*", re.I)
_LINES_IN_A_MARGIN = 2


def without_margins(pages: list[list[Line]], body_size: float) -> list[Line]:
    """A running line stands apart at the edge, at a height where most pages repeat themselves."""
    edges = [line for page in pages for line in _edge_lines(page) if line.size <= body_size * 1.15]
    repeats = Counter(map(_shape, edges))
    repeated = [line for line in edges if repeats[_shape(line)] > 1]
    heights = Counter(round(line.baseline) for line in repeated)
    running = {
        line
        for line in edges
        if heights[round(line.baseline)] >= max(2, len(pages) / 3) or _PAGE_NUMBER.fullmatch(line.text)
    }
    return [line for page in pages for line in page if line not in running]


def _edge_lines(page: list[Line]) -> set[Line]:
    downwards = sorted(page, key=lambda line: -line.baseline)
    return {*_set_apart(downwards), *_set_apart(downwards[::-1])}


def _set_apart(inwards: list[Line]) -> list[Line]:
    for count, (line, following) in enumerate(pairwise(inwards[: _LINES_IN_A_MARGIN + 1]), 1):
        if abs(line.baseline - following.baseline) > 1.8 * line.size:
            return inwards[:count]
    return []


def _shape(line: Line) -> tuple[str, int]:
    """Numbers at its ends count the pages. One in the middle is part of what it says."""
    return re.sub(r"^\W*\d+|\d+(?: ?(?:/|of) ?\d+)?\W*$", "", line.text).strip(), round(line.baseline)
