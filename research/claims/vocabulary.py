"""The words that the check knows, from `vocabulary.toml`."""

import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import regex

from research.text.languages import Pattern

_MARKS = regex.compile(r"(?<=[\p{Latin}\p{Arabic}\p{Greek}\p{Cyrillic}])\p{Mn}+|[ـ\p{Cf}]")
_LETTER_FORMS = str.maketrans("ىةøłđı’", "يهoldi'")
# Chinese has no edges to its words.
_START, _END = r"(?<![^\W\p{Han}])", r"(?![^\W\p{Han}])"
_CUES = ("adds", "subtracts", "divides", "multiplies")


@dataclass(frozen=True)
class Unit:
    kind: str
    size: Decimal


@dataclass(frozen=True)
class Vocabulary:
    cardinals: Mapping[str, int]
    ordinals: Mapping[str, int]
    amounts: Mapping[str, int]
    scales: Mapping[str, int]
    hedge: Pattern
    """It matches at the end of the text before a figure, in the group `about`, `over` or `under`."""
    cues: Mapping[str, Pattern]
    negates: Pattern
    denies: Pattern
    comparative: Pattern
    than: Pattern
    opposites: tuple[tuple[Pattern, Pattern], ...]
    ordinary: frozenset[str]
    ending: Pattern
    translates: Pattern
    introduces: Pattern
    given_names: frozenset[str]
    name_forms: Pattern
    also_common: frozenset[str]
    attributes: Pattern
    parts_clauses: Pattern
    qualifies: Pattern
    senses: tuple[tuple[str, ...], ...]
    empty: str


def fold(text: str) -> str:
    """Without case, accents or invisible marks."""
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_LETTER_FORMS)


@cache
def vocabulary(code: str) -> Vocabulary:
    entry = _entries().get(code, {})

    def listed(key: str, first: int, step: int = 1) -> dict[str, int]:
        return dict(_spellings((word, first + n * step) for n, word in enumerate(entry.get(key, "").split())))

    def pattern(key: str) -> str:
        return str(entry.get(key, "(?!)"))

    hedges = "|".join(f"(?P<{key}>{pattern(key)})" for key in ("about", "over", "under"))
    return Vocabulary(
        cardinals=listed("counting", 0) | listed("tens", 20, 10),
        ordinals=listed("ordinals", 1),
        amounts=dict(_spellings(entry.get("amounts", {}).items())),
        scales={word: 10**power for word, power in _spellings(entry.get("scales", {}).items())},
        hedge=regex.compile(
            rf"(?i)(?:{_START}|(?=\p{{Han}}))(?:{hedges})\s*(?:\p{{Lu}}{{0,2}}\p{{Sc}})?\s*$"
        ),
        cues={key: _whole(pattern(key)) for key in _CUES},
        negates=_whole(pattern("negates")),
        denies=_whole(f"{pattern('negates')}|{pattern('denies')}"),
        comparative=_whole(fold(pattern("comparative"))),
        than=_whole(pattern("than")),
        opposites=tuple(
            (_whole("|".join(up.split())), _whole("|".join(down.split())))
            for up, down in entry.get("opposites", ())
        ),
        translates=_whole(pattern("translates")),
        introduces=_whole(pattern("introduces")),
        given_names=frozenset(fold(entry.get("given_names", "")).split()),
        name_forms=regex.compile(pattern("name_forms")),
        also_common=frozenset(fold(entry.get("also_common", "")).split()),
        attributes=regex.compile(f"(?i){pattern('attributes')}"),
        parts_clauses=regex.compile(rf"[,;](?= |\p{{Han}})|[،(]|{pattern('joins')}"),
        qualifies=_whole(pattern("qualifies")),
        senses=tuple(tuple(each.split()) for each in entry.get("senses", ())),
        empty=entry.get("empty", ""),
        ordinary=frozenset(entry.get("ordinary", "").split()),
        ending=regex.compile(rf"\w{{3}}(?:{pattern('endings')})$"),
    )


@cache
def units() -> Mapping[str, Unit]:
    return {
        word: Unit(kind, Decimal(str(size)))
        for kind, sizes in _entries()["units"].items()
        for word, size in _spellings(sizes.items())
    }


def _spellings(entries: Iterable[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    return ((fold(word), value) for words, value in entries for word in words.split("/"))


def _whole(pattern: str) -> Pattern:
    return regex.compile(rf"(?i)(?:{_START}|(?=\p{{Han}}))(?:{pattern})(?:{_END}|(?<=\p{{Han}}))")


@cache
def _entries() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
