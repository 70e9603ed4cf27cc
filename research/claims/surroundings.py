"""The words round a figure or a name, which show when a claim has put another in its place."""

from dataclasses import dataclass
from itertools import takewhile

import regex

from research.claims.vocabulary import fold

_TOKEN = regex.compile(r"\p{Han}|[^\W\p{Han}]+|[^\w\s-]")
_ENDING = regex.compile(r"^(?:s|st|nd|rd|th)\b")
_TOKENS, _CHARACTERS = 4, 60


@dataclass(frozen=True)
class Surroundings:
    before: tuple[str, ...] = ()
    """The nearest first."""
    after: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str, start: int, end: int) -> "Surroundings":
        before = _TOKEN.findall(fold(text[max(0, start - _CHARACTERS) : start]))
        after = _TOKEN.findall(_ENDING.sub("", fold(text[end : end + _CHARACTERS])))
        return cls(tuple(before[::-1][:_TOKENS]), tuple(after[:_TOKENS]))

    def holds_any(self, words: set[str]) -> bool:
        return not words.isdisjoint(self.before + self.after)

    def likeness(self, other: "Surroundings") -> int:
        return _common(self.before, other.before) + _common(self.after, other.after)

    def is_same_place(self, other: "Surroundings", least: int) -> bool:
        """What comes before is not enough: "it was 5 in 2019 and 7 in 2020" bears out "it was 7"."""
        return bool(_common(self.after, other.after)) and self.likeness(other) >= least


def _common(ours: tuple[str, ...], theirs: tuple[str, ...]) -> int:
    return sum(takewhile(bool, (one == other for one, other in zip(ours, theirs, strict=False))))
