"""A writer's Markdown, taken apart into statements. What is not understood as something else is one."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import regex
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from research.authoring.lexicon import part_headed, speaks_of_the_evidence
from research.crew.words import visible
from research.text.sentences import introduces, is_statement, sentence_spans

NO_ANSWER = "NO ANSWER"
NOT_FOUND = "not found"
CAVEATS = "Caveats"

_LONGEST_DRAFT = 100_000
_MOST_CITED = 4  # or a claim could draw its figures and names from all the evidence at once
_NAMED = r"(?:source|passage)s?:? "
_MARKER = regex.compile(
    rf"(?i)(?:(?<=[\]】]),)?\s*(?:[\[【]\^?(?:{_NAMED})?|\({_NAMED})"
    r"(\d{1,4}(?:\s*[,،;–-]\s*\d{1,4})*)(?:†[^\]】]{0,40})?(?:[\]】](?:\([^\s()]*\))?|(?<=\([^()\[]{1,60})\))"
)
_NUMBER_OR_RANGE = regex.compile(r"(\d+)(?:\s*[–-]\s*(\d+))?")
_MARKERS_AFTER_THE_STOP = regex.compile(rf"([.!?؟।。！？][\"”»)]?)((?:{_MARKER.pattern})+)")
_MOST_WORDS_OF_A_LABEL = 8
_LEVEL_OF_BOLD = 7
_BRACKET_IN_CODE = "\ue000"
_EMPTY_CELL = regex.compile(rf"(?i)\W*(?:{NOT_FOUND}|n/a|unknown)?\W*")


@dataclass(frozen=True, eq=False)
class Statement:
    text: str
    cites: tuple[int, ...] = ()
    kind: Literal["sentence", "code", "cell"] = "sentence"
    paragraph: int = 0
    """The line on which its paragraph begins."""
    listed: bool = False
    labels: tuple[str, ...] = ()
    """A cell's row and column, without which it says nothing."""


@dataclass(frozen=True)
class Grid:
    header: tuple[str, ...]
    rows: tuple[tuple[str, tuple[Statement | None, ...]], ...]
    """Each row's label and its cells. None is a cell for which nothing was found."""


Piece = Statement | Grid


@dataclass(frozen=True)
class _Heading:
    level: int
    words: str

    @classmethod
    def of(cls, node: SyntaxTreeNode) -> "_Heading":
        level = int(node.tag[1]) if node.type == "heading" else _LEVEL_OF_BOLD
        return cls(level, unmarked(_plain(node)).text.rstrip(":："))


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
        pieces, above = manuscript.answer, list[_Heading]()
        for node in _blocks(manuscript.text):
            if node.type == "heading" or _is_a_heading_in_bold(node):
                heading = _Heading.of(node)
                above = [each for each in above if 1 < each.level < heading.level]
                pieces = manuscript._opened_by(heading, above, pieces)
                above.append(heading)
            else:
                pieces += _pieces(node, pieces[-1] if pieces else None)
        manuscript.sections = [section for section in manuscript.sections if section[1]]
        if manuscript.sections and not manuscript.answer:
            manuscript.answer = manuscript.sections.pop(0)[1]
        remarks = set(manuscript.remarks)
        if claims := [each for each in manuscript.limitations if each not in remarks]:
            manuscript.sections.append((CAVEATS, claims))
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

    @property
    def remarks(self) -> list[Statement]:
        """The limitations that say what the evidence lacks, for which there can be no quote."""
        return [
            each
            for each in self.limitations
            if isinstance(each, Statement)
            and each.kind == "sentence"
            and not each.cites
            and speaks_of_the_evidence(each.text)
        ]

    def _opened_by(self, heading: _Heading, above: list[_Heading], current: list[Piece]) -> list[Piece]:
        """A report has one level of sections, so a subheading takes in the heading above it."""
        words = heading.words
        if above and part_headed(above[-1].words) in ("limitations", "ignored"):
            return current
        match part_headed(words):
            case "limitations" if not above or heading.level == _LEVEL_OF_BOLD:  # else of the subject above
                return self.limitations
            case "ignored":
                return []
            case "answer" if not self.sections:
                return self.answer
        if words.upper() == NO_ANSWER and not (self.answer or self.sections):
            self.title = NO_ANSWER
            return self.answer
        if heading.level == 1 and not (self.title or self.answer or self.sections):
            self.title = words
            return self.answer
        path = [each.words for each in above[-1:] if not part_headed(each.words)]
        self.sections.append((": ".join([*path, words]), []))
        return self.sections[-1][1]


