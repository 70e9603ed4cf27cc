"""What the document holds, in the order of the other exports."""

import math
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from config.phrases import Phrase, say
from research.exports import wording
from research.exports.bibtex import to_bibtex
from research.exports.docx.elements import paragraph, run, table, w
from research.exports.docx.footnotes import Footnotes, bookmark_of
from research.exports.docx.setting import Setter
from research.exports.links import link_to
from research.report import Cell, Cited, Claim, Contradiction, Flagged, Reference, Report, paragraphs

# A4, in twentieths of a point.
PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 11906, 16838, 1304
_TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN

_Row = Sequence[wording.Cell | Cell]


class Pages:
    def __init__(self, report: Report, language: str) -> None:
        self.report = report
        self.language = language
        self.setter = Setter(language)
        self.footnotes = Footnotes(report, language)
        self.blocks = [*self._body(), *self._end_matter(), *self._log()]

    def _body(self) -> Iterator[Element]:
        report, setter = self.report, self.setter
        yield setter.paragraph("Title", report.title)
        yield setter.paragraph("Subtitle", wording.run_line(report.log))
        if report.notice:
            yield setter.paragraph("Notice", report.notice)
        if report.story:
            label = setter.paragraph("Notice", say("report.fiction_label"))
            story = (setter.paragraph("BodyText", each) for each in report.story)
            yield from self._section(say("report.story"), [label, *story])
        answer = self._claims(report.answer, "Answer" if report.answered else "BodyText")
        yield from self._section(wording.answer_heading(report), [*answer])
        for section in report.sections:
            yield from self._section(section.heading, [*self._claims(section.claims, "BodyText")])

    def _end_matter(self) -> Iterator[Element]:
        report, setter = self.report, self.setter
        sections = {
            "contradictions": [each for pair in report.contradictions for each in self._side_by_side(pair)],
            "limitations": [setter.paragraph("ListBullet", each) for each in report.limitations],
            "references": [*map(self._reference, report.sources)],
            "flagged": [*map(self._flagged, report.flagged)],
            "bibtex": [_code(to_bibtex(report))] if report.mode == "arxiv" and report.sources else [],
        }
        for name, blocks in sections.items():
            yield from self._section(say(f"report.{name}"), blocks)
        if report.claims or report.flagged:
            yield setter.paragraph("Colophon", wording.how_checked(report))

    def _log(self) -> Iterator[Element]:
        yield self.setter.paragraph("Appendix", say("report.run_log"))
        for each in wording.log_tables(self.report.log):
            yield self.setter.paragraph("Heading2", each.title)
            yield self._table([each.header, *each.rows], rtl=self.setter.rtl)
        yield paragraph("Caption", [], rtl=self.setter.rtl)  # a document cannot end with a table

    def _section(self, heading: Phrase, blocks: Sequence[Element]) -> list[Element]:
        return [self.setter.paragraph("Heading1", heading), *blocks] if blocks else []

    def _claims(self, claims: tuple[Claim, ...], style: str) -> Iterator[Element]:
        for group in paragraphs(claims):
            first = group[0]
            if first.kind == "sentence":
                yield self._sentences(group, "ListBullet" if first.listed else style)
            elif first.cells:
                yield self._table(first.cells)
                yield paragraph("Caption", [], rtl=self.setter.rtl)  # or it would join a table below
            else:
                yield self._table(first.rows) if first.rows else _code(first.text)
                # All that a quote of it could add is shown above.
                quoted = " ".join(each.quote for each in first.evidence)
                marks = self.footnotes.marks(first, quoted, rtl=self.setter.rtl)
                yield self.setter.paragraph("Caption", self._taken_from(first), *marks)

    def _taken_from(self, claim: Claim) -> Phrase:
        titles = "; ".join(self.report.source(n).title for n in claim.source_numbers)
        return say("export.taken_from", titles=titles)

    def _sentences(self, claims: Sequence[Claim], style: str) -> Element:
        rtl = self.setter.direction_of(claims[0].text)
        content: list[Element] = []
        for claim in claims:
            content += [run(" ", rtl=rtl)] if content else []
            content += self._cited(claim.text.strip(), claim, rtl=rtl)
        return paragraph(style, content, rtl=rtl)

    def _cited(self, text: str, cited: Cited, *, rtl: bool) -> list[Element]:
        return [*self.setter.words(text, rtl=rtl), *self.footnotes.marks(cited, text, rtl=rtl)]

    def _table(self, rows: Sequence[_Row], *, rtl: bool | None = None) -> Element:
        columns = max(1, *map(len, rows))
        filled = [[*row, *[""] * (columns - len(row))] for row in rows]
        texts = [[self._text_of(cell) for cell in row] for row in filled]
        if rtl is None:
            rtl = self.setter.direction_of(" ".join(text for row in texts for text in row))
        cells = [
            [self._cell(cell, "TableText" if number else "TableHeading", rtl=rtl) for cell in row]
            for number, row in enumerate(filled)
        ]
        return table(cells, _widths(texts), rtl=rtl)

    def _text_of(self, cell: wording.Cell | Cell) -> str:
        words = cell.words if isinstance(cell, Cell) else cell
        return words if isinstance(words, str) else words.render(self.language)

    def _cell(self, cell: wording.Cell | Cell, style: str, *, rtl: bool) -> Element:
        if not isinstance(cell, Cell):
            return paragraph(style, self.setter.words(cell, rtl=rtl), rtl=rtl)
        if not cell.text:
            return paragraph(style, self.setter.words(cell.words, rtl=rtl, style="Quiet"), rtl=rtl)
        return paragraph(style, self._cited(cell.text, cell, rtl=rtl), rtl=rtl)

    def _side_by_side(self, pair: Contradiction) -> Iterator[Element]:
        sides = (pair.first, pair.second)
        titles = [self.report.source(side.source).title for side in sides]
        yield self._table([titles, [Cell(text=side.quote, evidence=(side,)) for side in sides]])
        yield paragraph("Caption", [], rtl=self.setter.rtl)

    def _reference(self, source: Reference) -> Element:
        setter, rtl = self.setter, self.setter.rtl
        content = [
            w("bookmarkStart", id=source.n, name=bookmark_of(source.n)),
            *setter.title(source.title, link_to(source), rtl=rtl),
            w("bookmarkEnd", id=source.n),
            run("\n"),
            *setter.words(source.url, rtl=rtl, style="Quiet"),
            run(" · ", style="Quiet", rtl=rtl),
            *setter.words(wording.source_notes(source), rtl=rtl, style="Quiet"),
        ]
        return paragraph("Bibliography", content, rtl=rtl)

    def _flagged(self, flagged: Flagged) -> Element:
        setter, rtl = self.setter, self.setter.rtl
        struck = setter.words(flagged.text, rtl=rtl, style="KeptOut")
        why = setter.words(wording.why_flagged(flagged), rtl=rtl)
        return paragraph("ListBullet", [*struck, run(" ", rtl=rtl), *why], rtl=rtl)


def _code(text: str) -> Element:
    return paragraph("SourceCode", [run(text)], rtl=False, keep=True)


def _widths(texts: Sequence[Sequence[str]]) -> list[int]:
    """A column of long texts gets more room, but not so much that the short ones have to break words."""
    shares = [math.sqrt(min(max(6, *map(len, column)), 120)) for column in zip(*texts, strict=True)]
    return [int(_TEXT_WIDTH * share / sum(shares)) for share in shares]
