"""A summary made of each source's opening and of its most typical sentences."""

import math
from collections import Counter
from itertools import chain, islice, zip_longest

from research.bench.offload import politely
from research.brief import Brief
from research.evidence.passages import Page, Passage
from research.evidence.pool import Pool, quotable
from research.evidence.weighing import readability
from research.writing.claims import Quoter
from research.writing.draft import Draft
from research.writing.excerpts import excerpt
from research.writing.sections import grouped, take_whole

_OPENING_SENTENCES = 3
_OPENING_PARAGRAPHS = 6
_CANDIDATES = 60
_FEWEST_TERMS = 4


def summarise(brief: Brief, pool: Pool) -> Draft:
    quoter = Quoter(pool.pages)
    typical = [most_typical(page) for page in pool.pages]
    each = math.ceil(_OPENING_SENTENCES / len(pool.pages))
    openings = [passage for ranked in typical for passage in _opening(ranked, each, quoter)]
    rest = filter(None, chain.from_iterable(zip_longest(*(ranked[:_CANDIDATES] for ranked in typical))))
    sections = sorted(
        grouped(rest, quoter, brief.limits.sections),
        key=lambda section: (section.claims[0].evidence[0].source, section.claims[0].evidence[0].start),
    )
    return Draft(bool(openings), quoter.claims(openings), tuple(sections))


def most_typical(page: Page) -> list[Passage]:
    """By how much of what the page keeps saying a sentence holds, and how early it stands."""
    counts = Counter(term for paragraph in page.paragraphs for term in set(paragraph.terms))
    counts.update(dict.fromkeys(page.title_terms, 3))

    def typicality(passage: Passage) -> float:
        terms = sorted(set(passage.terms))
        weight = sum(math.log(counts[term] + 1) for term in terms) / (len(terms) + _FEWEST_TERMS)
        early = 1 / (1 + passage.paragraph.depth + passage.position + (passage.paragraph.depth < 0))
        return weight * (1 + early / 2) * readability(passage)

    scores = {
        each: typicality(each) for paragraph in politely(page.paragraphs) for each in quotable(paragraph)
    }
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _opening(ranked: list[Passage], count: int, quoter: Quoter) -> list[Passage]:
    in_order = sorted(ranked, key=lambda passage: (passage.paragraph.position, passage.position))
    prose = (each for each in in_order if readability(each) == 1 and len(each.terms) >= _FEWEST_TERMS)
    excerpts = filter(None, (take_whole(passage, quoter) for passage in prose))
    opening = list(chain.from_iterable(islice(excerpts, count)))
    # Notes, slides and spreadsheets may have no whole sentence at all.
    return opening or quoter.take(chain.from_iterable(map(excerpt, in_order[:_OPENING_PARAGRAPHS])))
