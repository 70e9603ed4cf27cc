"""A writer's Markdown, taken apart into statements. What is not understood as something else is one."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import regex
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from research.crew.words import visible
from research.text.sentences import sentence_spans

NO_ANSWER = "NO ANSWER"
NOT_FOUND = "not found"

_LONGEST_DRAFT = 100_000
_MOST_CITED = 4  # or a claim could draw its figures and names from all the evidence at once
_MARKER = regex.compile(r"\s*[\[【]\^?(\d{1,4}(?:\s*[,،;–-]\s*\d{1,4})*)[\]】](?:\([^\s()]*\))?")
_MARKERS_AFTER_THE_STOP = regex.compile(rf"([.!?؟।。！？][\"”»)]?)((?:{_MARKER.pattern})+)")
_BRACKET_IN_CODE = "\ue000"
_EMPTY_CELL = regex.compile(rf"(?i)\W*(?:{NOT_FOUND}|n/a|unknown)?\W*")
_RESERVED = {
    "answer": "answer",
    "abstract": "answer",
    "summary": "answer",
    "limitations": "limitations",
    "references": "ignored",
    "sources": "ignored",
    "bibliography": "ignored",
    "bibtex": "ignored",
}


@dataclass(frozen=True, eq=False)
class Statement:
    text: str
    cites: tuple[int, ...] = ()
    kind: Literal["sentence", "code", "cell"] = "sentence"
    paragraph: int = 0
    listed: bool = False
    labels: tuple[str, ...] = ()
    """A cell's row and column, without which it says nothing."""


@dataclass(frozen=True)
class Grid:
    header: tuple[str, ...]
    rows: tuple[tuple[str, tuple[Statement | None, ...]], ...]
    """Each row's label and its cells. None is a cell for which nothing was found."""


Piece = Statement | Grid


@dataclass
class Manuscript:
    text: str
    title: str = ""
    answer: list[Piece] = field(default_factory=list)
    sections: list[tuple[str, list[Piece]]] = field(default_factory=list)
    limitations: list[Piece] = field(default_factory=list)
    story: tuple[str, ...] = ()

    @classmethod
    def read(cls, markdown: str) -> "Manuscript":
        manuscript = cls(visible(markdown[:_LONGEST_DRAFT]).replace(_BRACKET_IN_CODE, ""))
        pieces = manuscript.answer
        for number, node in enumerate(_blocks(manuscript.text)):
            if node.type == "heading":
                pieces = manuscript._opened_by(node)
            else:
                pieces += _pieces(node, number, pieces[-1] if pieces else None)
        manuscript.sections = [section for section in manuscript.sections if section[1]]
        if manuscript.sections and not manuscript.answer:
            manuscript.answer = manuscript.sections.pop(0)[1]
        return manuscript

    @property
    def declines(self) -> bool:
        first = next(iter(self.statements), None)
        return self.title.upper() == NO_ANSWER or bool(
            first and first.text.upper().startswith(NO_ANSWER) and not first.cites
        )

    @property
    def statements(self) -> list[Statement]:
        """Those of the body, in order."""
        found: list[Statement] = []
        for piece in (*self.answer, *(piece for _, pieces in self.sections for piece in pieces)):
            cells = (cell for _, row in piece.rows for cell in row) if isinstance(piece, Grid) else [piece]
            found += filter(None, cells)
        return found

    def _opened_by(self, heading: SyntaxTreeNode) -> list[Piece]:
        words = unmarked(_plain(heading)).text
        match _RESERVED.get(words.casefold().rstrip(":")):
            case "limitations":
                return self.limitations
            case "ignored":
                return []
            case "answer" if not self.sections:
                return self.answer
        if heading.tag == "h1" and not (self.title or self.answer or self.sections):
            self.title = words
            return self.answer
        self.sections.append((words, []))
        return self.sections[-1][1]


def unmarked(text: str) -> Statement:
    """The words, and the numbers that their markers name."""
    numbers = (int(n) for marker in _MARKER.findall(text) for n in regex.findall(r"\d+", marker))
    words = " ".join(_MARKER.sub("", text).replace(_BRACKET_IN_CODE, "[").split())
    return Statement(words, tuple(dict.fromkeys(numbers))[:_MOST_CITED])


def paragraphs_of(markdown: str) -> list[str]:
    """As plain text."""
    return [
        words
        for node in _blocks(visible(markdown[:_LONGEST_DRAFT]))
        if (words := unmarked(_plain(node)).text)
    ]


def _blocks(markdown: str) -> Iterator[SyntaxTreeNode]:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["reference", "lheading"])
    nodes = SyntaxTreeNode(parser.parse(markdown)).walk()
    return (node for node in nodes if node.type in ("heading", "paragraph", "fence", "code_block", "table"))


def _pieces(node: SyntaxTreeNode, number: int, before: Piece | None) -> list[Piece]:
    if node.type == "table":
        return [_grid(node)]
    if node.type != "paragraph":
        cites = before.cites if isinstance(before, Statement) else ()
        return [Statement(node.content.strip("\n"), cites, "code", number)] if node.content.strip() else []
    listed = bool(node.parent and node.parent.type == "list_item")
    return [replace(each, paragraph=number, listed=listed) for each in _sentences(_plain(node))]


def _sentences(paragraph: str) -> list[Statement]:
    """One with no marker is held to the next marker of its paragraph, as a reader would take it."""
    text = _MARKERS_AFTER_THE_STOP.sub(r"\2\1", paragraph)
    found: list[Statement] = []
    for start, end in reversed(list(sentence_spans(text))):
        sentence = unmarked(text[start:end])
        if any(map(str.isalnum, sentence.text)):
            found.append(
                sentence if sentence.cites or not found else replace(sentence, cites=found[-1].cites)
            )
    return found[::-1]


def _grid(table: SyntaxTreeNode) -> Grid:
    header, *body = (
        [unmarked(_plain(cell)) for cell in row.children] for row in table.walk() if row.type == "tr"
    )

    def cell_of(row: list[Statement], column: int) -> Statement | None:
        cell, labels = row[column], (row[0].text, header[column].text)
        if _EMPTY_CELL.fullmatch(cell.text):
            return None
        return Statement(cell.text, cell.cites or row[0].cites or row[-1].cites, "cell", labels=labels)

    rows = ((row[0].text, tuple(cell_of(row, column) for column in range(1, len(header)))) for row in body)
    return Grid(tuple(each.text for each in header), tuple(rows))


def _plain(node: SyntaxTreeNode) -> str:
    """Without markup. A link's address is written out, so that it is checked like any other."""
    inside = "".join(map(_plain, node.children))
    match node.type:
        case "text":
            return node.content
        case "code_inline":
            return node.content.replace("[", _BRACKET_IN_CODE)
        case "softbreak" | "hardbreak":
            return " "
        case "link" if inside.strip("[]").isdecimal():
            return f"[{inside.strip('[]')}]"
        case "link" if node.markup != "autolink":
            return f"{inside} ({node.attrs['href']})"
        case "image":
            return ""
    return inside
