"""What a report in mode `arxiv` has beyond the others."""

from collections.abc import Sequence
from dataclasses import replace

from research.evidence.quotes import Quote
from research.report import Claim, Section
from research.writing.draft import RELATED_WORK, Draft


def with_related_work(draft: Draft, quotes: Sequence[Quote]) -> Draft:
    """Where no writer gave the section, each source speaks for itself with its best quote."""
    if not draft.answered or any(section.heading == RELATED_WORK for section in draft.sections):
        return draft
    best: dict[int, Claim] = {}
    for evidence in (quote.evidence[0] for quote in quotes if "\n" not in quote.text):
        best.setdefault(evidence.source, Claim(text=evidence.quote, evidence=(evidence,), listed=True))
    return replace(draft, sections=(*draft.sections, Section(heading=RELATED_WORK, claims=(*best.values(),))))
