"""Ways to read a long document a part at a time. Offsets are into `Document.text`. See docs/reading.md."""

from acquisition.paging.digests import Digest, digest
from acquisition.paging.parts import Chunk, Heading, Window, chunks, outline, read_chunk, window
from acquisition.paging.saving import save

__all__ = [
    "Chunk",
    "Digest",
    "Heading",
    "Window",
    "chunks",
    "digest",
    "outline",
    "read_chunk",
    "save",
    "window",
]
