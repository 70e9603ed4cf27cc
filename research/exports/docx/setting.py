"""Sets words as paragraphs and links, each in its own direction, and keeps the links' addresses."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from config.phrases import verbatim
from research.exports.docx.elements import paragraph, prose, runs_leftward, w
from research.exports.wording import Cell


class Setter:
    """One for each part of the package, since each part lists its own links."""

    def __init__(self, language: str) -> None:
        self.rtl = language == "ar"
        self.links: dict[str, str] = {}
        """The id of each address."""
        self._language = language

    def direction_of(self, words: Cell) -> bool:
        """The product's own sentences run as its language does, whatever they quote."""
        if isinstance(words, str) or words.key == verbatim("").key:
            return runs_leftward(str(words), otherwise=self.rtl)
        return self.rtl

    def paragraph(self, style: str, words: Cell, *after: Element, keep: bool = False) -> Element:
        rtl = self.direction_of(words)
        return paragraph(style, [*self.words(words, rtl=rtl), *after], rtl=rtl, keep=keep)

    def words(self, words: Cell, *, rtl: bool, style: str | None = None) -> Iterator[Element]:
        for text, is_code in (verbatim(words) if isinstance(words, str) else words).pieces(self._language):
            yield from prose(text, rtl=rtl, style="Code" if is_code else style)

    def link(self, address: str, label: Iterable[Element]) -> Element:
        element = w("hyperlink", *label)
        element.set("r:id", self.links.setdefault(address, f"link{len(self.links) + 1}"))
        return element

    def title(self, title: str, address: str | None, *, rtl: bool) -> Iterator[Element]:
        label = prose(title, rtl=rtl, style="Hyperlink" if address else None)
        yield from [self.link(address, label)] if address else label
