"""A report's answer in a screenful, with its footnotes as links."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from adapters.message import (
    Block,
    Bullets,
    CodeBlock,
    Link,
    Paragraph,
    Span,
    Spans,
    Table,
    Text,
    paragraph_of,
)
from adapters.text import shortened
from config.phrases import say
from research.exports.links import link_to, link_to_quote
from research.report import Claim, Evidence, Reference, Report, paragraphs

SCREENFUL = 1200
_LONGEST_TITLE = 90


def answer_blocks(report: Report, language: str) -> Iterator[Block]:
    if report.notice:
        yield paragraph_of(report.notice, language)
    if report.story:
        yield paragraph_of(say("report.fiction_label"), language)
        yield Paragraph((Text(shortened(report.story[0], SCREENFUL)),))
    shown = _screenful(report.answer or report.claims)
    for claims in paragraphs(shown):
        yield from _blocks(claims, report)
    if numbers := sorted({n for claim in shown for n in claim.source_numbers}):
        yield Bullets(tuple(_reference(report.source(n)) for n in numbers))


def _screenful(claims: tuple[Claim, ...]) -> tuple[Claim, ...]:
    length = 0
    for position, claim in enumerate(claims):
        length += len(claim.text)
        if position and length > SCREENFUL and not claim.cells:  # a comparison's table is the answer
            return claims[:position]
    return claims


def _blocks(claims: Sequence[Claim], report: Report) -> Iterator[Block]:
    first = claims[0]
    if first.kind == "sentence":
        spans = tuple(span for claim in claims for span in _cited(claim.text, claim.evidence, report))
        yield Bullets((spans,)) if first.listed else Paragraph(spans)
    elif first.cells:
        rows = zip(first.rows[1:], first.cells[1:], strict=True)
        cited = (tuple(_cited(t, c.evidence, report) for t, c in zip(*row, strict=True)) for row in rows)
        yield Table(first.rows[0], tuple(cited))
    else:
        plain = tuple(tuple((Text(cell),) for cell in row) for row in first.rows[1:])
        yield CodeBlock(first.text) if first.kind == "code" else Table(first.rows[0], plain)
        yield Paragraph(_cited("", first.evidence, report))


def _cited(text: str, evidence: Sequence[Evidence], report: Report) -> Spans:
    """The text, and a marker for each source that leads to its first quote."""
    first_quotes = {each.source: each for each in reversed(evidence)}
    spans: list[Span] = [Text(f"{text} ")] if text else []
    for n, quoted in sorted(first_quotes.items()):
        url = link_to_quote(report.source(n), quoted)
        spans.append(Link(f"[{n}]", url) if url else Text(f"[{n}]"))
    return (*spans, Text(" ")) if evidence else tuple(spans)


def _reference(source: Reference) -> Spans:
    title = shortened(source.title or source.url, _LONGEST_TITLE)
    if url := link_to(source):
        # A page chooses its own title, so the reader is also shown where the link leads.
        return (Text(f"[{source.n}] "), Link(title, url), Text(f" ({urlsplit(url).hostname})"))
    return (Text(f"[{source.n}] {title}" + ("" if title == source.url else f" ({source.url})")),)
