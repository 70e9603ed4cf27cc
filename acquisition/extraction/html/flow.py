"""A tree to pieces of text in reading order, each knowing where in the tree it stood."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from lxml import etree
from lxml.etree import _Element as Element

from acquisition.documents import BlockKind
from acquisition.extraction.draft import Draft
from acquisition.extraction.html import tables
from acquisition.extraction.html.flat_text import BLOCK_TAGS, HEADINGS, flat_text
from acquisition.extraction.html.tree import text_of

_LISTS = ("ul", "ol", "menu", "dl")


@dataclass(eq=False, slots=True)
class Piece:
    """A block before it is chosen and sanitised."""

    kind: BlockKind
    text: str
    lineage: tuple[Element, ...]
    """Its element and that one's ancestors, innermost first."""
    level: int = 0
    anchor: str | None = None
    rows: list[list[str]] = field(default_factory=list)
    linked: int = 0
    """How many of its characters are the labels of links."""
    linked_within: int = 0
    """How many of those lead to a place on the same page."""
    defines: bool = False
    """It is a term of a definition list, with the start of its definition."""

    @property
    def unlinked(self) -> int:
        return max(len(self.text) - self.linked, 0)

    @property
    def element(self) -> Element:
        return self.lineage[0]


def pieces_of(tree: Element) -> list[Piece]:
    return _Flow().walk(tree)


def weighed(weights: Iterable[tuple[Piece, int]]) -> Counter[Element]:
    """For each element, the weight of all the pieces in it."""
    by_parent: Counter[tuple[Element, ...]] = Counter()
    totals: Counter[Element] = Counter()
    for piece, weight in weights:
        totals[piece.element] = totals.get(piece.element, 0) + weight
        by_parent[piece.lineage[1:]] += weight
    for ancestors, weight in by_parent.items():
        for element in ancestors:
            totals[element] += weight
    return totals


def write(pieces: Iterable[Piece], draft: Draft) -> None:
    for piece in pieces:
        match piece.kind:
            case "code":
                draft.code(piece.text, piece.anchor)
            case "table":
                draft.table(piece.rows, piece.anchor)
            case kind:
                draft.prose(kind, piece.text, piece.level, piece.anchor)


def write_links(tree: Element, draft: Draft) -> None:
    for link in tree.iter("a"):
        if target := link.get("href"):
            draft.link(target, text_of(link) if len(link) else link.text or "")


def _lineage(element: Element) -> tuple[Element, ...]:
    return (element, *element.iterancestors())


@dataclass(slots=True)
class _Stretch:
    """The text since the last edge of a block."""

    parts: list[str] = field(default_factory=list)
    anchor: str | None = None
    has_text: bool = False
    after_break: bool = False
    linked: int = 0
    linked_within: int = 0


class _Flow:
    def __init__(self) -> None:
        self._pieces: list[Piece] = []
        self._open: list[Element] = []
        self._list_depth = 0
        self._role: Element | None = None  # the heading, item or term that the next piece belongs to
        self._links: list[str] = []
        self._next_anchor: str | None = None
        self._awaits_definition = False
        self._stretch = _Stretch()

    def walk(self, tree: Element) -> list[Piece]:
        walk = etree.iterwalk(tree, events=("start", "end"))
        for event, element in walk:
            if event == "end":
                self._leave(element)
            elif not self._enter(element):
                walk.skip_subtree()
        return self._pieces

    def _enter(self, element: Element) -> bool:
        """Whether to go on into its children."""
        tag = element.tag
        if tag in BLOCK_TAGS:
            self._end_piece()
            self._open.append(element)
            self._list_depth += tag in _LISTS
            if tag in HEADINGS or tag in ("li", "dt", "dd"):
                self._role = element
        elif tag == "a":
            self._links.append(element.get("href", ""))
        elif tag == "br":
            self._break_line()
        elif tag in ("head", "title"):
            return False
        if anchor := element.get("id") or (tag == "a" and element.get("name")):
            self._next_anchor = anchor
        if tag == "pre":
            self._add_whole("code", flat_text(element), element)
            return False
        if tag == "table" and tables.holds_data(element):
            self._add_table(element)
            return False
        if text := element.text:
            self._add_text(text)
        return True

    def _leave(self, element: Element) -> None:
        tag = element.tag
        if tag in BLOCK_TAGS:
            self._end_piece()
            self._open.pop()
            self._list_depth -= tag in _LISTS
            self._awaits_definition &= tag not in ("dd", "dl")
            if element is self._role:
                self._role = None
        elif tag == "a":
            self._links.pop()
        if self._next_anchor and element.get("id") == self._next_anchor and (len(element) or tag == "input"):
            self._next_anchor = None  # it names a control or a box without text, and not what follows
        if tail := element.tail:
            self._add_text(tail)

    def _add_text(self, text: str) -> None:
        stretch = self._stretch
        stretch.parts.append(text)
        if size := len(text.strip()):
            if not stretch.has_text:
                stretch.anchor = self._next_anchor
            stretch.has_text, stretch.after_break, self._next_anchor = True, False, None
            if self._links and (target := self._links[-1]):
                stretch.linked += size
                stretch.linked_within += size * target.startswith("#")

    def _break_line(self) -> None:
        """Two in a row are how many pages begin a paragraph."""
        if self._stretch.after_break:
            self._end_piece()
        self._stretch.parts.append(" ")
        self._stretch.after_break = True

    def _end_piece(self) -> None:
        if not self._stretch.has_text:
            return
        stretch, self._stretch = self._stretch, _Stretch()
        role = "" if self._role is None else self._role.tag
        piece = Piece(
            "heading" if role in HEADINGS else "item" if role else "paragraph",
            " ".join("".join(stretch.parts).split()),
            _lineage(self._open[-1]),
            level=HEADINGS.get(role, max(self._list_depth, 1) if role else 0),
            anchor=stretch.anchor,
            linked=stretch.linked,
            linked_within=stretch.linked_within,
            defines=role == "dt",
        )
        self._pieces.append(self._with_term(piece, role) if self._awaits_definition else piece)
        self._awaits_definition, self._role = role == "dt", None

    def _with_term(self, piece: Piece, role: str) -> Piece:
        """A definition makes no sense without its term, so the two are one item."""
        if role not in ("dt", "dd"):
            return piece
        term = self._pieces.pop()
        joint = "; " if role == "dt" else " " if term.text[-1] in ":.?!：" else ": "
        return replace(
            term,
            text=term.text + joint + piece.text,
            linked=term.linked + piece.linked,
            linked_within=term.linked_within + piece.linked_within,
        )

    def _add_table(self, table: Element) -> None:
        for caption in table.iterchildren("caption"):
            self._add_whole("paragraph", flat_text(caption), caption)
        rows = tables.grid(table)
        self._add_whole(
            "table", " ".join(" ".join(cell for row in rows for cell in row).split()), table, rows
        )
        for code in table.iter("pre"):  # a cell has one line, and code needs its own
            if "\n" in (text := flat_text(code)).strip():
                self._add_whole("code", text, code)

    def _add_whole(
        self, kind: BlockKind, text: str, element: Element, rows: Iterable[list[str]] = ()
    ) -> None:
        if text.strip():
            linked = sum(len(text_of(link)) for link in element.iter("a") if link.get("href"))
            self._pieces.append(
                Piece(kind, text, _lineage(element), 0, self._next_anchor, list(rows), linked)
            )
            self._next_anchor, self._role, self._awaits_definition = None, None, False
