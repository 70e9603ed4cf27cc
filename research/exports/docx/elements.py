"""WordprocessingML's elements. Text enters only through `run`, which keeps it text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from xml.etree.ElementTree import Element

import regex

from research.exports.characters import legible

_LEFTWARD, _RIGHTWARD = r"\p{bc=R}\p{bc=AL}", r"\p{bc=L}"
_LEFTWARD_LETTER, _RIGHTWARD_LETTER = regex.compile(f"[{_LEFTWARD}]"), regex.compile(f"[{_RIGHTWARD}]")
_LEFTWARD_MARK, _RIGHTWARD_MARK = "\u200f", "\u200e"
# A stretch that runs against its paragraph, from its first letter to its last.
_LEFTWARD_STRETCH = regex.compile(rf"([{_LEFTWARD}](?:[^{_RIGHTWARD}]*[{_LEFTWARD}])?\p{{M}}*)")
_RIGHTWARD_STRETCH = regex.compile(rf"([{_RIGHTWARD}](?:[^{_LEFTWARD}]*[{_RIGHTWARD}0-9])?\p{{M}}*)")
_BREAKS = {"\n": "br", "\t": "tab"}


def w(name: str, /, *children: Element | None, **attributes: object) -> Element:
    element = Element(f"w:{name}", {f"w:{key}": str(value) for key, value in attributes.items()})
    element.extend([child for child in children if child is not None])
    return element


def flag(name: str, is_set: bool) -> Element | None:
    return w(name) if is_set else None


def runs_leftward(text: str, *, otherwise: bool) -> bool:
    """By most of its words, since an Arabic sentence may well begin with a Latin name."""
    words = text.split()
    leftward, rightward = (
        sum(bool(letter.search(word)) for word in words) for letter in (_LEFTWARD_LETTER, _RIGHTWARD_LETTER)
    )
    return otherwise if leftward == rightward else leftward > rightward


def paragraph(style: str, content: Iterable[Element], *, rtl: bool, keep: bool = False) -> Element:
    """With `keep`, no page ends between it and the next."""
    return w("p", w("pPr", w("pStyle", val=style), flag("keepNext", keep), flag("bidi", rtl)), *content)


def run(*content: str | Element, style: str | None = None, rtl: bool = False) -> Element:
    look = w("rPr", w("rStyle", val=style) if style else None, flag("rtl", rtl))
    parts = (part for each in content for part in (_text(each) if isinstance(each, str) else [each]))
    return w("r", look if len(look) else None, *parts)


def prose(text: str, *, rtl: bool, style: str | None = None) -> Iterator[Element]:
    """Word does not work out the direction of text: each stretch has to be a run that states its own."""
    against = _RIGHTWARD_STRETCH if rtl else _LEFTWARD_STRETCH
    text = re.sub(r"\s+", " ", text)
    if against.search(text) and not (_LEFTWARD_LETTER if rtl else _RIGHTWARD_LETTER).search(text):
        text = _held_together(text, _RIGHTWARD_MARK if rtl else _LEFTWARD_MARK)
    for position, stretch in enumerate(against.split(text)):
        if stretch:
            yield run(stretch, style=style, rtl=rtl != (position % 2 == 1))


def table(rows: Sequence[Sequence[Element]], widths: Sequence[int], *, rtl: bool) -> Element:
    """A paragraph for each cell. The first row is the header, which every page repeats."""
    look = w(
        "tblPr",
        w("tblStyle", val="ReportTable"),
        flag("bidiVisual", rtl),
        w("tblW", w=sum(widths), type="dxa"),
        w("tblLayout", type="fixed"),
        w("tblLook", val="0620", firstRow=1),
    )
    lines = (
        w(
            "tr",
            w("trPr", w("cantSplit"), flag("tblHeader", number == 0)),
            *(
                w("tc", w("tcPr", w("tcW", w=width, type="dxa")), cell)
                for cell, width in zip(row, widths, strict=True)
            ),
        )
        for number, row in enumerate(rows)
    )
    return w("tbl", look, w("tblGrid", *(w("gridCol", w=width) for width in widths)), *lines)


def _held_together(text: str, mark: str) -> str:
    """Or the punctuation at its ends, such as an address's last `/`, would take the paragraph's side."""
    return regex.sub(r"(?<=^ ?)(?=[^\p{L} ])|(?<=[^\p{L}\p{N} ])(?= ?$)", mark, text)


def _text(text: str) -> Iterator[Element]:
    for part in filter(None, re.split("([\n\t])", legible(re.sub("\r\n?", "\n", text)))):
        element = w(_BREAKS.get(part, "t"))
        if part not in _BREAKS:
            element.text = part
            element.set("xml:space", "preserve")
        yield element
