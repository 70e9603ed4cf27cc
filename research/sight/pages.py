"""A scanned PDF's pages as pictures. It runs in a worker, like everything that parses a stranger's file."""

import base64
import struct
import zlib
from contextlib import closing

import pypdfium2

_LONGER_SIDE_PIXELS = 1600


def render(content: bytes, *, at_most: int) -> list[str] | None:
    """Each page as a PNG in base 64. None if there are more than `at_most`."""
    with closing(pypdfium2.PdfDocument(content)) as pdf:
        if len(pdf) > at_most:
            return None
        return [base64.b64encode(_picture(page)).decode() for page in pdf]


def _picture(page: pypdfium2.PdfPage) -> bytes:
    bitmap = page.render(scale=_LONGER_SIDE_PIXELS / max(page.get_size()), grayscale=True)
    pixels, width = bytes(bitmap.buffer), bitmap.width
    rows = (b"\0" + pixels[start : start + width] for start in range(0, len(pixels), bitmap.stride))
    header = struct.pack(">IIBBBBB", width, bitmap.height, 8, 0, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(rows)), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
