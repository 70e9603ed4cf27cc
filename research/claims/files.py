"""Files of claims, as people save them: JSON Lines or one JSON array, in any Unicode encoding."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import regex

from config.errors import Invalid
from config.phrases import Phrase, say
from research.claims.checker import Pair

LARGEST_MEGABYTES = 50
LONGEST_CLAIM = 2_000
LONGEST_PASSAGE = 50_000

_BETWEEN_RECORDS = regex.compile(r"(?:[\s,\[\]\ufeff\u200b\x1a\x1e]++|(?:#|//|```\w*+(?=\n|$)).*+)*+")
_LABELS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Entry:
    id: str | int | float
    """As it was given, or the number of its line."""
    pair: Pair


@dataclass(frozen=True)
class Labelled:
    pair: Pair
    supported: bool
    source: str
    """The set that it belongs to."""


def read_claims(file: str) -> list[Entry]:
    """`-` is standard input. Raises `Invalid`, naming the line."""
    return [Entry(record.id(), record.pair()) for record in _records(file)]


def read_labelled(file: str) -> list[Labelled]:
    rows = [Labelled(record.pair(), record.label(), record.source()) for record in _records(file)]
    for source in dict.fromkeys(row.source for row in rows):
        if len({row.supported for row in rows if row.source == source}) < 2:
            raise Invalid(say("claims.one_label", file=file, name=source))
    return rows


@dataclass(frozen=True)
class _Record:
    file: str
    line: int
    fields: dict[str, Any]

    def id(self) -> str | int | float:
        if (given := self.fields.get("id")) is None:
            return self.line
        if not isinstance(given, str | int | float):
            raise self._fault(say("claims.needs_text", field="id"))
        return given

    def pair(self) -> Pair:
        claim, passage = self.fields.get("claim"), self.fields.get("passage")
        passages = passage if isinstance(passage, list) else [passage]
        if not isinstance(claim, str) or not claim.strip():
            raise self._fault(say("claims.needs_text", field="claim"))
        if not (texts := [each for each in passages if isinstance(each, str)]) or texts != passages:
            raise self._fault(say("claims.needs_text", field="passage"))
        for field, text, limit in (
            ("claim", claim, LONGEST_CLAIM),
            ("passage", "".join(texts), LONGEST_PASSAGE),
        ):
            if len(text) > limit:
                raise self._fault(say("claims.too_long", field=field, limit=limit))
        return Pair(claim.strip(), texts)

    def label(self) -> bool:
        if (
            label := _LABELS.get(str(self.fields.get("supported")).strip().lower().removesuffix(".0"))
        ) is None:
            raise self._fault(say("claims.needs_label"))
        return label

    def source(self) -> str:
        return str(self.fields.get("source") or "all").strip()

    def _fault(self, why: Phrase) -> Invalid:
        return _at(self.file, self.line, why)


def _at(file: str, line: int, why: Phrase) -> Invalid:
    return Invalid(say("claims.at_line", file=file, line=line, why=why))


def _records(file: str) -> Iterator[_Record]:
    text = _text(file)
    if _BETWEEN_RECORDS.fullmatch(text):
        raise Invalid(say("claims.empty_file", file=file))
    decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
    start, end, line = 0, 0, 1
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise _at(file, line, say("claims.not_an_object", example='{"claim": "…", "passage": "…"}'))
        yield _Record(file, line, {key.strip().lower(): each for key, each in value.items()})


def _text(file: str) -> str:
    limit = LARGEST_MEGABYTES * 1024 * 1024
    try:
        with sys.stdin.buffer if file == "-" else Path(file).expanduser().open("rb") as stream:
            content = stream.read(limit + 1)
    except OSError as error:
        raise Invalid(say("claims.unreadable", file=file, why=error.strerror or "")) from error
    if len(content) > limit:
        raise Invalid(say("claims.file_too_large", file=file, limit=LARGEST_MEGABYTES))
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise _at(file, content.count(b"\n", 0, error.start) + 1, say("claims.not_unicode")) from error
    return text.replace("\r\n", "\n").replace("\r", "\n")
