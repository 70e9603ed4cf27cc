"""A report as a Word document, with real footnotes, styles, lists and tables.

python-docx cannot write footnotes, so the few parts that a document needs are written here.
"""

from research.exports import wording
from research.report import Report


def to_docx(report: Report, language: str | None = None) -> bytes:
    from research.exports.docx.package import packed  # most commands write no DOCX
    from research.exports.docx.pages import Pages

    return packed(Pages(report, wording.own_language(report, language)))