def unmarked(text: str) -> Statement:
    """The words, and the numbers that their markers name."""
    spans = _NUMBER_OR_RANGE.findall(",".join(_MARKER.findall(text)))
    numbers = (n for first, last in spans for n in range(int(first), int(last or first) + 1)[:_MOST_CITED])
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


def _pieces(node: SyntaxTreeNode, before: Piece | None) -> list[Piece]:
    number = node.map[0] if node.map else 0
    if node.type == "table":
        return _table(node, number)
    if node.type != "paragraph":
        cites = before.cites if isinstance(before, Statement) else ()
        return [Statement(node.content.strip("\n"), cites, "code", number)] if node.content.strip() else []
    if _labels_a_list(node):
        return []
    item = node.parent if node.parent and node.parent.type == "list_item" else None
    label = item.parent.previous_sibling if item and item.parent and item.parent.level else None
    text = _with_its_lead_in(node)
    if label and _labels_a_list(label):
        text = f"{_plain(label).rstrip(' :')}: {text}"
    return [replace(each, paragraph=number, listed=bool(item)) for each in _sentences(text)]


def _labels_a_list(node: SyntaxTreeNode) -> bool:
    """It is an item of a few words, which says what the items under it are about."""
    if node.type != "paragraph" or not (node.parent and node.parent.type == "list_item"):
        return False
    following, words = node.next_sibling, _plain(node)
    is_over_a_list = bool(following and following.type.endswith("_list"))
    return is_over_a_list and _is_a_label(words) and not is_statement(words)


def _opening_bold(paragraph: SyntaxTreeNode) -> str:
    spans = (span for inline in paragraph.children for span in inline.children if _plain(span).strip())
    first = next(spans, None)
    return _plain(first) if first and first.type == "strong" else ""


def _is_a_label(words: str) -> bool:
    return len(words.split()) <= _MOST_WORDS_OF_A_LABEL and not _MARKER.search(words)


def _is_a_heading_in_bold(node: SyntaxTreeNode) -> bool:
    if node.type != "paragraph" or not (node.parent and node.parent.is_root):
        return False
    words = _opening_bold(node).strip(" :")
    return (
        bool(words) and words == _plain(node).strip(" :") and _is_a_label(words) and not is_statement(words)
    )


def _with_its_lead_in(paragraph: SyntaxTreeNode) -> str:
    """A word or two in bold with a full stop is no sentence: it labels the one that follows."""
    text, label = _plain(paragraph), _opening_bold(paragraph).rstrip(".")
    if label and len(label.split()) <= 3 and _is_a_label(label):
        return regex.sub(rf"^({regex.escape(label)})\. (?=\w)", r"\1: ", text)
    return text


def _sentences(paragraph: str) -> list[Statement]:
    """One with no marker is held to the next marker of its paragraph, as a reader would take it."""
    text = _MARKERS_AFTER_THE_STOP.sub(r"\2\1", paragraph)
    found: list[Statement] = []
    for start, end in reversed(list(sentence_spans(text))):
        sentence = unmarked(text[start:end])
        leads_in = introduces(sentence.text) and not (sentence.cites or found)  # to a list, which has markers
        if any(map(str.isalnum, sentence.text)) and not leads_in:
            found.append(
                sentence if sentence.cites or not found else replace(sentence, cites=found[-1].cites)
            )
    return found[::-1]


def _table(table: SyntaxTreeNode, line: int) -> list[Piece]:
    """A column of nothing but markers cites for its rows, and is not shown."""
    header, *body = (
        [unmarked(_plain(cell)) for cell in row.children] for row in table.walk() if row.type == "tr"
    )
    for column in reversed(range(1, len(header))):
        if all(_EMPTY_CELL.fullmatch(row[column].text) for row in body) and any(
            row[column].cites for row in body
        ):
            del header[column]
            for row in body:
                row[0] = replace(row[0], cites=row.pop(column).cites or row[0].cites)
    if len(header) > 1:
        return [_grid(header, body)]
    return [replace(row[0], paragraph=n, listed=True) for n, row in enumerate(body, line) if row[0].text]


def _grid(header: list[Statement], body: list[list[Statement]]) -> Grid:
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
