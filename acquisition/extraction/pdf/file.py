"""A PDF file, from bytes to blocks. Each block's anchor opens its page."""

import re
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from acquisition.documents import Document
from acquisition.extraction.draft import Draft
from acquisition.extraction.pdf.layout import Layout
from acquisition.extraction.pdf.lines import Line, lines_of
from acquisition.extraction.source import CannotRead, Source
from config.phrases import say

# What programs put in the title when the writer gave none.
_NO_TITLE = re.compile(r"untitled.*|microsoft word - .*|.*\.(?:docx?|pdf|dvi|tex|odt|indd|qxd|pptx?)", re.I)
_FEWEST_LETTERS_A_PAGE = 10


def read(source: Source) -> Document:
    try:
        with closing(pypdfium2.PdfDocument(source.content)) as pdf:
            title = pdf.get_metadata_value("Title")
            pages = [_lines(pdf, index) for index in range(len(pdf))]
    except pypdfium2.PdfiumError as error:
        if getattr(error, "err_code", None) == raw.FPDF_ERR_PASSWORD:
            raise CannotRead("malformed", say("extraction.encrypted")) from error
        raise CannotRead("malformed", say("extraction.damaged", format="PDF")) from error
    letters = sum(len(line.text) for page in pages for line in page)
    if letters <= _FEWEST_LETTERS_A_PAGE * (len(pages) - 1):  # a scan may still have page numbers
        raise CannotRead("no_text", say("extraction.scanned"))
    draft = Draft(source)
    Layout(pages).write(draft)
    return draft.finish("" if _NO_TITLE.fullmatch(title) else title)


def _lines(pdf: pypdfium2.PdfDocument, index: int) -> list[Line]:
    with closing(pdf[index]) as page:
        return list(lines_of(page, index + 1))
