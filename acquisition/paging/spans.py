"""Where a document's blocks lie in its text, and where a text is best cut."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from acquisition.documents import BLOCK_SEPARATOR, Block, Document

_BREAKS = (BLOCK_SEPARATOR, "\n", ". ", "。", " ")


@dataclass(frozen=True)
class Span:
    block: Block = field(compare=False)  # hashing a large table for each of its spans would be slow
    start: int
    end: int


def spans(document: Document, longest: int) -> Iterator[Span]:
    """One for each block, or several where a block is longer than `longest`."""
    start = 0
    for block in document.blocks:
        done = 0
        while done < len(block.text):
            end = cut(block.text, done, longest)
            yield Span(block, start + done, start + end)
            done = end
        start += len(block.text) + len(BLOCK_SEPARATOR)


def cut(text: str, start: int, size: int) -> int:
    """Where a part of at most `size` characters ends: at the strongest break in its last quarter."""
    limit = start + size
    if limit >= len(text):
        return len(text)
    for mark in _BREAKS:
        if (found := text.rfind(mark, limit - size // 4, limit)) >= 0:
            return found + len(mark)
    return limit
