"""Whether one of the best passages can carry an answer, or the report must say that it has none."""

import math
from collections.abc import Sequence

from research.evidence.support import at_hand
from research.evidence.weighing import Match, Scales, best_of

# All are measured in support, and rounded from a logistic model. docs/research.md has the fit.
_BAR = 0.72
_SUBSTANCE, _MOST_SUBSTANCE, _LONG_WORD = 0.27, 5, 10
_NAME_LACKING, _NAME_UNHEARD, _WORD_UNHEARD, _FIGURE_WANTED = 0.8, 0.24, 0.2, 0.1
_BY_CHANCE, _FEW_PARAGRAPHS, _FEW_TERMS = 0.045, 12, 5

_WITNESSES = 10  # so many of the best matches show what the sources have heard of
_CLOSE_BY = 0.25


class Verdict:
    def __init__(self, scales: Scales, ranked: Sequence[Match], paragraphs_read: int) -> None:
        self._scales = scales
        self._bar = (
            _BAR + self._chance(paragraphs_read) + self._unheard(ranked) - scales.tokeniser.language.leeway
        )

    def convinces(self, match: Match) -> bool:
        return match.opens_the_answer or self._strength(match) >= self._bar

    def _chance(self, paragraphs: int) -> float:
        """The more was read, and the fewer words were asked, the likelier they are to meet by chance."""
        shortness = _FEW_TERMS / max(len(self._scales.weights), _FEW_TERMS)
        return _BY_CHANCE * math.log(max(paragraphs / _FEW_PARAGRAPHS, 1)) * shortness

    def _unheard(self, ranked: Sequence[Match]) -> float:
        """Sources that lack a name or many of the words are about something else, however well one fits."""
        scales, ask = self._scales, self._scales.ask
        paragraphs = {match.passage.paragraph for match in ranked[:_WITNESSES]}
        heard = [scales.found_in(each.vocabulary | each.page.title_terms).keys() for each in paragraphs]
        lacks_a_name = any(not any(name <= terms for terms in heard) for name in ask.whole_names)
        unheard = scales.weights.keys() - set().union(*heard)
        share = scales.share({term: 1 + (term in ask.capitalised) for term in sorted(unheard)})
        return _NAME_UNHEARD * lacks_a_name + _WORD_UNHEARD * share

    def _strength(self, match: Match) -> float:
        scales, passage = self._scales, match.passage
        credits = best_of(match.credits, at_hand(passage.paragraph, scales))
        # Half of a long question is more than half of a short one, and most when it is in the very words.
        substance = sum(
            scales.stress(term) * min(len(term) / _LONG_WORD, 1) * (credit**2 + (term in passage.terms))
            for term, credit in credits.items()
        )
        irreplaceable = (term for term in scales.weights if term in scales.ask.names or term[0].isdigit())
        lacking = {term: 1 for term in irreplaceable if credits.get(term, 0) < _CLOSE_BY}
        return (
            match.support
            + _SUBSTANCE * math.log1p(min(substance, _MOST_SUBSTANCE))
            - _NAME_LACKING * scales.share(lacking)
            - _FIGURE_WANTED * (scales.ask.wants_a_figure and not scales.has_the_shape(passage))
        )
