"""Documents as they are stored: once for each content, whichever files and libraries hold it."""

import hashlib
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from acquisition.documents import Document
from storage.runs import files

_DOCUMENT = TypeAdapter(Document)


@dataclass(frozen=True)
class Packed:
    digest: str
    content: bytes
    size: int
    title: str
    content_hash: str


def pack(document: Document) -> Packed:
    plain = _DOCUMENT.dump_json(replace(document, links=()), exclude_defaults=True)
    digest = hashlib.sha256(plain).hexdigest()
    return Packed(digest, files.pack(plain), len(plain), document.title, document.content_hash)


def unpack(content: bytes) -> Document:
    return _DOCUMENT.validate_json(files.unpack(content))
