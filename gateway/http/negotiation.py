"""Which of a report's formats a caller wants, and the headers that go with each."""

import re
from collections.abc import Collection

from aiohttp import web

from adapters.message import File
from gateway.runs.presenter import MEDIA_TYPES, FileFormat

# A report holds the words of strangers' pages: it may run nothing and load nothing.
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Vary": "Accept",
}
_QUALITY = re.compile(r";\s*q=(0(?:\.[0-9]{0,3})?)")


def accepted(header: str, offered: Collection[FileFormat]) -> FileFormat:
    """The one that `Accept` rates highest, and Markdown when it names none."""
    forms = {MEDIA_TYPES[form]: form for form in offered}
    rated = {
        forms[name]: float(found[1]) if (found := _QUALITY.search(each)) else 1
        for each in header.lower().split(",")
        if (name := each.partition(";")[0].strip()) in forms
    }
    return max(filter(rated.get, rated), key=rated.__getitem__, default="md")


def as_a_response(file: File) -> web.Response:
    is_binary = file.media_type == MEDIA_TYPES["docx"]
    disposition = f'{"attachment" if is_binary else "inline"}; filename="{file.name}"'
    return web.Response(
        body=file.content,
        content_type=file.media_type,
        charset=None if is_binary else "utf-8",
        headers=_HEADERS | {"Content-Disposition": disposition},
    )
