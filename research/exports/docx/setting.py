"""Sets words as paragraphs and links, each in its own direction, and keeps the links' addresses."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from config.phrases import verbatim
from research.exports.docx.elements import paragraph, prose, run, runs_leftward, w
from research.exports.wording import Cell

_LEFT_TO_RIGHT_MARK = "\u200e"


class Setter:
    """One for each part of the package, since each part lists its own links."""

    def __init__(self, language: str) -> None:
        self.rtl = language == "ar"
        self.links: dict[str, str] = {}
        """The id of each address."""
        self._language = language

    def direction_of(self, words: Cell) -> bool:
        text = words if isinstance(words, str) else words.render(self._language)
        return runs_leftward(text, otherwise=self.rtl)

    def paragraph(self, style: str, words: Cell, *after: Element, keep: bool = False) -> Element:
        rtl = self.direction_of(words)
        return paragraph(style, [*self.words(words, rtl=rtl), *after], rtl=rtl, keep=keep)

    def words(self, words: Cell, *, rtl: bool, style: str | None = None) -> Iterator[Element]:
        for text, is_code in (verbatim(words) if isinstance(words, str) else words).pieces(self._language):
            yield from self.literal(text, "Code") if is_code else prose(text, rtl=rtl, style=style)

    def literal(self, text: str, style: str) -> Iterator[Element]:
        """An address or a name in code, whose last `/` or `)` has to stay at its end."""
        yield run(text + _LEFT_TO_RIGHT_MARK * (self.rtl and not text[-1:].isalnum()), style=style)

    def link(self, address: str, label: Iterable[Element]) -> Element:
        element = w("hyperlink", *label)
        element.set("r:id", self.links.setdefault(address, f"link{len(self.links) + 1}"))
        return element

    def title(self, title: str, address: str | None, *, rtl: bool) -> Iterator[Element]:
        label = prose(title, rtl=rtl, style="Hyperlink" if address else None)
        yield from [self.link(address, label)] if address else label
