"""A claim that takes a passage's words and turns them round."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from research.claims.vocabulary import Vocabulary, vocabulary
from research.claims.wording import Sentence, Wording
from research.text.languages import Pattern

Match = regex.Match[str]

_RESTATES = 0.5  # the share of a claim's terms that a sentence must hold to be speaking of the same thing
_CLAUSE_END = regex.compile(r"[,;،，。]|\.(?!\w)")
_REACH = 40  # characters in which a negation's word is looked for


@dataclass(frozen=True)
class _Denial:
    words: str
    before: list[str]
    denied: list[str]


def negation(wording: Wording) -> str | None:
    """The negation that only one of them has, with the words after it."""
    found = [
        _denied_by_claim(wording, each) or _denied_by_source(wording, each) for each in _restated(wording)
    ]
    return found[0] if found and all(found) else None


def denies_alone(wording: Wording) -> bool:
    """The claim has a negation, and no sentence on its subject has one. It may still be a fair paraphrase."""
    known, terms = vocabulary(wording.claim.language), set(wording.claim_terms)
    related = (each.text for each in wording.sentences if len(terms.intersection(each.terms)) >= 2)
    claim = wording.claim.text
    return bool(known.negates.search(claim)) and not any(_denies_too(each, claim, known) for each in related)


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


def _denied_by_claim(wording: Wording, sentence: Sentence) -> str | None:
    for denial in _denials(wording, wording.claim.text, sentence.text):
        if not set(denial.denied).isdisjoint(sentence.terms):
            return denial.words
    return None


def _denied_by_source(wording: Wording, sentence: Sentence) -> str | None:
    """A long sentence may deny much that the claim leaves alone, so more has to match."""
    claimed = set(wording.claim_terms)
    for denial in _denials(wording, sentence.text, wording.claim.text):
        is_same_subject = not denial.before or not claimed.isdisjoint(denial.before[-3:])
        is_also_affirmed = denial.denied[0] in denial.before
        if claimed.issuperset(denial.denied) and is_same_subject and not is_also_affirmed:
            return denial.words
    return None


def _denials(wording: Wording, text: str, other: str) -> Iterator[_Denial]:
    known = vocabulary(wording.claim.language)
    if _denies_too(other, text, known):
        return
    for word in known.negates.finditer(text):
        clause = _CLAUSE_END.split(text[word.start() : word.end() + _REACH])[0]
        before, denied = wording.terms(text[: word.start()]), wording.terms(clause[len(word[0]) :])[:2]
        if not denied:  # the negation comes last, as in German
            before, denied = before[:-1], before[-1:]
        if denied:
            yield _Denial(" ".join(clause.split()[:3]), before, denied)


def _denies_too(affirming: str, denying: str, known: Vocabulary) -> bool:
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
            same, other = ours.search(sentence), opposite.search(sentence)
            if same and not other and is_swapped:
                return word[0]
            if other and not is_swapped and _is_in_place_of(wording, word, other, same):
                return word[0]
    return None


def _is_in_place_of(wording: Wording, word: Match, opposite: Match, same: Match | None) -> bool:
    """The opposite word stands among the claim's neighbours, and the same word, if there, less so."""

    def likeness(other: Match | None) -> int:
        return len(_neighbours(wording, word) & _neighbours(wording, other)) if other else 0

    return likeness(opposite) > (likeness(same) + 1 if same else 0)


def _neighbours(wording: Wording, word: Match) -> set[str]:
    before, after = word.string[: word.start()], word.string[word.end() :]
    return {*wording.terms(before)[-2:], *wording.terms(after)[:2]}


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
