"""What speaks for a passage or against it, beside the question's words being in it or near it."""

import math
from itertools import pairwise

from research.evidence.passages import Passage
from research.evidence.weighing import Credits, Scales
from research.text.sentences import looks_like_code

# What each sign adds to a score, in which holding the whole question is worth 1.
BREADTH, PHRASING, WHOLE_PHRASE, AS_SUBJECT, SHAPE, CODE = 0.25, 0.05, 0.05, 0.18, 0.2, 0.2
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
        + TOPIC * topic
        + opens * (OPENING + OPENS_THE_TOPIC * topic)
        + OPENS_THE_PAGE * (passage is passage.page.opening and scales.is_about(passage.page.title_terms))
    )


def fitness(passage: Passage, scales: Scales, credits: Credits) -> float:
    """A factor, below 1 for a passage that lacks something wanted, is dated or digresses."""
    ask, language = scales.ask, passage.page.tokeniser.language
    digresses = ask.kind == "method" and bool(language.side_case.search(passage.text))
    lacks_a_figure = ask.wants_a_figure and not scales.has_the_shape(passage)
    is_dated = ask.about_now and bool(language.about_then.search(passage.text))
    is_news = scales.passes_over(passage.page.document.title)
    lacks_a_name = not credits.keys() >= ask.names
    faults = (
        lacks_a_figure + is_dated + is_news + 2 * digresses + scales.lacks_a_side(passage) + lacks_a_name / 4
    )
    return math.pow(_UNFIT, faults)
