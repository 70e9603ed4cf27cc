"""The worker's side of extraction: find the reader, and import only that one."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from acquisition.documents import Document, Unreadable
from acquisition.extraction.kinds import Kind, kind_of
from acquisition.extraction.replies import to_reply
from acquisition.extraction.source import CannotRead, Source
from config.phrases import say

_READERS: dict[Kind, str] = {
    "html": "html.page",
    "pdf": "pdf.file",
    "docx": "formats.word",
    "markdown": "formats.markdown",
    "text": "formats.plain",
    "csv": "formats.delimited",
    "json": "formats.json_data",
    "xml": "formats.xml_data",
}


def read(content: bytes, *, content_type: str | None, name: str) -> Document | Unreadable:
    source = Source(content, content_type or "", name)
    if not content.strip():
        return Unreadable("no_text", say("extraction.empty"))
    if (kind := kind_of(source)) is None:
        if source.media_type.startswith("image/") or content.startswith(
            (b"\x89PNG", b"\xff\xd8\xff", b"GIF8")
        ):
            return Unreadable("no_text", say("extraction.image"))
        return Unreadable("unsupported_type", say("extraction.unsupported_type"))
    reader: Callable[[Source], Document] = import_module(f"{__package__}.{_READERS[kind]}").read
    try:
        return reader(source)
    except CannotRead as refusal:
        return refusal.outcome


def answer(content: bytes, *, content_type: str | None, name: str) -> dict[str, Any]:
    return to_reply(read(content, content_type=content_type, name=name))
