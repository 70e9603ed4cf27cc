"""Splits a message into groups of blocks that each fit a platform, before any markup exists."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice, zip_longest

from adapters.message import (
    Block,
    Bullets,
    Code,
    CodeBlock,
    Heading,
    Link,
    Paragraph,
    Span,
    Spans,
    Table,
    Text,
)
from adapters.text import graphemes, harmless, merged, one_line, plain_text, safe_spans

ChatBlock = Heading | Paragraph | Bullets | CodeBlock
Group = tuple[ChatBlock, ...]

_SENTENCE_END = re.compile(r"(?<=[.!?؟।] )|(?<=[。！？\n])")
_WORD_END = re.compile(r"(?<=\s)(?!\s)")
_RUN_LENGTH = 50


def split(blocks: Iterable[Block], fits: Callable[[Group], bool]) -> list[Group]:
    """The blocks as `for_chat` gives them, in order, in groups that `fits` accepts.

    Only what is too long for a part of its own is cut, and at the coarsest place that will do. `fits`
    renders a group and holds it against all of the platform's limits. Blank blocks give no group.
    """
    pending = deque(_Piece(block, number) for number, block in enumerate(for_chat(blocks)))
    groups = []
    while pending:
        count = _longest_run(pending, fits)
        if count < len(pending):
            following = pending[count]
            if not fits(_joined([following])) and (finer := following.finer()):
                taken = [pending.popleft() for _ in range(count + 1)]
                pending.extendleft(reversed([*taken[:-1], *finer]))
                continue
            if count > 1 and _belong_together(pending[count - 1], following, fits):
                count -= 1
        groups.append(_joined([pending.popleft() for _ in range(max(count, 1))]))
    return [group for group in groups if group]


def for_chat(blocks: Iterable[Block]) -> Group:
    """Blocks that hold only harmless text and safe links, with tables as bullets and nothing blank."""
    return _without_blanks(map(_safe_block, blocks))


def text_of(blocks: Iterable[ChatBlock]) -> str:
    """The words alone, a line for each block or item: for a notification or a notice."""
    return "\n".join(plain_text(line) for block in blocks for line in _lines_of(block))


def spans_in(blocks: Iterable[ChatBlock]) -> Iterator[Span]:
    """In reading order. A heading and a code block count as text."""
    return (span for block in blocks for line in _lines_of(block) for span in line)


def _table_as_bullets(table: Table) -> Bullets:
    """A bullet for each row, in which every cell follows the name of its column."""
    if not table.rows:
        return Bullets(((Text(" · ".join(table.header), "strong"),),))
    return Bullets(tuple(tuple(_row_spans(table.header, row)) for row in table.rows))


def _row_spans(header: Sequence[str], row: Sequence[Spans]) -> Iterator[Span]:
    for position, (name, cell) in enumerate(zip_longest(header, row)):
        if position:
            yield Text(" · ")
        if name:
            yield from (Text(f"{name}:", "strong"), Text(" "))
        yield from cell or (Text("–"),)


def _safe_block(block: Block) -> ChatBlock:
    match block:
        case Heading(text):
            return Heading(one_line(text))
        case Paragraph(spans):
            return Paragraph(safe_spans(spans))
        case Bullets(items):
            return Bullets(tuple(map(safe_spans, items)))
        case CodeBlock(text):
            return CodeBlock(harmless(text))
        case Table():
            return _safe_block(_table_as_bullets(block))


def _without_blanks(blocks: Iterable[ChatBlock]) -> Group:
    kept = []
    for block in blocks:
        if isinstance(block, Bullets):
            block = Bullets(tuple(item for item in block.items if plain_text(item).strip()))
        if text_of([block]).strip():
            kept.append(block)
    return tuple(kept)


def _lines_of(block: ChatBlock) -> tuple[Spans, ...]:
    match block:
        case Paragraph(spans):
            return (spans,)
        case Bullets(items):
            return items
        case _:
            return ((Text(block.text),),)


def _with_lines(like: ChatBlock, lines: Sequence[Spans]) -> ChatBlock:
    match like:
        case Paragraph():
            return Paragraph(lines[0])
        case Bullets():
            return Bullets(tuple(lines))
        case _:
            return replace(like, text=plain_text(lines[0]))


def _cut_at(boundary: re.Pattern[str], spans: Spans) -> Iterator[Spans]:
    stretch: list[Span] = []
    for span in spans:
        if not isinstance(span, Text):
            stretch.append(span)
            continue
        *ended, rest = boundary.split(span.text)
        for text in ended:
            yield (*stretch, replace(span, text=text))
            stretch = []
        if rest:
            stretch.append(replace(span, text=rest))
    if stretch:
        yield tuple(stretch)


def _cut_between_spans(spans: Spans) -> Iterator[Spans]:
    return ((span,) for span in spans)


def _cut_into(letters: Callable[[str], list[str]], spans: Spans) -> Iterator[Spans]:
    """The last resort, for one span that is longer than a whole part."""
    match span := spans[0]:
        case Text() | Code():
            yield from ((replace(span, text=letter),) for letter in letters(span.text))
        case Link(label, url):
            # As code, a piece of the address cannot become a link to somewhere else.
            yield from ((Text(f"{label} "),), (Code(url),))
        case _:
            yield (Text(span.name),)


def _runs_of_graphemes(text: str) -> list[str]:
    """Far fewer pieces to measure than single ones, at the price of a part that is not quite full."""
    letters = graphemes(text)
    return ["".join(letters[start : start + _RUN_LENGTH]) for start in range(0, len(letters), _RUN_LENGTH)]


_FINE_CUTS = (
    partial(_cut_at, _WORD_END),
    _cut_between_spans,
    partial(_cut_into, _runs_of_graphemes),
    partial(_cut_into, graphemes),
    partial(_cut_into, list),
)
_PROSE_CUTS = (partial(_cut_at, _SENTENCE_END), *_FINE_CUTS)
_CODE_CUTS = (partial(_cut_at, re.compile(r"(?<=\n)")), *_FINE_CUTS)


@dataclass(frozen=True)
class _Piece:
    """A block or some of one. Pieces of one block, or of one of its items, grow together in a group."""

    block: ChatBlock
    block_number: int
    item_number: int = 0

    def finer(self) -> "list[_Piece]":
        lines = _lines_of(self.block)
        if len(lines) > 1:
            return [_Piece(Bullets((item,)), self.block_number, n) for n, item in enumerate(lines)]
        for cut in _CODE_CUTS if isinstance(self.block, CodeBlock) else _PROSE_CUTS:
            if (stretches := list(cut(lines[0]))) != [lines[0]]:
                return [replace(self, block=_with_lines(self.block, [each])) for each in stretches]
        return []


def _joined(pieces: Iterable[_Piece]) -> Group:
    blocks = []
    for _, of_one_block in groupby(pieces, lambda piece: piece.block_number):
        run = list(of_one_block)
        blocks.append(run[0].block if len(run) == 1 else _with_lines(run[0].block, _joined_lines(run)))
    return _without_blanks(blocks)


def _joined_lines(pieces: Iterable[_Piece]) -> list[Spans]:
    return [
        merged(span for piece in of_one_item for span in _lines_of(piece.block)[0])
        for _, of_one_item in groupby(pieces, lambda piece: piece.item_number)
    ]


def _longest_run(pieces: deque[_Piece], fits: Callable[[Group], bool]) -> int:
    """Doubles, then bisects, so the work follows the size of one part and not that of the message."""

    def overflows(count: int) -> bool:
        return not fits(_joined(islice(pieces, count)))

    known, tried = 0, 1
    while tried <= len(pieces) and not overflows(tried):
        known, tried = tried, tried * 2
    return known + bisect_left(range(known + 1, min(tried, len(pieces) + 1)), True, key=overflows)


def _belong_together(last: _Piece, following: _Piece, fits: Callable[[Group], bool]) -> bool:
    """A heading moves to the next part rather than end this one."""
    is_heading = isinstance(last.block, Heading) and last.block_number != following.block_number
    return is_heading and fits(_joined([last, following]))
