"""Plain text."""

from acquisition.documents import Document
from acquisition.extraction.charsets import decode
from acquisition.extraction.draft import Draft
from acquisition.extraction.source import Source


def read(source: Source) -> Document:
    draft = Draft(source)
    for paragraph in decode(source.content, source.content_type).split("\n\n"):
        draft.prose("paragraph", paragraph)
    return draft.finish()
