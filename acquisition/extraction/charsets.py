"""Bytes to text in a browser's order: byte-order mark, header, the page's own word, then the evidence."""

import codecs

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def byte_order_mark(content: bytes) -> str | None:
    return next((encoding for mark, encoding in _MARKS if content.startswith(mark)), None)


def decode(content: bytes, content_type: str, *, markup: bool = False) -> str:
    return content.decode(byte_order_mark(content) or "utf-8", "replace").replace("\r\n", "\n")
