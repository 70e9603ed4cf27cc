"""Whether a passage answers a question, or only shares words with it. docs/research.md has the fit."""

import math
from collections.abc import Collection, Sequence

from research.evidence.passages import Paragraph, Passage
from research.evidence.weighing import NEARBY, Credits, Scales, best_of
from research.text.tokens import words

ENOUGH = 0.39
"""The support of a passage that may be part of an answer. The leading one must pass `bar`."""

# What support is made of: the question's terms by their weight, the same by their number, and the heading.
_BY_WEIGHT, _BY_NUMBER, _TOPIC = 0.6, 0.4, 0.3
_UNKNOWN_NAME, _WORD_OF_AN_UNHEARD_NAME = 0.24, 0.12
_BAR, _BY_CHANCE, _FEW_PARAGRAPHS = 0.455, 0.045, 12

_AT_HAND = 0.75
_FEW_TERMS, _VERY_FEW_TERMS = 5, 2
_NAME_WITHIN = 6  # words


def bar(scales: Scales, paragraphs: int) -> float:
    """The more was read, and the fewer words were asked, the likelier they are to meet by chance."""
    chance = (
        math.log(max(paragraphs / _FEW_PARAGRAPHS, 1)) * _FEW_TERMS / max(len(scales.weights), _FEW_TERMS)
    )
    return _BAR + _BY_CHANCE * chance - scales.tokeniser.language.leeway


def support(
    passage: Passage, scales: Scales, credits: Credits, unheard_of: Sequence[Collection[str]]
) -> float:
    """`unheard_of` are the long names whose words stand together in no source."""
    ask = scales.ask
    if len(scales.weights) <= _FEW_TERMS and _misses_the_point(passage, scales, credits):
        return 0
    credits = best_of(credits, _at_hand(passage.paragraph, scales))
    newly_asked = {term: credits.get(term, 0) for term in ask.terms}
    if scales.share(newly_asked) < ENOUGH * scales.share(dict.fromkeys(ask.terms, 1)) and ask.background:
        return 0
    stress = {term: scales.stress(term) for term in ask.terms or scales.weights}
    by_number = sum(each * credits.get(term, 0) for term, each in stress.items()) / sum(stress.values())
    words_lacking = max((len(set(name) - credits.keys()) for name in unheard_of), default=0)
    return (
        _BY_WEIGHT * scales.share(credits)
        + _BY_NUMBER * by_number
        + _TOPIC * scales.topic(passage.paragraph)
        - max(_UNKNOWN_NAME * scales.has_unknown_name, _WORD_OF_AN_UNHEARD_NAME * words_lacking)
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


def _at_hand(paragraph: Paragraph, scales: Scales) -> Credits:
    return best_of(
        scales.found_in(paragraph.vocabulary, _AT_HAND if paragraph.is_prose else NEARBY),
        scales.found_in(paragraph.page.title_terms, _AT_HAND),
    )
