"""A source cut into paragraphs that know their headings, and those into passages that can be quoted."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

import regex

from acquisition.documents import BLOCK_SEPARATOR, Block, Document
from research.bench.offload import politely
from research.text.sentences import introduces, is_question, is_statement, sentence_spans
from research.text.tokens import Tokeniser, words

_NUMBERING = regex.compile(r"^(?:\(\d+\)|\d+(?:\.\d+)*\.|\d+(?:\.\d+)+)\s+|\s*[¶#§]$")
_AFTER_THE_SUBJECT = regex.compile(r" \(|, | [-–—|·] ")
_AMOUNT = regex.compile(r"(?!(?:1\d|20)\d\d\b)\p{Sc}?\d")  # a year often heads a column
_DEFINED = regex.compile(r"(.{1,80}?)(?::| [—–]) ")
_WORDS_IN_A_TITLE = _FEWEST_INITIALS = 3
_LONGEST_LABEL = 90
_LONGEST_ASKED_LABEL = 200


@dataclass(frozen=True, eq=False)
class Page:
    """A source, ready for ranking."""

    url: str
    document: Document
    private: bool
    tokeniser: Tokeniser

    @cached_property
    def title_terms(self) -> frozenset[str]:
        return frozenset(self.tokeniser.terms(self.document.title))

    @cached_property
    def subject(self) -> frozenset[str]:
        """The title without the site's name or a remark in brackets."""
        return frozenset(self.tokeniser.terms(_AFTER_THE_SUBJECT.split(self.document.title)[0]))

    @cached_property
    def known_as(self) -> frozenset[str]:
        """The terms of its title, and the initials of its subject if it goes by them."""
        named = words(_AFTER_THE_SUBJECT.split(self.document.title)[0].replace("-", " "))
        initials = "".join(word[0] for word in named).upper()
        goes_by_them = len(initials) >= _FEWEST_INITIALS and f" {initials} " in self.document.text
        return self.title_terms.union(self.tokeniser.terms(initials) if goes_by_them else ())

    @cached_property
    def paragraphs(self) -> list["Paragraph"]:
        blocks = self.document.blocks
        starts = accumulate((len(block.text) + len(BLOCK_SEPARATOR) for block in blocks), initial=0)
        found: list[Paragraph] = []
        heading, label, anchor, depth = "", "", None, 0
        for number, (block, start) in politely(enumerate(zip(blocks, starts, strict=False))):
            anchor = block.anchor or anchor
            if block.kind == "heading":
                heading, label, anchor, depth = _NUMBERING.sub("", block.text), "", block.anchor, 0
                continue
            is_label = _is_label(block, blocks[number + 1 : number + 2]) and not _ends_a_list(blocks, number)
            if is_label:
                label, depth = _NUMBERING.sub("", block.text), -1
            elif _is_a_bare_line(block) and not is_question(label):
                label = ""
            terms = self.tokeniser.terms(block.text)
            found.append(Paragraph(self, len(found), block, start, terms, heading, label, anchor, depth))
            depth += 1
        return found

    @cached_property
    def opening(self) -> "Passage | None":
        """Its first whole sentence, which tends to say what its subject is."""
        prose = (each for each in self.paragraphs if each.is_prose and is_statement(each.block.text))
        return next((each.passages[0] for each in prose), None)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        headings = " ".join({each.heading for each in self.paragraphs})
        return self.title_terms.union(
            self.tokeniser.terms(headings), *(each.terms for each in self.paragraphs)
        )

    @cached_property
    def common_words(self) -> frozenset[str]:
        """Those that it writes in lower case somewhere, and that are therefore no names."""
        return frozenset(filter(str.islower, words(self.document.text)))


