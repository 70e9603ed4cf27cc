"""Windows, chunks and the outline."""

from dataclasses import dataclass

from acquisition.documents import Document
from acquisition.paging.spans import Span, cut, spans
from config.errors import Invalid
from config.phrases import say

WINDOW = 16_000
CHUNK = 4000
_OPENING = 80


@dataclass(frozen=True)
class Window:
    text: str
    offset: int
    next_offset: int | None
    total_characters: int


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    offset: int
    anchor: str | None


@dataclass(frozen=True)
class Chunk:
    number: int
    """From 1."""
    offset: int
    characters: int
    heading: str
    """Of the section in which it begins."""
    opening: str


def window(document: Document, offset: int = 0) -> Window:
    text = document.text
    if not 0 <= offset < max(1, len(text)):
        raise Invalid(say("paging.bad_offset", offset=offset, length=len(text)))
    end = cut(text, offset, WINDOW)
    return Window(text[offset:end], offset, end if end < len(text) else None, len(text))


def outline(document: Document) -> list[Heading]:
    return [
        Heading(span.block.level, span.block.text, span.start, span.block.anchor)
        for span in spans(document, len(document.text))
        if span.block.kind == "heading"
    ]


def chunks(document: Document) -> list[Chunk]:
    groups: list[list[Span]] = []
    headings: list[str] = []
    heading = document.title
    for span in spans(document, CHUNK // 2):
        if span.block.kind == "heading":
            heading = span.block.text
        if not groups or _begins_a_chunk(span, groups[-1]):
            groups.append([])
            headings.append(heading)
        groups[-1].append(span)
    return [
        Chunk(number, group[0].start, group[-1].end - group[0].start, heading, _opening(document, group))
        for number, (group, heading) in enumerate(zip(groups, headings, strict=True), start=1)
    ]


def read_chunk(document: Document, number: int) -> str:
    listed = chunks(document)
    if not 1 <= number <= len(listed):
        raise Invalid(say("paging.bad_chunk", number=number, last=len(listed)))
    chunk = listed[number - 1]
    return document.text[chunk.offset : chunk.offset + chunk.characters]


def _begins_a_chunk(span: Span, current: list[Span]) -> bool:
    """A section gets a chunk of its own, unless the one before it is very short."""
    if span.block.kind == "heading" and span.start - current[0].start >= CHUNK // 4:
        return True
    return span.end - current[0].start > CHUNK


def _opening(document: Document, group: list[Span]) -> str:
    first = next((span for span in group if span.block.kind != "heading"), group[0])
    text = document.text[first.start : first.end]
    return " ".join(text[: cut(text, 0, _OPENING)].split())
