"""A Word footnote for each source of each statement: the quote, and a link to those words on the page."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from config.phrases import say
from research.exports.docx.elements import paragraph, prose, run, w
from research.exports.docx.setting import Setter
from research.exports.links import link_to_quote
from research.exports.wording import further_quotes
from research.report import Cited, Evidence, Report


def bookmark_of(source: int) -> str:
    return f"source_{source}"


class Footnotes:
    def __init__(self, report: Report, language: str) -> None:
        self.setter = Setter(language)
        self._report = report
        self._notes: list[Element] = []

    def marks(self, cited: Cited, statement: str, *, rtl: bool) -> Iterator[Element]:
        """What follows the statement. Each mark adds its note."""
        for position, source in enumerate(cited.source_numbers):
            if position:
                yield run(", ", style="FootnoteReference", rtl=rtl)
            evidence = [each for each in cited.evidence if each.source == source]
            number = len(self._notes) + 1
            self._notes.append(w("footnote", self._note(evidence, statement), id=number))
            yield run(w("footnoteReference", id=number), style="FootnoteReference", rtl=rtl)

    def root(self) -> Element:
        rules = (
            w(
                "footnote",
                paragraph("FootnoteText", [run(w(kind))], rtl=self.setter.rtl),
                type=kind,
                id=number,
            )
            for number, kind in ((-1, "separator"), (0, "continuationSeparator"))
        )
        return w("footnotes", *rules, *self._notes)

    def _note(self, evidence: Sequence[Evidence], statement: str) -> Element:
        source, setter = self._report.source(evidence[0].source), self.setter
        rtl = setter.rtl
        content = [run(w("footnoteRef"), style="FootnoteReference", rtl=rtl), run(" ", rtl=rtl)]
        for quote in further_quotes(evidence, statement):
            content += [*setter.words(say("export.quoted", quote=quote), rtl=rtl), run(" ", rtl=rtl)]
        content += setter.title(source.title, link_to_quote(source, evidence[0]), rtl=rtl)
        content.append(w("hyperlink", *prose(f" [{source.n}]", rtl=rtl), anchor=bookmark_of(source.n)))
        return paragraph("FootnoteText", content, rtl=rtl)
