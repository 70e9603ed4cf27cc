"""Findings, grouped under the headings that their sources gave them."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from config.phrases import verbatim
from research.evidence.passages import Page, Paragraph, Passage
from research.report import Section
from research.text.sentences import is_question
from research.writing.claims import Quoter
from research.writing.excerpts import excerpt, stands_alone

EXCERPTS_IN_A_SECTION = 3

_SHARE_OF_A_PAGE = 0.6
_LONGEST_HEADING = 100
_SAYS_NOTHING = frozenset(
    ["introduction", "overview", "summary", "description", "details", "notes", "abstract"]
)


@dataclass
class _Group:
    heading: str
    passages: list[Passage]
    excerpts: int = 0


def grouped(passages: Iterable[Passage], quoter: Quoter, at_most: int) -> tuple[Section, ...]:
    """`passages` come best first, and so do the sections. No page crowds out the others."""
    passages = list(passages)
    page_count = len({passage.page for passage in passages})
    from_a_page = math.ceil(at_most * _SHARE_OF_A_PAGE) if page_count > 1 else at_most
    groups: dict[str, _Group] = {}
    opened: Counter[Page] = Counter()
    for passage in passages:
        heading = heading_of(passage.paragraph)
        group = groups.get(heading.casefold())
        has_room = len(groups) < at_most and opened[passage.page] < from_a_page
        if not (group.excerpts < EXCERPTS_IN_A_SECTION if group else has_room):
            continue
        if taken := take_whole(passage, quoter):
            opened[passage.page] += group is None
            group = groups.setdefault(heading.casefold(), _Group(heading, []))
            group.passages += taken
            group.excerpts += 1
    return tuple(section(group.heading, group.passages, quoter) for group in groups.values())


def section(heading: str, passages: list[Passage], quoter: Quoter) -> Section:
    return Section(heading=verbatim(heading), claims=quoter.claims(in_reading_order(passages)))


def take_whole(passage: Passage, quoter: Quoter) -> list[Passage]:
    """Its excerpt, if that is new and can be read alone."""
    passages = excerpt(passage)
    overlaps = any(quoter.has(each) for each in passages if each is not passage.paragraph.header)
    return quoter.take(passages) if stands_alone(passages) and not overlaps and quoter.is_new(passage) else []


def in_reading_order(passages: list[Passage]) -> list[Passage]:
    pages = list(dict.fromkeys(passage.page for passage in passages))
    return sorted(passages, key=lambda each: (pages.index(each.page), each.paragraph.position, each.position))


def heading_of(paragraph: Paragraph) -> str:
    title = paragraph.page.document.title or paragraph.page.url
    candidates = (paragraph.label if is_question(paragraph.label) else "", paragraph.heading, paragraph.label)
    return next((each for each in candidates if _can_head_a_section(each)), title[:_LONGEST_HEADING])


def _can_head_a_section(text: str) -> bool:
    return (
        len(text) <= _LONGEST_HEADING
        and sum(map(str.isalpha, text)) > 1
        and text.casefold() not in _SAYS_NOTHING
    )
