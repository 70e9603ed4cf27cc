"""How a run's end reads in chat: the answer in a screenful, with its footnotes as links."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from adapters.message import (
    Block,
    Bullets,
    Button,
    CodeBlock,
    Link,
    Mention,
    Message,
    Paragraph,
    Span,
    Spans,
    Table,
    Text,
    paragraph_of,
    spans_of,
)
from adapters.text import shortened
from config.phrases import say
from research.exports.links import link_to, link_to_quote
from research.exports.markdown import to_markdown
from research.report import Claim, Reference, Report, paragraphs
from storage.runs.model import Run, Status

SCREENFUL = 1200
_LONGEST_TITLE = 90


def result_message(
    run: Run,
    report: Report | None,
    language: str,
    buttons: tuple[Button, ...],
    *,
    mention: bool,
    in_full: bool,
) -> Message:
    addressee = (Mention(run.asker, run.asker_name), Text(" ")) if mention else ()
    question, by = shortened(run.question, 200), run.cancelled_by or ""
    headline = say(f"chat.result_{run.status}", question=question, run=run.id, by=by)
    blocks: list[Block] = [Paragraph((*addressee, *spans_of(headline, language)))]
    if run.detail:
        blocks.append(paragraph_of(run.detail, language))
    if report and run.status is not Status.FAILED:
        if report.notice:
            blocks.append(paragraph_of(report.notice, language))
        blocks += _answer(report)
    markdown = to_markdown(report, language, with_log=False) if report and in_full else None
    return Message(tuple(blocks), buttons, markdown)


def _answer(report: Report) -> Iterator[Block]:
    shown = _screenful(report.answer or report.claims)
    for claims in paragraphs(shown):
        first = claims[0]
        if first.kind == "sentence":
            yield Paragraph(
                tuple(span for c in claims for span in (Text(f"{c.text} "), *_markers(c, report)))
            )
            continue
        if first.kind == "code":
            yield CodeBlock(first.text)
        else:
            yield Table(first.rows[0], tuple(tuple((Text(cell),) for cell in row) for row in first.rows[1:]))
        yield Paragraph(tuple(_markers(first, report)))
    if numbers := sorted({n for claim in shown for n in claim.source_numbers}):
        yield Bullets(tuple(_reference(report.source(n)) for n in numbers))


def _screenful(claims: tuple[Claim, ...]) -> tuple[Claim, ...]:
    length = 0
    for position, claim in enumerate(claims):
        length += len(claim.text)
        if position and length > SCREENFUL:
            return claims[:position]
    return claims


def _markers(claim: Claim, report: Report) -> Iterator[Span]:
    for n in claim.source_numbers:
        url = link_to_quote(report.source(n), next(each for each in claim.evidence if each.source == n))
        yield Link(f"[{n}]", url) if url else Text(f"[{n}]")
    yield Text(" ")


def _reference(source: Reference) -> Spans:
    title = shortened(source.title or source.url, _LONGEST_TITLE)
    if url := link_to(source):
        # A page chooses its own title, so the reader is also shown where the link leads.
        return (Text(f"[{source.n}] "), Link(title, url), Text(f" ({urlsplit(url).hostname})"))
    return (Text(f"[{source.n}] {title}" + ("" if title == source.url else f" ({source.url})")),)
