"""How far a passage answers a question, and does not merely share words with it."""

from research.evidence.passages import Paragraph, Passage
from research.evidence.weighing import ENOUGH, NEARBY, Credits, Scales, best_of
from research.text.tokens import words

# What support is made of: the question's terms by their weight, the same by their number, and the heading.
_BY_WEIGHT, _BY_NUMBER, _TOPIC = 0.6, 0.4, 0.3

_AT_HAND = 0.75
_FEW_TERMS, _VERY_FEW_TERMS = 5, 2
_NAME_WITHIN = 6  # words


def support(passage: Passage, scales: Scales, credits: Credits) -> float:
    ask = scales.ask
    if len(scales.weights) <= _FEW_TERMS and _misses_the_point(passage, scales, credits):
        return 0
    credits = best_of(credits, at_hand(passage.paragraph, scales))
    newly_asked = {term: credits.get(term, 0) for term in ask.terms}
    if scales.share(newly_asked) < ENOUGH * scales.share(dict.fromkeys(ask.terms, 1)) and ask.background:
        return 0
    stress = {term: scales.stress(term) for term in ask.terms or scales.weights}
    by_number = sum(each * credits.get(term, 0) for term, each in stress.items()) / sum(stress.values())
    return (
        _BY_WEIGHT * scales.share(credits) + _BY_NUMBER * by_number + _TOPIC * scales.topic(passage.paragraph)
    )


def _misses_the_point(passage: Passage, scales: Scales, credits: Credits) -> bool:
    """Of a short question, no name may be lacking: neither one that it gives nor the one that it wants."""
    on_the_page = scales.found_in(passage.page.vocabulary).keys() | credits.keys()
    wants_a_name = scales.ask.kind == "name" and len(scales.weights) <= _VERY_FEW_TERMS
    return (wants_a_name and not _gives_a_name(passage, scales)) or not on_the_page >= scales.ask.names


def _gives_a_name(passage: Passage, scales: Scales) -> bool:
    """A name that was not asked stands close to what is asked of it, as in "built by Voss"."""
    if passage.paragraph.block.kind == "code":
        return False
    deed = scales.weights.keys() - scales.ask.names or scales.weights.keys()
    said, terms = words(passage.text), scales.tokeniser.terms
    for place, word in enumerate(said):
        is_a_name = word.istitle() and word.isalpha() and word.lower() not in passage.page.common_words
        if is_a_name and not scales.weights.keys() >= set(terms(word)):
            reach = _NAME_WITHIN if place else 1  # any word has a capital at the start
            around = terms(" ".join(said[max(place - reach, 0) : place + reach + 1]))
            if not deed.isdisjoint(scales.found_in(around)):
                return True
    return False


def at_hand(paragraph: Paragraph, scales: Scales) -> Credits:
    """For whether there is an answer, it matters less which sentence of a paragraph holds a word."""
    return best_of(
        scales.found_in(paragraph.vocabulary, _AT_HAND if paragraph.is_prose else NEARBY),
        scales.found_in(paragraph.page.title_terms, _AT_HAND),
    )
