"""What the words of a heading, a label or a remark tell of it, from `lexicon.toml` and the sources."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import regex

_CAPITALISED = regex.compile(r"\b\p{Lu}\p{Ll}+\b")
_PLURAL = regex.compile(r"e?s$")


class Lexicon:
    """A label has a capital whatever it is, so its ordinary words must be told from names another way."""

    def __init__(self, sources: Sequence[str], evidence: str) -> None:
        self._sources = sources
        self._capitalised = set(_CAPITALISED.findall(evidence))

    def uncapitalised(self, label: str) -> str:
        """Only the words that may be names keep their capitals."""
        return _CAPITALISED.sub(
            lambda word: word[0].lower() if self._is_ordinary(word[0]) else word[0], label
        )

    def _is_ordinary(self, word: str) -> bool:
        small = word.lower()
        if is_a_label(small):
            return True
        in_prose = regex.compile(rf"(?<= ){small}(?=s?[,.;:]?\s)")
        return word not in self._capitalised and any(map(in_prose.search, self._sources))


def is_a_label(word: str) -> bool:
    return not _labels().isdisjoint({word, word.removesuffix("s"), _PLURAL.sub("", word)})


def part_headed(heading: str) -> str | None:
    """`answer`, `limitations` or `ignored`, if it heads one of the parts that every report has."""
    words = regex.sub(r"^[\W\d]+|\W+$", "", heading)
    return next(
        (part for part, each in _written()["parts"].items() if regex.fullmatch(f"(?i){each}", words)), None
    )


def speaks_of_the_evidence(remark: str) -> bool:
    return bool(regex.search(f"(?i){_written()['of_the_evidence']}", remark))


def asserts(heading: str) -> bool:
    return bool(regex.search(f"(?i){_written()['asserts']}", heading))


@cache
def _labels() -> frozenset[str]:
    return frozenset(_written()["labels"].split())


@cache
def _written() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
