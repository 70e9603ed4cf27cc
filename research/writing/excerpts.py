"""A passage with what it needs to be read alone: the sentence it leans on, the code it announces."""

from collections.abc import Iterator
from itertools import takewhile

from research.evidence.passages import Paragraph, Passage
from research.evidence.weighing import is_whole, leans_back
from research.text.sentences import introduces, is_question, looks_like_code

_MOST_SENTENCES_BEFORE = 2
_MOST_ITEMS = 10
_LONGEST_ANNOUNCED, _LONGEST_EXAMPLE = 1500, 200
_LARGEST_WHOLE_TABLE = 600
_FIRST_ROWS = 12


def excerpt(passage: Passage) -> list[Passage]:
    if passage.paragraph.block.kind == "table":
        return _rows(passage.paragraph, [passage])
    return [*lead_in(passage), passage, *_announced(passage)]


def stands_alone(passages: list[Passage]) -> bool:
    first, last = next((each for each in passages if each.paragraph.depth >= 0), passages[0]), passages[-1]
    if not first.paragraph.is_prose:
        return first.paragraph.block.kind == "table"
    dangles = last.paragraph.is_prose and introduces(last.text)
    return is_whole(first) and not (leans_back(first) or dangles or points_away(last))


def points_away(passage: Passage) -> bool:
    return passage.paragraph.is_prose and bool(
        passage.page.tokeniser.language.points_away.search(passage.text)
    )


def whole_list(item: Paragraph) -> list[Passage]:
    """Every step of the list that this item is in, with the code between them."""
    first = item
    while (above := first.neighbour(-1)) and above.block.kind in ("item", "code"):
        first = above
    steps = [first]
    while (below := steps[-1].neighbour(1)) and below.block.kind in ("item", "code"):
        steps.append(below)
    passages = [passage for step in steps for passage in step.passages]
    return [*_announcement(first), *passages] if len(steps) <= _MOST_ITEMS else []


def listed_after(paragraph: Paragraph) -> list[Passage]:
    """The list or the table that comes next."""
    below = paragraph.neighbour(1)
    if below and below.block.kind == "table":
        return _rows(below, below.passages[: 1 + _FIRST_ROWS])
    return list(_items(below)) if below and below.block.kind == "item" else []


def section_from(first: Passage, subject: frozenset[str], room: int) -> list[Passage]:
    """A section's opening sentences, or its list. Of a paragraph that only sets the scene, one is enough."""
    paragraph, below = first.paragraph, first.paragraph.neighbour(1)
    if introduces(first.text):
        return [first, *_announced(first)]
    if paragraph.block.kind == "item":
        return list(_items(paragraph))
    sentences = paragraph.passages
    if below and below.block.kind == "paragraph":
        sets_the_scene = subject.isdisjoint(paragraph.vocabulary) and not subject.isdisjoint(below.vocabulary)
        sentences = [*(sentences[:1] if sets_the_scene else sentences), *below.passages]
    opening = [first, *takewhile(is_whole, sentences[1:room])]
    return [passage for each in opening for passage in (each, *_announced(each))]


def following(passage: Passage) -> Passage | None:
    """The next whole sentence of the same paragraph."""
    after = passage.neighbour(1) if passage.paragraph.is_prose else None
    return after if after and is_whole(after) else None


def lead_in(passage: Passage) -> list[Passage]:
    if not passage.paragraph.is_prose or (passage.position == 0 and not is_whole(passage)):
        return _announcement(passage.paragraph)
    if passage.position == 0 and (signature := _signature(passage.paragraph)):
        return signature
    chain = [passage]
    while leans_back(chain[0]) and len(chain) <= _MOST_SENTENCES_BEFORE and (before := _before(chain[0])):
        chain.insert(0, before)
    return chain[:-1]


def _signature(paragraph: Paragraph) -> list[Passage]:
    """An entry of a reference says what a function does, and only the line above says which."""
    is_an_entry = (
        paragraph.depth == 0 and looks_like_code(paragraph.label) and not is_question(paragraph.label)
    )
    if not is_an_entry or set(paragraph.heading_terms[:1]) <= paragraph.vocabulary:
        return []
    return paragraph.page.paragraphs[paragraph.position - 1].passages


def _before(passage: Passage) -> Passage | None:
    if passage.position:
        return passage.neighbour(-1)
    above = passage.paragraph.neighbour(-1)
    return above.passages[-1] if above and above.block.kind == "paragraph" and above.passages else None


def _announcement(paragraph: Paragraph) -> list[Passage]:
    above = paragraph.neighbour(-1)
    while above and above.block.kind == paragraph.block.kind == "item" and not introduces(above.block.text):
        above = above.neighbour(-1)
    return above.passages[-1:] if above and above.is_prose and introduces(above.block.text) else []


def _announced(passage: Passage) -> list[Passage]:
    is_last = passage.paragraph.is_prose and passage.neighbour(1) is None
    below = passage.paragraph.neighbour(1)
    if not (is_last and below):
        return []
    if not introduces(passage.text):
        return below.passages if _is_the_caption_of(below, passage) else []
    if below.block.kind in ("table", "item"):
        return listed_after(passage.paragraph)
    if len(below.block.text) > _LONGEST_ANNOUNCED:
        return []
    return [*below.passages[:2], *_announced(below.passages[:2][-1])]


def _is_the_caption_of(below: Paragraph, passage: Passage) -> bool:
    """A lone sentence above a short example says what that does, with a colon or without."""
    text = below.block.text
    is_an_example = below.block.kind == "code" or (text.endswith(";") and looks_like_code(text))
    is_a_caption = passage.position == 0 and is_whole(passage)
    return is_a_caption and is_an_example and len(text) <= _LONGEST_EXAMPLE and below.depth > 0


def _items(first: Paragraph) -> Iterator[Passage]:
    """The opening sentence of each."""
    for item in first.page.paragraphs[first.position :][:_MOST_ITEMS]:
        if item.block.kind != "item" or item.heading != first.heading or item.block.level < first.block.level:
            return
        if item.block.level == first.block.level:
            yield from item.passages[:1]


def _rows(table: Paragraph, wanted: list[Passage]) -> list[Passage]:
    """A small table is quoted whole. A large one keeps its header and whole rows."""
    if len(table.block.text) <= _LARGEST_WHOLE_TABLE:
        return table.passages
    return list(dict.fromkeys(filter(None, [table.header, *wanted])))
