"""Workers often find the same thing, and the merged report says it once."""

from collections.abc import Iterable, Sequence

from research.report import Claim
from research.text.sentences import introduces
from research.text.tokens import Tokeniser

_SAME_WORDS = 0.75

Thought = list[Claim]


class Said:
    """Slow: use it off the event loop."""

    def __init__(self, claims: Iterable[Claim], tokeniser: Tokeniser) -> None:
        self._tokeniser = tokeniser
        self._texts: list[tuple[set[str], set[tuple[int, int]]]] = []
        for claim in claims:
            self._note(claim)

    def thoughts(self, claims: Sequence[Claim]) -> list[Thought]:
        """Claims that make sense only together, such as a list and what announces it."""
        found: list[Thought] = []
        for claim in claims:
            last = found[-1][-1] if found else None
            leans = claim.continues and self._tokeniser.language.leans_back.search(claim.text)
            if last and (leans or introduces(last.text) or (last.listed and claim.listed)):
                found[-1].append(claim)
            else:
                found.append([claim])
        return found

    def only_new(self, thoughts: Iterable[Thought]) -> tuple[Claim, ...]:
        kept: list[Claim] = []
        follows_on = False
        for first, *rest in thoughts:
            if is_new := not any(map(self._is_repeated, [first, *rest])):
                kept += [first.model_copy(update={"continues": first.continues and follows_on}), *rest]
                for claim in (first, *rest):
                    self._note(claim)
            follows_on = is_new
        return tuple(kept)

    def _is_repeated(self, claim: Claim) -> bool:
        """The same quotes again, or nearly the same words with no new figure: another figure is a dispute."""
        terms, places = self._marks(claim.text, claim)
        figures = {term for term in terms if term[0].isdigit()}
        return any(
            (places <= quoted and claim.text in {each.quote for each in claim.evidence})
            or (len(terms & other) > _SAME_WORDS * len(terms | other) and figures <= other)
            for other, quoted in self._texts
        )

    def _note(self, claim: Claim) -> None:
        cells = [cell for row in claim.cells for cell in row if cell.evidence]
        self._texts += [self._marks(cell.text, claim) for cell in cells] or [self._marks(claim.text, claim)]

    def _marks(self, text: str, claim: Claim) -> tuple[set[str], set[tuple[int, int]]]:
        return set(self._tokeniser.terms(text)), {(each.source, each.start) for each in claim.evidence}
