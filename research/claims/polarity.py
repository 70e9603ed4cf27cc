"""A claim that takes a passage's words and turns them round."""

from research.claims.vocabulary import Vocabulary, vocabulary
from research.claims.wording import Sentence, Wording
from research.text.languages import Pattern

_RESTATES = 0.5  # the share of a claim's terms that a sentence must hold to be speaking of the same thing
_REACH = 40  # characters in which a negation's word is looked for


def negation(wording: Wording) -> str | None:
    """The negation that only one of them has, with the words after it."""
    known, claim = vocabulary(wording.claim.language), wording.claim.text
    found = [
        _denied(wording, claim, each.text, known) or _denied(wording, each.text, claim, known)
        for each in _restated(wording)
    ]
    return found[0] if found and all(found) else None


def reversed_comparison(wording: Wording) -> str | None:
    known = vocabulary(wording.claim.language)
    found = [_reversed(wording, each.text, known) for each in _restated(wording)]
    return found[0] if found and all(found) else None


def _restated(wording: Wording) -> list[Sentence]:
    """The sentences that are closest to the claim, if they are close."""
    terms = set(wording.claim_terms)
    shared = [len(terms.intersection(each.terms)) for each in wording.sentences]
    least = max(*shared, _RESTATES * len(terms), 2)
    return [each for each, count in zip(wording.sentences, shared, strict=True) if count >= least]


def _denied(wording: Wording, denying: str, affirming: str, known: Vocabulary) -> str | None:
    affirmed = wording.terms(affirming)
    for word in known.negates.finditer(denying):
        after = denying[word.end() : word.end() + _REACH]
        elsewhere = wording.terms(denying[: word.start()])
        # German puts the negation last.
        targets = wording.terms(after.partition(",")[0])[:2] or elsewhere[-1:]
        is_also_affirmed = (
            after.strip(" .") and targets and targets[0] in elsewhere and denying != wording.claim.text
        )
        shared = [term for term in targets if term in affirmed]
        is_telling = shared if denying == wording.claim.text else targets and shared == targets
        if is_telling and not is_also_affirmed and not _has_own_denial(affirming, denying, known):
            return " ".join(denying[word.start() : word.end() + _REACH].split()[:3])
    return None


def _has_own_denial(affirming: str, denying: str, known: Vocabulary) -> bool:
    """A negative word that both have cannot be what stands for the negation, unless it is one."""
    theirs = [word.lower() for word in known.denies.findall(denying)]
    if len(known.negates.findall(affirming)) >= len(known.negates.findall(denying)):
        return True
    return any(word.lower() not in theirs for word in known.denies.findall(affirming))


def _reversed(wording: Wording, sentence: str, known: Vocabulary) -> str | None:
    claim = wording.claim.text
    is_swapped = _is_swapped(wording, sentence, known.than)
    for pair in known.opposites:
        for ours, opposite in (pair, pair[::-1]):
            if not (word := ours.search(claim)) or opposite.search(claim):
                continue
            is_same, is_opposite = bool(ours.search(sentence)), opposite.search(sentence)
            if is_same and not is_opposite and is_swapped:
                return word[0]
            if is_opposite and not is_same and not is_swapped:
                if _neighbours(wording, claim, word.span()) & _neighbours(
                    wording, sentence, is_opposite.span()
                ):
                    return word[0]
    return None


def _neighbours(wording: Wording, text: str, span: tuple[int, int]) -> set[str]:
    return {*wording.terms(text[: span[0]])[-2:], *wording.terms(text[span[1] :])[:2]}


def _is_swapped(wording: Wording, sentence: str, than: Pattern) -> bool:
    """What stands before "than" in one stands after it in the other, and the other way round."""
    sides = []
    for text in (wording.claim.text, sentence):
        if len(parts := than.split(text)) != 2 or not wording.terms(parts[0]):
            return False
        before, after = (set(wording.terms(part)) for part in parts)
        sides.append((before - after, after - before))
    (our_left, our_right), (their_left, their_right) = sides
    return bool(our_left & their_right and our_right & their_left and not our_right & their_right)
