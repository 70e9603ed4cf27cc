"""Whether a passage speaks of a point of comparison."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import regex

from research.evidence.asking import Question
from research.evidence.passages import Passage
from research.evidence.pool import Pool
from research.evidence.weighing import IN_HEADING, Credits, best_of

ENOUGH = 0.6

_FIGURE = regex.compile(
    r"(?i)(?<!\w)\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|\w+ty|hundred|thousand|\w+illion)\b"
)


@dataclass(frozen=True)
class _Wording:
    words: str
    shows: regex.Pattern[str]
    needs_a_figure: bool


class Point:
    def __init__(self, text: str, pool: Pool) -> None:
        self._as_typed = text.casefold().removesuffix("s")
        self._terms_of = pool.tokeniser.terms
        self._scales = pool.scales(Question(text))
        self._wordings = {
            term: wording
            for wording in _wordings()
            for term in self._terms_of(wording.words)
            if term in self._scales.weights
        }

    def is_named_in(self, text: str) -> bool:
        """By its own word, and not by one of the same stem: a token is no tokenizer."""
        return self._as_typed in text.casefold()

    def share_in(self, text: str) -> float:
        """How much of the point these words hold, from 0 to 1."""
        return self._scales.share(self._credits(text))

    def told_by(self, passage: Passage) -> float:
        """The same for a sentence, which its heading may help. 0 if it leaves too much of the point out."""
        paragraph = passage.paragraph
        if any(each.needs_a_figure for each in self._wordings.values()) and not _FIGURE.search(passage.text):
            return 0
        credits = self._credits(passage.text)
        if credits or paragraph.depth == passage.position == 0:
            credits = best_of(credits, self._scales.found_in(paragraph.heading_terms, IN_HEADING))
        return self._scales.share(credits) if len(credits) >= ENOUGH * len(self._scales.weights) else 0

    def _credits(self, text: str) -> Credits:
        shown = {term: 1.0 for term, each in self._wordings.items() if each.shows.search(text)}
        return best_of(self._scales.found_in(self._terms_of(text)), shown)


@cache
def _wordings() -> list[_Wording]:
    written = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [
        _Wording(each["words"], regex.compile(each["shows"], regex.IGNORECASE), each.get("figure", False))
        for each in written["point"]
    ]
