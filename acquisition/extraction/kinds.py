"""Which reader a source needs. Its bytes outrank its header, and its header outranks its name."""

import re
from typing import Literal

from acquisition.extraction.charsets import unicode_form
from acquisition.extraction.source import Source

Kind = Literal["html", "pdf", "docx", "markdown", "text", "csv", "json", "xml"]

_BY_SUFFIX: dict[str, Kind] = {
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".pdf": "pdf",
    ".docx": "docx",
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "text",
    ".text": "text",
    ".rst": "text",
    ".csv": "csv",
    ".tsv": "csv",
    ".json": "json",
    ".xml": "xml",
}
READABLE_SUFFIXES = frozenset(_BY_SUFFIX)
"""In lower case, each with its dot."""

_BY_MEDIA_TYPE: dict[str, Kind] = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/pdf": "pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "text/markdown": "markdown",
    "text/x-markdown": "markdown",
    "text/csv": "csv",
    "application/csv": "csv",
    "text/tab-separated-values": "csv",
    "application/json": "json",
    "text/json": "json",
    "application/xml": "xml",
    "text/xml": "xml",
}
_NOT_DOCUMENTS = (
    "image/",
    "audio/",
    "video/",
    "font/",
    "text/css",
    "text/javascript",
    "application/javascript",
)

_HEAD_BYTES = 4096
_PDF = re.compile(rb"(?:\A|[\r\n\xbf])\s{0,64}%PDF-\d\.\d")
_BINARY = re.compile("[\0-\x08\x0e-\x19\x1c-\x1f]")
_PROLOGUE = r"(?:\s|<\?xml[^>]*>|<!--(?:(?!-->).)*-->)*+"
_HTML_PAGE = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html)[\s>]", re.I | re.S)
_HTML_FRAGMENT = re.compile(
    _PROLOGUE + r"<(?:head|body|title|meta|script|div|p|h1|table|article)[\s>]", re.I | re.S
)


def kind_of(source: Source) -> Kind | None:
    head = source.content[:_HEAD_BYTES]
    declared = _declared(source.media_type) or _BY_SUFFIX.get(source.path.suffix.lower())
    if (signature := _PDF.search(head, 0, 1024)) and (signature.start() <= 2 or declared in ("pdf", None)):
        return "pdf"
    if head.startswith(b"PK\x03\x04"):
        return "docx" if declared == "docx" or b"word/document" in source.content else None
    opening = head.decode(unicode_form(head) or "latin-1", "replace")
    if _HTML_PAGE.match(opening):
        return "html"
    if _is_binary(opening):
        return declared if declared in ("pdf", "docx") else None
    if source.media_type.startswith(_NOT_DOCUMENTS):
        return None
    if declared in ("pdf", "docx"):
        return "html" if _HTML_FRAGMENT.match(opening) else declared
    return declared or _guess(opening)


def _declared(media_type: str) -> Kind | None:
    """`text/plain` is left out: servers say it of anything that is text."""
    structure = media_type.partition("+")[2]
    return _BY_MEDIA_TYPE.get(media_type) or _BY_MEDIA_TYPE.get(f"application/{structure}")


def _is_binary(opening: str) -> bool:
    """A stray control character is only dirt. One byte in ten of compressed data is one."""
    controls = len(_BINARY.findall(opening))
    return controls > 3 and controls > len(opening) / 25


def _guess(opening: str) -> Kind:
    if _HTML_FRAGMENT.match(opening):
        return "html"
    if opening.lstrip().startswith("<?xml"):
        return "xml"
    return "json" if re.match(r'\s*(?:\[\s*)?\{\s*"', opening) else "text"
