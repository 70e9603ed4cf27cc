"""A document in the stretches that are indexed: a few paragraphs or rows under one heading."""

from collections.abc import Iterator
from dataclasses import dataclass

from acquisition.documents import BLOCK_SEPARATOR, Block, Document

_LENGTH = 500


@dataclass
class Chunk:
    start: int
    end: int
    """Offsets into the document's text."""
    heading: str
    """Its section's heading and its table's header row, where it does not begin with them itself."""


def chunks_of(document: Document) -> list[Chunk]:
    chunks: list[Chunk] = []
    heading, room = "", -1
    for offset, block in placed(document):
        if block.kind == "heading":
            chunks.append(Chunk(offset, offset + len(block.text), ""))
            heading, room = block.text[:_LENGTH], len(document.text)  # whatever comes next stays with it
            continue
        header = block.text.partition("\n")[0][:_LENGTH] if block.kind == "table" else ""
        for start, end in _stretches(block.text):
            if start or end > room:
                chunks.append(Chunk(offset + start, offset + end, f"{heading} {header}"))
            chunks[-1].end = offset + end
            room = _LENGTH - (chunks[-1].end - chunks[-1].start)
    return chunks


def placed(document: Document) -> Iterator[tuple[int, Block]]:
    """Each block, with its offset in the document's text."""
    offset = 0
    for block in document.blocks:
        yield offset, block
        offset += len(block.text) + len(BLOCK_SEPARATOR)


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    """A long table or listing is cut between lines, and a very long paragraph between sentences or words."""
    start = 0
    while len(text) - start > 2 * _LENGTH:
        window = (start + _LENGTH, start + 4 * _LENGTH)
        cut = next(
            (at for mark in ("\n", ". ", "。", " ") if (at := text.find(mark, *window)) > 0), window[1]
        )
        if cut + 1 >= len(text):
            break
        yield start, cut + 1
        start = cut + 1
    yield start, len(text)
