"""Sections whose heading is the question in another form, as "How it works" is for "How does it work?"."""

from collections.abc import Iterator, Sequence

from research.evidence.asking import Ask, Form, form_of
from research.evidence.passages import Page, Paragraph, Passage
from research.text.sentences import introduces

_WORDS_FOR_EACH_UNASKED = 3
_PERVASIVE = 0.15  # a share of a page's paragraphs
_LONGEST_ANNOUNCEMENT = 80


def openings(ask: Ask, pages: Sequence[Page]) -> Iterator[Passage]:
    """The first passage of each such section, and each line such as "Its advantages are:" above a list."""
    if not ask.form or not ask.form.subject:
        return
    for page in pages:
        for paragraph in page.paragraphs:
            if not (paragraph.is_prose and paragraph.block.text.strip()):
                continue
            if paragraph.depth == 0 and _heads(paragraph, ask.form, ask.names):
                yield paragraph.passages[0]
            elif introduces(paragraph.block.text) and _announces(paragraph, ask.form):
                yield paragraph.passages[-1]


def _heads(paragraph: Paragraph, asked: Form, names: frozenset[str]) -> bool:
    page = paragraph.page
    for heading in filter(None, (paragraph.label, paragraph.heading)):
        form = form_of(heading, page.tokeniser)
        if form and form.name == asked.name:
            initials = page.known_as - page.title_terms
            named = form.subject - initials if initials.isdisjoint(asked.subject) else form.subject
            subject = named or page.subject - page.tokeniser.class_terms
            unsaid = asked.subject - subject - page.known_as
            is_no_narrower = _WORDS_FOR_EACH_UNASKED * len(subject - asked.subject) <= len(subject)
            is_no_wider = unsaid <= names and all(_pervades(name, page) for name in unsaid)
            return bool(subject) and is_no_narrower and is_no_wider
    return False


def _announces(paragraph: Paragraph, asked: Form) -> bool:
    """Such a line seldom names its subject, so the list's first item or the words before it may."""
    line, below = paragraph.passages[-1].text, paragraph.neighbour(1)
    if not (introduces(line) and len(line) <= _LONGEST_ANNOUNCEMENT and below and below.block.kind == "item"):
        return False
    page = paragraph.page
    form = form_of(line, page.tokeniser)
    if not form or form.name != asked.name or not form.subject <= asked.subject:
        return False
    around = paragraph.vocabulary | below.vocabulary | page.title_terms
    return asked.subject <= around and all(_pervades(term, page) for term in asked.subject)


def _pervades(term: str, page: Page) -> bool:
    """The page is so plainly about it that a heading need not say so."""
    mentions = sum(term in paragraph.vocabulary for paragraph in page.paragraphs)
    return term in page.title_terms or mentions >= _PERVASIVE * len(page.paragraphs)
