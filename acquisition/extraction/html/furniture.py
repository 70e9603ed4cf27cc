"""The parts of a page that surround its content: menus, side bars, comments, notices."""

import re
from collections import Counter

from lxml.etree import _Element as Element

from acquisition.extraction.html.flow import Piece

_TAGS = {"nav", "footer", "aside", "form"}
_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "menu", "doc-toc"}
_NAMES = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|navheader|navfooter|navbox|(?:sub|main)?menu|toc|breadcrumbs?|sidebar|footer|masthead|tagline"
    r"|pagination|pager|comments?|share|sharing|social|related|newsletter|subscribe|promo|ads?|advert\w*|cookies?|consent|byline|caption|credit|tags)(?![a-z])"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Furniture:
    def __init__(self, pieces: list[Piece], voted: set[Piece]) -> None:
        self._weights: Counter[Element] = Counter()
        for piece in voted or pieces:
            for element in (piece.element, *piece.element.iterancestors()):
                self._weights[element] += len(piece.text) - piece.linked
        self._half = max(self._weights.values(), default=0) / 2
        self._verdicts: dict[Element, bool] = {}

    def holds(self, piece: Piece) -> bool:
        return any(map(self._is_furniture, (piece.element, *piece.element.iterancestors())))

    def _is_furniture(self, element: Element) -> bool:
        if element not in self._verdicts:
            self._verdicts[element] = self._weights[element] <= self._half and _looks_like_furniture(element)
        return self._verdicts[element]


def _looks_like_furniture(element: Element) -> bool:
    if element.tag in _TAGS or element.get("role") in _ROLES:
        return True
    names = element.get("class", "")
    if element.tag in ("div", "ul", "ol", "table"):
        names += " " + element.get("id", "")
    return bool(_NAMES.search(_CAMEL_HUMP.sub(" ", names).lower()))
