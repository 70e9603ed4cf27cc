"""Two sentences that cannot both be true, found without a model.

Calling two true sentences a contradiction is worse than missing one. So the clauses must be about the same
things, with no word left over that could tell their cases apart, as "in winter" or "its lantern" would.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import regex

from research.claims.dates import Date, stray_date, take_dates
from research.claims.names import capitalised_names
from research.claims.numerals import Figure, figures
from research.claims.quantities import stray_figure
from research.claims.vocabulary import fold, units, vocabulary
from research.claims.wording import Text, Wording

_FEWEST_TERMS = 3  # of a clause that names nobody, or that only denies


@dataclass(frozen=True)
class Said:
    sentence: str
    title: str = ""
    """Of its page, which may name what the sentence is about."""


@dataclass(frozen=True)
class _Clause:
    text: Text
    about: frozenset[str]
    """Its terms and its sentence's first name, without figures and with one term for each sense."""
    dates: list[Date]
    figures: list[Figure]
    is_denied: bool


def conflict(one: Said, other: Said) -> bool:
    """They give one thing two figures or dates, or one denies what the other says."""
    wording = Wording(one.sentence, [other.sentence])
    if wording.is_translated:
        return False
    ours, theirs = (
        _Sentence(wording.claim, one.title, wording),
        _Sentence(wording.source, other.title, wording),
    )
    if ours.conditions != theirs.conditions:
        return False
    return any(
        _are_alike(ours, a, theirs, b) and (_differ_in_a_figure(a, b) or _differ_in_a_denial(a, b))
        for a, b in product(ours.clauses, theirs.clauses)
    )


class _Sentence:
    def __init__(self, text: Text, title: str, wording: Wording) -> None:
        self._known, self._code, self._terms = vocabulary(text.language), text.language, wording.terms
        self._senses = {term: each[0] for each in self._known.senses for term in self._terms(" ".join(each))}
        self._empty = set(self._terms(self._known.empty))
        said = self._known.attributes.sub("", text.text)
        name = next((each.text for each in capitalised_names(Text(said, self._code)) if each.is_certain), "")
        parts = self._known.parts_clauses.split(regex.sub(r"(?<=\d),(?= \d{4})", "", said))
        self.name, self.title = self._about(name), self._about(title)
        self.subject = self._about(" ".join(said[said.find(name) :].split()[: len(name.split()) + 1]))
        self.conditions = {
            frozenset(self._terms(each)) for each in parts if self._known.qualifies.match(each.strip())
        }
        self.clauses = [self._clause(Text(each, self._code)) for each in parts]

    def _clause(self, text: Text) -> _Clause:
        dates, undated = take_dates(text)
        counted = [each for each in figures(undated) if not each.is_loose]
        words = self._known.negates.sub(" ", " ".join(_between(counted, undated.text)))
        is_denied = bool(self._known.negates.search(text.text))
        return _Clause(undated, self._about(words) | self.name, dates, counted, is_denied)

    def _about(self, text: str) -> frozenset[str]:
        without_units = " ".join(word for word in text.split() if fold(word.strip(".")) not in units())
        return frozenset(self._senses.get(term, term) for term in self._terms(without_units)) - self._empty


def _between(counted: list[Figure], text: str) -> Iterator[str]:
    start = 0
    for figure in counted:
        yield text[start : figure.start]
        start = figure.end
    yield text[start:]


def _are_alike(ours: _Sentence, a: _Clause, theirs: _Sentence, b: _Clause) -> bool:
    """A title fills in for one side only: two pages on both Tarn and Holm may each speak of one."""
    if not (ours.name or theirs.name or ours.title & theirs.title or len(a.about) >= _FEWEST_TERMS):
        return False
    lacks_ours, lacks_theirs = a.about - b.about - theirs.subject, b.about - a.about - ours.subject
    is_filled_in = lacks_ours <= theirs.title and lacks_theirs <= ours.title
    return bool((a.about & b.about) - ours.name) and is_filled_in and not (lacks_ours and lacks_theirs)


def _differ_in_a_figure(a: _Clause, b: _Clause) -> bool:
    """In one only: 80 passengers in 1900 and 95 in 1950 are both true."""
    if a.is_denied or b.is_denied:
        return False
    ours, theirs = _unshared(a, b), _unshared(b, a)
    return len(ours) == len(theirs) == 1 and ours[0] == theirs[0] != "bound"


def _differ_in_a_denial(a: _Clause, b: _Clause) -> bool:
    has_other_figures = _unshared(a, b) or _unshared(b, a)
    is_telling = len(a.about & b.about) >= _FEWEST_TERMS
    return a.is_denied != b.is_denied and is_telling and not has_other_figures


def _unshared(ours: _Clause, theirs: _Clause) -> list[str]:
    """The kinds of our dates and figures that theirs do not bear out, even rounded or converted."""
    dates = [each for each in ours.dates if not _is_dated(each, theirs)]
    years = {str(day.year) for date in theirs.dates for day in date.readings}
    stray = [each for each in ours.figures if each.text not in years and _is_stray(each, ours, theirs)]
    return [*("year" for _ in dates), *("bound" if f.hedge in ("over", "under") else f.kind for f in stray)]


def _is_dated(date: Date, theirs: _Clause) -> bool:
    years = {int(each.text) for each in theirs.figures if each.is_year}
    return any(day.year in years for day in date.readings) or not stray_date([date], theirs.dates, years)


def _is_stray(figure: Figure, ours: _Clause, theirs: _Clause) -> bool:
    return bool(stray_figure([figure], theirs.figures, ours.text))
