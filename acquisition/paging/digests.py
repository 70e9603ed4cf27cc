"""An extractive digest: a document's own passages, under their headings and in their order."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from acquisition.documents import BLOCK_SEPARATOR, Document
from acquisition.paging.spans import Span, spans

LONGEST = 12_000
GAP = f"{BLOCK_SEPARATOR}[…]{BLOCK_SEPARATOR}"
_PASSAGE = 1200
_SUBSTANTIAL = 60
_STEM = 6
# Scripts that are written without spaces are matched by pairs of characters.
_TERM = re.compile(r"(?=([\u3040-\u9fff]{2}))|([^\W\u3040-\u9fff]+)")


@dataclass(frozen=True)
class Digest:
    text: str
    is_whole: bool
    matches_query: bool
    """False without a query, or when none of its words is there: the digest is then a general one."""


@dataclass(frozen=True)
class _Passage:
    span: Span
    heading: Span | None
    place: int
    """How many substantial passages of its section come before it."""


def digest(document: Document, query: str = "") -> Digest:
    passages = _passages(document)
    relevant = _about(query, passages, document.text)
    if not relevant and len(document.text) <= LONGEST:
        return Digest(document.text, is_whole=True, matches_query=False)
    chosen: set[Span] = set()
    room = LONGEST
    for passage in relevant or sorted(passages, key=_leads_first):
        needed = {span for span in (passage.heading, passage.span) if span and span not in chosen}
        if (size := sum(span.end - span.start + len(GAP) for span in needed)) <= room:
            chosen |= needed
            room -= size
    text = _joined(document.text, sorted(chosen, key=lambda span: span.start))
    return Digest(text, text == document.text, bool(relevant))


def _passages(document: Document) -> list[_Passage]:
    passages, heading, place = [], None, 0
    for span in spans(document, _PASSAGE):
        if span.block.kind == "heading":
            heading, place = span, 0
        passages.append(_Passage(span, heading, place))
        place += _is_substantial(span)
    return passages


def _is_substantial(span: Span) -> bool:
    return span.block.kind in ("paragraph", "item") and span.end - span.start >= _SUBSTANTIAL


def _leads_first(passage: _Passage) -> tuple[bool, int, int]:
    """How each section begins, the major ones first; then how each goes on."""
    return (
        not _is_substantial(passage.span),
        passage.place,
        passage.heading.block.level if passage.heading else 0,
    )


def _about(query: str, passages: list[_Passage], text: str) -> list[_Passage]:
    if not (asked := _terms(query)):
        return []

    def found_in(span: Span | None) -> set[str]:
        return asked & _terms(text[span.start : span.end]) if span else set()

    found = {passage: found_in(passage.span) for passage in passages}
    spread = Counter(term for terms in found.values() for term in terms)

    def weight(terms: set[str]) -> float:
        return math.fsum(math.log(1 + len(passages) / spread[term]) ** 2 for term in terms)

    scores = {
        passage: weight(terms) + weight(found_in(passage.heading)) / 2 for passage, terms in found.items()
    }
    worth_quoting = max(scores.values(), default=0) / 5
    return sorted((p for p in passages if scores[p] > worth_quoting), key=lambda passage: -scores[passage])


def _terms(text: str) -> set[str]:
    words = (pair or word for pair, word in _TERM.findall(text.casefold()))
    return {word.removesuffix("s")[:_STEM] if word.isalpha() else word for word in words}


def _joined(text: str, chosen: list[Span]) -> str:
    parts: list[str] = []
    end = 0
    for span in chosen:
        if parts:
            parts.append(text[end : span.start] if span.start - end <= len(BLOCK_SEPARATOR) else GAP)
        parts.append(text[span.start : span.end])
        end = span.end
    return "".join(parts)