@dataclass(frozen=True, eq=False)
class Paragraph:
    """Any block but a heading."""

    page: Page
    position: int
    block: Block
    start: int
    terms: list[str]
    heading: str
    label: str
    """A line that serves as a heading without being marked as one: a defined term, a question in a FAQ."""
    anchor: str | None
    depth: int
    """How many paragraphs stand between it and its heading or label. A label itself has -1."""
    readabilities: dict[int, float] = field(default_factory=dict)
    """Of its passages, by position, as far as they were judged."""

    @property
    def is_prose(self) -> bool:
        return self.block.kind in ("paragraph", "item")

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.terms)

    @cached_property
    def heading_terms(self) -> list[str]:
        return self.page.tokeniser.terms(self.label or self.heading)

    @cached_property
    def defined_terms(self) -> list[str]:
        """In an entry of a glossary or a reference, those before the colon."""
        defined = _DEFINED.match(self.block.text) if self.block.kind == "item" else None
        return self.page.tokeniser.terms(defined[1]) if defined else []

    @cached_property
    def passages(self) -> list["Passage"]:
        """Its sentences, or a table's rows, or the whole of a piece of code."""
        text = self.block.text
        if self.is_prose:
            spans = list(sentence_spans(text))
        elif self.block.kind == "table":
            spans = [row.span() for row in regex.finditer(r"[^\n]+", text)]
        else:
            spans = [(0, len(text))]
        return [Passage(self, position, *span) for position, span in enumerate(spans)]

    @cached_property
    def header(self) -> "Passage | None":
        """A table's first row, unless that is data like the rest."""
        is_headed = self.block.kind == "table" and not _opens_with_data(self.block.rows)
        return self.passages[0] if is_headed else None

    def neighbour(self, step: int) -> "Paragraph | None":
        """The paragraph so many places on, if no heading or label stands between."""
        position = self.position + step
        if not 0 <= position < len(self.page.paragraphs):
            return None
        other = self.page.paragraphs[position]
        return other if other.depth == self.depth + step and other.depth >= 0 else None


@dataclass(frozen=True, eq=False)
class Passage:
    paragraph: Paragraph
    position: int
    start: int
    end: int
    """Offsets into the paragraph."""

    @property
    def page(self) -> Page:
        return self.paragraph.page

    @property
    def text(self) -> str:
        return self.paragraph.block.text[self.start : self.end]

    @cached_property
    def terms(self) -> list[str]:
        return self.page.tokeniser.terms(self.text)

    def neighbour(self, step: int) -> "Passage | None":
        position, siblings = self.position + step, self.paragraph.passages
        return siblings[position] if 0 <= position < len(siblings) else None


def _opens_with_data(rows: tuple[tuple[str, ...], ...]) -> bool:
    """A sentence stands above a sentence, or a lone amount above an amount. Several may be a scale."""
    columns = list(zip(*rows[:2], strict=False))
    amounts = [column for column in columns if _AMOUNT.match(column[0])]
    has_sentences = any(
        all(is_statement(cell) and len(words(cell)) > _WORDS_IN_A_TITLE for cell in each) for each in columns
    )
    return has_sentences or (len(amounts) == 1 and all(map(_AMOUNT.match, amounts[0])))


def _is_label(block: Block, following: tuple[Block, ...]) -> bool:
    if block.kind not in ("paragraph", "item") or not following or following[0].kind == "heading":
        return False
    if is_question(block.text):
        return len(block.text) <= _LONGEST_ASKED_LABEL and ": " not in block.text
    if len(block.text) > _LONGEST_LABEL or is_statement(block.text) or introduces(block.text):
        return False
    explained = following[0].text
    is_explained = is_statement(explained) or introduces(explained)
    return is_explained and block.text[:1].isalnum() and not block.text.endswith((",", ";"))


def _is_a_bare_line(block: Block) -> bool:
    """Such as the next entry's signature in a reference, where the last entry's label ends."""
    text = block.text
    return block.kind == "paragraph" and not (is_statement(text) or is_question(text) or introduces(text))


def _ends_a_list(blocks: tuple[Block, ...], number: int) -> bool:
    before = blocks[max(number - 1, 0)]
    return blocks[number].kind == "item" and (
        introduces(before.text) or (before.kind == "item" and not is_statement(before.text))
    )
