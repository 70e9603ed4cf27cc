"""Small text files as people's editors save them."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Any

from config.errors import ConfigError
from config.phrases import Phrase, say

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


def parse_toml(text: str, file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        lines = text.split("\n")
        place = re.search(r"at line (\d+)", str(error))
        number = int(place[1]) if place else len(lines)
        why = str(error).partition(" (at ")[0]
        phrase = say("settings.bad_toml", file=str(file), line=number, why=why, mend=_mend(lines[number - 1]))
        raise ConfigError(phrase) from error


def _mend(line: str) -> Phrase:
    if re.search("[“”‘’]", line):
        return say("settings.mend_curly_quotes")
    if re.search(r"[^\S \t]|[\u200b-\u200f\ufeff]", line):
        return say("settings.mend_invisible")
    if "\\" in line:
        return say("settings.mend_backslash")
    if re.search(r"=\s*(True|False|TRUE|FALSE|(?i:yes|no|on|off))\s*(#|$)", line):
        return say("settings.mend_switch")
    return say("settings.mend_toml")
