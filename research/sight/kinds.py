"""What a model that sees can be shown. The bytes decide, since names and headers are often wrong."""

import re

PDF = "application/pdf"

_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8",
    "image/webp": rb"RIFF....WEBP",
    PDF: rb".{0,1024}?%PDF-",
}


def kind_of_picture(content: bytes) -> str | None:
    return next((kind for kind, start in _SIGNATURES.items() if re.match(start, content, re.DOTALL)), None)
