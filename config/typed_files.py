"""Small text files as people's editors save them."""

import codecs
from pathlib import Path

from config.errors import ConfigError
from config.phrases import say

LARGEST_BYTES = 1024 * 1024
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_typed_file(path: Path) -> str:
    """The text, without its byte-order mark and with one kind of line end."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise ConfigError(say("settings.unreadable", file=str(path), why=error.strerror or "")) from error
    if len(content) > LARGEST_BYTES:
        raise ConfigError(say("settings.too_large", file=str(path)))
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), "utf-8-sig")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ConfigError(say("settings.not_utf8", file=str(path), line=line)) from error
    if "\0" in text:
        raise ConfigError(say("settings.not_utf8", file=str(path), line=1))
    return text.replace("\r\n", "\n").replace("\r", "\n")
