"""Where a text names the things that are compared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from research.evidence.pool import Pool
from research.text.tokens import words

_LITTLE_WORDS = frozenset(["the", "a", "an"])


@dataclass(frozen=True)
class Mention:
    thing: str
    start: int
    end: int
    """Places among the words of its text."""

    def is_inside(self, other: "Mention") -> bool:
        return (
            other.start <= self.start
            and self.end <= other.end
            and other.end - other.start > self.end - self.start
        )


@dataclass(frozen=True)
class _Name:
    thing: str
    terms: tuple[str, ...]
    spelling: str | None
    """Its first word, when the sources write it with these capitals: Go is not the verb."""

    def is_spelt(self, word: str) -> bool:
        return not self.spelling or (word.isupper() if self.spelling.isupper() else not word.islower())


class Names:
    def __init__(self, things: Sequence[str], pool: Pool) -> None:
        self._pool = pool
        self._names = [self._name(thing, each) for thing, each in _telling_words(things).items()]

    def in_text(self, text: str) -> frozenset[str]:
        return frozenset(each.thing for each in self.among(words_of(text)))

    def among(self, said: Sequence[str]) -> list[Mention]:
        """In order. Of two names that overlap, such as York and New York, only the longer is there."""
        found = sorted(self._mentions(said), key=lambda each: each.start)
        return [one for one in found if not any(map(one.is_inside, found))]

    def _mentions(self, said: Sequence[str]) -> Iterator[Mention]:
        placed = [(term, place) for place, word in enumerate(said) for term in self._terms(word)]
        terms = tuple(term for term, _ in placed)
        for name in self._names:
            for at, (term, start) in enumerate(placed):
                end = at + len(name.terms)
                if term == name.terms[0] and terms[at:end] == name.terms and name.is_spelt(said[start]):
                    yield Mention(name.thing, start, placed[end - 1][1] + 1)

    def _name(self, thing: str, telling: Sequence[str]) -> _Name:
        first = telling[0]
        has_capitals = first.isalpha() and first[0].isupper()
        is_written_so = has_capitals and any(first in page.document.text for page in self._pool.pages)
        terms = tuple(term for word in telling for term in self._terms(word))
        return _Name(thing, terms, first if is_written_so else None)

    def _terms(self, word: str) -> list[str]:
        """A Latin name is not stemmed, since Windows is no window. Other scripts need their affixes off."""
        is_cased = word.isascii() or word.lower() != word.upper()
        return [word.casefold()] if is_cased else self._pool.tokeniser.terms(word) or [word]


def words_of(text: str) -> list[str]:
    return words(text.replace("-", " "))


def kind_of(things: Sequence[str]) -> str:
    """What they all are, when only the last says so: "journal modes" of "DELETE and WAL journal modes"."""
    *others, last = (thing.split() for thing in things)
    kind = [*takewhile(_is_ordinary, reversed(last))][::-1]
    are_bare = not any(_is_ordinary(each[-1]) for each in others)
    return " ".join(kind) if are_bare and len(kind) < len(last) and last[-1].endswith("s") else ""


def _telling_words(things: Sequence[str]) -> dict[str, list[str]]:
    """What tells each from the rest: "Tarn" of "the Tarn lighthouse"."""
    whole = {thing: words_of(thing) or [thing] for thing in things}
    shared = set.intersection(*({word.casefold() for word in each} for each in whole.values()))
    if any(len(each) == len(shared) for each in whole.values()):  # as York is all shared with New York
        return whole
    plain = shared | _LITTLE_WORDS | set(kind_of(things).split())
    short = {thing: _trimmed(each, plain) for thing, each in whole.items()}
    are_told_apart = len({" ".join(each).casefold() for each in short.values()}) == len(things)
    return short if are_told_apart else whole


def _trimmed(said: list[str], plain: set[str]) -> list[str]:
    """A bare number names nothing, so Python 2 keeps its Python."""
    kept = [place for place, word in enumerate(said) if word.casefold() not in plain]
    short = said[kept[0] : kept[-1] + 1] if kept else []
    return short if sum(map(str.isalpha, "".join(short))) > 1 else said


def _is_ordinary(word: str) -> bool:
    return word.isalpha() and word.islower()
