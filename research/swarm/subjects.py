"""Which of the compared things a passage is about."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import regex

from research.claims.names import capitalised_names
from research.claims.wording import Text
from research.evidence.passages import Paragraph, Passage
from research.evidence.pool import Pool
from research.evidence.weighing import leans_back
from research.report import Evidence
from research.swarm.names import Names, kind_of, words_of
from research.text.languages import detect

# Words that join one subject to the next, that open a clause with its own, and that set a name aside.
_JOINS = frozenset(["and", "or", "nor", "the", "و", "أو"])
_TURNS = frozenset(["whereas", "while", "but", "بينما", "أما", "لكن"])
_ASIDE = frozenset(["unlike", "like", "than", "compared", "instead", "versus", "except", "بخلاف", "بعكس"])
_REACH = 3  # the words of an opening, those that say what part a name plays, and the sentences looked back on
_PAGES_FOR_A_COMMON_NAME, _SHARE_OF_PAGES = 3, 0.6
_ENOUGH_TO_TELL = 300  # characters of a page, for its language
_LOWER_CASE_WORD = regex.compile(r"\b\p{Ll}+\b")
_PROPER_WORD = regex.compile(r"(?<=[\p{Ll},] )\p{Lu}\p{L}+")
_IS_THE_POINT_OF = regex.compile(r"\b(?:is|was|been|became|as) (?:the )?(\w+(?: \w+)?) of(?: the)?$")

Things = frozenset[str]


class Subjects:
    """Slow: use it off the event loop."""

    def __init__(self, things: Sequence[str], points: Sequence[str], pool: Pool) -> None:
        self.names = Names(things, pool)
        self._pool = pool
        self._terms = pool.tokeniser.terms
        self._asked = set(self._terms(" ".join([*things, *points])))
        self._kind = set(self._terms(kind_of(things)))

    def of(self, passage: Passage) -> Things:
        """A name that is also a word needs its kind close by: DELETE is a statement as well as a mode."""
        paragraph, things = passage.paragraph, self._inherited(passage)
        if self._kind and self._kind.isdisjoint([*paragraph.terms, *paragraph.heading_terms]):
            return frozenset(each for each in things if each.lower() not in self._ordinary_words)
        return things

    def of_evidence(self, evidence: Evidence) -> Things:
        paragraphs = self._pool.pages[evidence.source - 1].paragraphs
        return frozenset(
            thing
            for paragraph in paragraphs
            if paragraph.start < evidence.end and evidence.start < paragraph.start + len(paragraph.block.text)
            for passage in paragraph.passages
            if evidence.start <= paragraph.start + passage.start < evidence.end
            for thing in self.of(passage)
        )

    def of_section(self, paragraph: Paragraph) -> Things:
        """One thing at most: under a heading that names two, a sentence may be about either."""
        for heading in (paragraph.label, paragraph.heading, paragraph.page.document.title):
            if named := self.names.in_text(heading):
                return named if len(named) == 1 else frozenset()
        return frozenset()

    def opens_with(self, thing: str, passage: Passage) -> bool:
        mentions = self.names.among(words_of(passage.text))
        return any(each.thing == thing and each.start < _REACH for each in mentions)

    def _inherited(self, passage: Passage) -> Things:
        """Naming no subject, it is about what the sentence before is, or its heading, or its page."""
        if (own := self._own(passage.text)) is not None:
            return own
        section = self.of_section(passage.paragraph)
        for earlier in reversed(passage.paragraph.passages[: passage.position][-_REACH:]):
            if (own := self._own(earlier.text)) is None:
                continue
            if leans_back(passage) or any(self.opens_with(thing, earlier) for thing in own):
                return own
            return own & section if own else section
        return section

    def _own(self, sentence: str) -> Things | None:
        """None when it names no subject."""
        said = words_of(sentence)
        capitals = said.copy()  # only those that show a name
        if said and self._opens_with_a_common_word(sentence, said[0]):
            capitals[0] = said[0].lower()
        chosen: list[str] = []
        end, role = 0, ""
        for mention in self.names.among(said):
            gap = capitals[end : mention.start]
            role = _role([word.casefold() for word in gap], role, has_subject=bool(chosen))
            # A name right before one of the things is part of it, as in Apache Kafka.
            if not chosen and self._names_a_stranger(gap[:-1]) and not self._gives_a_point_of(gap):
                return frozenset()
            chosen += [mention.thing] * (role == "subject")
            end = mention.end
        if chosen or self._names_a_stranger(capitals[end:]):
            return frozenset(chosen)
        return None

    def _names_a_stranger(self, opening: Sequence[str]) -> bool:
        """Something that is not compared."""
        names = [word for word in opening[:_REACH] if word[0].isupper()]
        return not set(self._terms(" ".join(names))) <= self._asked | self._common_terms

    def _gives_a_point_of(self, gap: Sequence[str]) -> bool:
        """The stranger is the answer, as in "Doucet is the mayor of Lyon"."""
        point = _IS_THE_POINT_OF.search(" ".join(gap))
        return bool(point and self._asked.issuperset(self._terms(point[1])))

    def _opens_with_a_common_word(self, sentence: str, opener: str) -> bool:
        """A few short pages do not show every word in lower case, so its form must tell as well."""
        if opener.isupper() or opener.lower() in self._ordinary_words:
            return not opener.isupper()
        named = (name for name in capitalised_names(Text(sentence, self._language)) if name.is_certain)
        is_a_name = opener in self._proper_words or any(name.words[0] == opener for name in named)
        return self._language == "en" and not is_a_name

    @cached_property
    def _language(self) -> str:
        return detect(" ".join(page.document.text[:_ENOUGH_TO_TELL] for page in self._pool.pages))

    @cached_property
    def _proper_words(self) -> set[str]:
        """Those with a capital in mid-sentence."""
        return {word for page in self._pool.pages for word in _PROPER_WORD.findall(page.document.text)}

    @cached_property
    def _ordinary_words(self) -> set[str]:
        return {word for page in self._pool.pages for word in _LOWER_CASE_WORD.findall(page.document.text)}

    @cached_property
    def _common_terms(self) -> set[str]:
        """A name that most pages hold is the setting, as SQLite is of its journal modes."""
        pages = Counter(term for page in self._pool.pages for term in page.vocabulary)
        needed = max(_PAGES_FOR_A_COMMON_NAME, _SHARE_OF_PAGES * len(self._pool.pages))
        return {term for term, count in pages.items() if count >= needed}


def _role(gap: Sequence[str], last: str, *, has_subject: bool) -> str:
    """What part a name plays, by the words since the name before it: `subject`, `aside` or `other`."""
    before = gap[-_REACH:]
    if not _ASIDE.isdisjoint(before):
        return "aside"
    if last and _JOINS.issuperset(gap) and (last != "aside" or set(gap) - {"the"}):
        return last
    return "subject" if not has_subject or not _TURNS.isdisjoint(before) else "other"
