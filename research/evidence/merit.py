"""What speaks for a passage or against it, beside the question's words being in it or near it."""

import math
from itertools import pairwise

from research.evidence.passages import Passage
from research.evidence.weighing import IN_PARAGRAPH, Credits, Scales
from research.text.sentences import looks_like_code

# What each sign adds to a score, in which holding the whole question is worth 1.
BREADTH, PHRASING, WHOLE_PHRASE, AS_SUBJECT, SHAPE, CODE = 0.25, 0.05, 0.05, 0.18, 0.2, 0.2
WORD_FOR_WORD, SAME_WORDS, PARAGRAPH = 0.2, 0.15, 0.2
TOPIC, OPENING, OPENS_THE_TOPIC, OPENS_THE_PAGE = 0.3, 0.03, 0.25, 0.22

_UNFIT = 0.85
_TERMS_IN_A_SUBJECT = 3


def merit(passage: Passage, scales: Scales) -> float:
    paragraph, ask = passage.paragraph, scales.ask
    phrases = ask.pairs.intersection([*pairwise(passage.terms), *pairwise(paragraph.heading_terms)])
    topic = scales.topic(paragraph)
    opens = passage.position == 0 and (paragraph.depth == 0 or bool(paragraph.defined_terms))
    return (
        BREADTH * len(scales.found_in(passage.terms)) / max(len(scales.weights), 1)
        + PHRASING * len(phrases) / max(len(ask.pairs), 1)
        + WHOLE_PHRASE * any(ask.pairs >= set(pair) for pair in pairwise(pairwise(passage.terms)))
        + AS_SUBJECT * scales.share(scales.found_in(passage.terms[:_TERMS_IN_A_SUBJECT]))
        + SHAPE * scales.has_the_shape(passage) * (2 if ask.kind == "list" else 1)
        + CODE * (ask.kind in ("method", None) and looks_like_code(passage.text))
        + WORD_FOR_WORD * any(phrase in passage.text.casefold() for phrase in ask.phrases)
        + SAME_WORDS * sum(weight for term, weight in scales.weights.items() if term in passage.terms)
        + PARAGRAPH * scales.in_prose(paragraph)
        + TOPIC * topic
        + opens * (OPENING + OPENS_THE_TOPIC * topic)
        + OPENS_THE_PAGE * (passage is passage.page.opening and scales.is_about(passage.page.title_terms))
    )


def fitness(passage: Passage, scales: Scales, credits: Credits) -> float:
    """A factor, below 1 for a passage that lacks something wanted, is dated or digresses."""
    ask, language = scales.ask, passage.page.tokeniser.language
    wants_the_rule = ask.kind in ("method", "yes_or_no") or (
        ask.kind == "definition" and not scales.has_the_shape(passage)
    )
    digresses = wants_the_rule and bool(language.side_case.search(passage.text))
    lacks_a_figure = ask.wants_a_figure and not scales.has_the_shape(passage)
    is_dated = ask.about_now and bool(language.about_then.search(passage.text))
    is_news = scales.passes_over(passage.page.document.title)
    lacks_a_name = not credits.keys() >= ask.names
    counts_something_else = any(credits.get(term, 0) <= IN_PARAGRAPH for term in ask.counted)
    only_echoes = ask.kind != "yes_or_no" and all(map(scales.weights.__contains__, passage.terms))
    faults = lacks_a_figure + counts_something_else + is_dated + is_news + scales.lacks_a_side(passage)
    faults += 2 * (digresses + only_echoes)
    return math.pow(_UNFIT, faults + lacks_a_name / 4)
