"""A page's lines of text, with where each stands and how it is set."""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import pypdfium2
from pypdfium2 import raw

# PDFium puts one of these for a hyphen that ends a line, and no line break after it.
BROKEN_WORD = ("\x02", "\ufffe")
_LINE = re.compile(r"[^\s\x02\ufffe][^\r\n\x02\ufffe]*[\x02\ufffe]?")
_MONOSPACED = re.compile(rb"mono(?!type)|nimbusmon|courier|consol|menlo|cm\w*tt|sftt|typewriter", re.I)
_BOLD = re.compile(rb"bold|black|demi|medi\b|cmbx|sfbx", re.I)


@dataclass(frozen=True)
class Line:
    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    monospaced: bool


def lines_of(page: pypdfium2.PdfPage, number: int) -> Iterator[Line]:
    letters = page.get_textpage()
    text = letters.get_text_range(errors="replace")
    # PDFium counts a character beyond the basic plane as two.
    wide = [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", text)]
    for found in _LINE.finditer(text):
        content = found[0].rstrip()
        probes = [found.start() + offset for offset in _probes(content)]
        indexes = [
            raw.FPDFText_GetCharIndexFromTextIndex(letters, at + sum(w < at for w in wide)) for at in probes
        ]
        first, *_, last = indexes
        fonts = [_font_name(letters, index) for index in indexes]
        size, middle = sorted((_size(letters, index), index) for index in indexes)[len(indexes) // 2]
        yield Line(
            content,
            number,
            left=_origin(letters, first)[0],
            right=_origin(letters, last)[0] + size / 2,
            baseline=_origin(letters, middle)[1],
            size=round(size, 1),
            bold=all(map(_BOLD.search, fonts)),
            monospaced=all(map(_MONOSPACED.search, fonts)),
        )


def _probes(text: str) -> list[int]:
    """Five letters stand for the line, since asking about each one would take ten times as long."""
    return [len(text[: (len(text) - 1) * quarter // 4 + 1].rstrip()) - 1 for quarter in range(5)]


def _origin(letters: pypdfium2.PdfTextPage, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(letters, index, x, y)
    return x.value, y.value


def _size(letters: pypdfium2.PdfTextPage, index: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(letters, index, matrix)
    return max(abs(float(raw.FPDFText_GetFontSize(letters, index))) * math.hypot(matrix.c, matrix.d), 1)


def _font_name(letters: pypdfium2.PdfTextPage, index: int) -> bytes:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(letters, index, name, len(name), None)
    return name.value
