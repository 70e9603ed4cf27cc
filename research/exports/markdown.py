"""A report as Markdown, with `[n]` and References. Other people's text never becomes markup."""

import re
from collections.abc import Iterable, Iterator, Sequence

from config.markdown import as_prose, code_block, code_span, escaped
from config.phrases import Phrase, Piece, say, verbatim
from research.exports import wording
from research.exports.bibtex import to_bibtex
from research.exports.characters import legible
from research.exports.links import link_to
from research.report import Cell, Cited, Claim, Evidence, Reference, Report, paragraphs

_CLOSING_HASHES = re.compile(r"(?<=\s)#(?=#*$)")  # a heading would lose them


def to_markdown(report: Report, language: str | None = None, *, with_log: bool = True) -> str:
    page = _Page(report, wording.own_language(report, language))
    return legible("\n\n".join([*page.body(), *page.end_matter(), *(page.log() if with_log else ())])) + "\n"


class _Page:
    def __init__(self, report: Report, language: str) -> None:
        self._report = report
        self._language = language

    def body(self) -> Iterator[str]:
        report = self._report
        yield f"# {_escaped(report.title.strip())}"
        if report.notice:
            yield self._words(report.notice)
        if report.story:
            story: list[wording.Cell] = [say("report.fiction_label"), *report.story]
            yield from self._section(say("report.story"), map(self._words, story))
        yield from self._section(wording.answer_heading(report), self._claims(report.answer))
        for section in report.sections:
            yield from self._section(section.heading, self._claims(section.claims))

    def end_matter(self) -> Iterator[str]:
        report = self._report
        lists = {
            "contradictions": [
                f"{_quoted(pair.first)} ↔ {_quoted(pair.second)}" for pair in report.contradictions
            ],
            "limitations": [self._words(limitation) for limitation in report.limitations],
            "references": [self._reference(source) for source in report.sources],
            "flagged": [
                f"{_code_span(each.text)} {self._words(wording.why_flagged(each))}" for each in report.flagged
            ],
        }
        for name, items in lists.items():
            if items:
                yield from self._section(say(f"report.{name}"), ["\n".join(f"- {item}" for item in items)])
        if report.mode == "arxiv" and report.sources:
            yield from self._section(say("report.bibtex"), [code_block(to_bibtex(report))])
        if report.claims or report.flagged:
            yield self._words(wording.how_checked(report))

    def log(self) -> Iterator[str]:
        yield from self._section(say("report.run_log"), [self._words(wording.run_line(self._report.log))])
        for table in wording.log_tables(self._report.log):
            yield f"### {self._words(table.title)}"
            yield self._table([table.header, *table.rows])

    def _section(self, heading: Phrase, blocks: Iterable[str]) -> list[str]:
        blocks = list(blocks)
        return [f"## {self._words(heading)}", *blocks] if blocks else []

    def _claims(self, claims: tuple[Claim, ...]) -> Iterator[str]:
        for paragraph in paragraphs(claims):
            first = paragraph[0]
            if first.kind == "sentence":
                yield "- " * first.listed + " ".join(_sentence(claim) for claim in paragraph)
                continue
            if first.cells:
                yield _grid(
                    [[self._words(cell.words) + _cell_markers(cell) for cell in row] for row in first.cells]
                )
                continue
            yield self._table(first.rows) if first.rows else code_block(first.text)
            yield f"{self._words(say('report.taken_from'))} {_markers(first)}"

    def _reference(self, source: Reference) -> str:
        place = f"<{link}>" if (link := link_to(source)) else _code_span(source.url)
        return f"[{source.n}] {_escaped(source.title)}, {place} ({self._words(wording.source_notes(source))})"

    def _table(self, rows: Sequence[Sequence[wording.Cell]]) -> str:
        return _grid([[*map(self._words, row)] for row in rows])

    def _words(self, words: wording.Cell) -> str:
        return marked_up(words, self._language)


def marked_up(words: Phrase | str, language: str) -> str:
    """One line of Markdown, in which only the product's own code spans are markup."""
    pieces = [*(verbatim(words) if isinstance(words, str) else words).pieces(language)]
    pieces[:1] = [Piece(text.lstrip(), is_code) for text, is_code in pieces[:1]]
    return "".join(_code_span(text) if is_code else _escaped(text) for text, is_code in pieces).strip()


def _grid(rows: Sequence[Sequence[str]]) -> str:
    width = max(map(len, rows))
    cells = [[cell.replace("|", r"\|") for cell in row] for row in rows]
    cells.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in cells)


def _cell_markers(cell: Cell) -> str:
    return f" {_markers(cell)}" if cell.evidence else ""


def _sentence(claim: Claim) -> str:
    return f"{_escaped(claim.text.strip())} {_markers(claim)}"


def _markers(claim: Cited) -> str:
    return "".join(f"[{n}]" for n in claim.source_numbers)


def _quoted(evidence: Evidence) -> str:
    return f"“{_escaped(evidence.quote)}” [{evidence.source}]"


def _escaped(text: str) -> str:
    return _CLOSING_HASHES.sub(r"\\#", as_prose(escaped(re.sub(r"\s+", " ", text))))


def _code_span(text: str) -> str:
    return code_span(" ".join(text.split()))
