"""How much of one question a passage and its surroundings hold."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from operator import mul

import regex

from research.evidence.asking import Ask, names_in
from research.evidence.passages import Paragraph, Passage
from research.text.index import Vocabulary
from research.text.sentences import introduces, is_question, is_statement
from research.text.tokens import Tokeniser, is_unspaced

# What a word of the question is worth, by where it stands. In the passage itself it is worth 1.
IN_HEADING, IN_SENTENCE_BEFORE, IN_TITLE, IN_PARAGRAPH, NEARBY = 0.75, 0.6, 0.6, 0.45, 0.2
IN_WHAT_IT_ANNOUNCES, AS_ANOTHER_WORD = 0.8, 0.7

ENOUGH = 0.39
"""The support of a passage that may be part of an answer."""

_HELD = IN_TITLE * AS_ANOTHER_WORD  # less is another word for it, somewhere else in the paragraph
_CONVINCING, _COMPLETE = 0.72, 0.9
_BACKGROUND_SHARE = {True: 1.1, False: 0.15}  # of the question's own weight, by whether it refers back
_LIGHT = 0.4  # of its weight, for a word that is said in passing
_ODD_BIGRAM = 0.3  # an unknown pair of characters most often straddles two words
_BY_LENGTH, _LONG_WORD = 0.3, 8  # a long word tends to be rare, which a few sources cannot show
_LONG_SENTENCE, _SHORT_SENTENCE = 400, 2
_YEAR = regex.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)|\d(?:th|st|nd|rd)\b|世纪|القرن|Jahrhundert")
_BEGINS_MIDWAY = regex.compile(r"\p{Ll}+\b(?![_(.\d])|[,;:)]")
_PROPER_NAME = regex.compile(r"\b\p{Lu}\p{Ll}")
_DEFINES = regex.compile(r"^(.{1,80}?) (?:is|are|was|means|refers to|\w{3,}s) (?:an?|the|to|\w+ed)\b")

Credits = Mapping[str, float]


@dataclass(frozen=True)
class Match:
    passage: Passage
    score: float
    """For ordering the matches of one question."""
    coverage: float
    """The share of the question that the passage and its surroundings hold, from 0 to 1."""
    held: frozenset[str]
    """The question's weightier terms that are in it or close by."""
    credits: Credits
    support: float
    via: Passage | None = None
    """The first hop: the passage that names what this one is about."""
    opens_the_answer: bool = False
    """It opens a section whose heading is the question."""

    @property
    def answers(self) -> bool:
        return self.support >= ENOUGH

    def strays_from(self, best: "Match") -> bool:
        """It drops something that a convincing answer holds, or hops on from one that is complete."""
        hops_on = self.via is not None and best.via is None and best.coverage >= _COMPLETE
        return hops_on or (best.coverage >= _CONVINCING and not self.held >= best.held)


class Scales:
    """A question's terms, each with its weight and the words that may stand for it."""

    def __init__(self, ask: Ask, index: Vocabulary, tokeniser: Tokeniser) -> None:
        self.ask = ask
        self.tokeniser = tokeniser
        self.weights = self._weights(index)
        self._stand_ins = {
            term: {*index.relatives(term), *tokeniser.synonyms.get(term, ())} for term in self.weights
        }
        self._compounds = [
            (compound, parts & self.weights.keys()) for compound, parts in ask.compounds if compound in index
        ]
        for compound, parts in self._compounds:
            for term in parts:
                self._stand_ins[term].add(compound)
        self._implied = {
            term: 1 for term in ask.terms if term in ask.setting or term in tokeniser.class_terms
        }
        self._topics: dict[Paragraph, float] = {}
        self._shares: dict[Paragraph, float] = {}
        self._surroundings: dict[Paragraph, Credits] = {}

    @property
    def search_terms(self) -> list[str]:
        return [*self.weights, *sorted(set().union(*self._stand_ins.values()))]

    def found_in(self, terms: Collection[str], worth: float = 1) -> dict[str, float]:
        present = terms if isinstance(terms, frozenset) else set(terms)
        found = {
            term: worth if term in present else worth * AS_ANOTHER_WORD
            for term, stand_ins in self._stand_ins.items()
            if term in present or not stand_ins.isdisjoint(present)
        }
        for compound, parts in self._compounds:
            if compound in present:
                found |= dict.fromkeys(parts, worth)
        return found

    def share(self, credits: Credits) -> float:
        return float(sum(map(mul, map(self.weights.__getitem__, credits), credits.values())))

    def stress(self, term: str) -> float:
        """Below 1 for a word that is said in passing, however rare it is in the sources."""
        is_light = term in self.tokeniser.light_terms and term not in self.ask.names  # as SQL's LIKE is not
        return _LIGHT if is_light or term in self.ask.granted else 1

    def passes_over(self, title: str) -> bool:
        """Release notes mention a thing without explaining it, which serves only a question on changes."""
        return not self.ask.about_change and bool(self.tokeniser.language.change_log.search(title))

    def held(self, credits: Credits) -> frozenset[str]:
        light = 0.5 / max(len(self.weights), 1)
        return frozenset(
            term for term, credit in credits.items() if credit >= _HELD and self.weights[term] > light
        )

    def credits(self, passage: Passage) -> Credits:
        paragraph = passage.paragraph
        before = paragraph.header if paragraph.block.kind == "table" else passage.neighbour(-1)
        announced = paragraph.neighbour(1) if introduces(passage.text) else None
        return best_of(
            self.found_in(passage.terms),
            self.found_in(announced.vocabulary if announced else (), IN_WHAT_IT_ANNOUNCES),
            self.found_in(before.terms if before else (), IN_SENTENCE_BEFORE),
            self.around(paragraph),
        )

    def in_prose(self, paragraph: Paragraph) -> float:
        """The share of the question that a paragraph holds. A table's rows do not bear on each other."""
        if paragraph not in self._shares:
            self._shares[paragraph] = paragraph.is_prose * self.share(self.found_in(paragraph.vocabulary))
        return self._shares[paragraph]

    def topic(self, paragraph: Paragraph) -> float:
        """How nearly its heading, the term that it defines or its page's title is the question."""
        if paragraph not in self._topics:
            title = paragraph.page.title_terms
            in_the_title = self.found_in(paragraph.page.known_as)
            self._topics[paragraph] = (
                max(
                    self.is_about(paragraph.heading_terms, in_the_title),
                    self.is_about(paragraph.defined_terms, in_the_title),
                    (0.5 if self.ask.wants_a_figure else 0.75) * self.is_about(title),
                )
                ** 2
            )
        return self._topics[paragraph]

    def has_the_shape(self, passage: Passage) -> bool:
        """It looks like an answer of the kind that is wanted: a number, a date, a name, a reason."""
        text = passage.text
        match self.ask.kind:
            case "time":
                return bool(_YEAR.search(text))
            case "name":
                names = " ".join(name for name in names_in(text[1:]) if _PROPER_NAME.search(name))
                return not self.weights.keys() >= set(self.tokeniser.terms(names))
            case "definition":
                subjects = [*_DEFINES.findall(text), *self.tokeniser.language.christens.findall(text)]
                return any(self.is_about(self.tokeniser.terms(each)) > 0.5 for each in subjects)
            case "yes_or_no":
                return self.is_about(passage.terms) > 0.6
            case "comparison" if self.lacks_a_side(passage):
                return False
            case kind:
                pattern = self.tokeniser.language.answers.get(kind or "")
                return bool(pattern and pattern.search(text))

    def is_about(self, terms: Collection[str], understood: Credits | None = None) -> float:
        """High when these few words are the question's, and the question is these words."""
        if not (found := self.found_in(terms)):
            return 0
        implied = {} if self._implied.keys() >= found.keys() else self._implied
        said = max(len(set(terms) - self.tokeniser.class_terms), 1)
        return self.share(best_of(found, understood or {}, implied)) * math.sqrt(min(1, len(found) / said))

    def _weights(self, index: Vocabulary) -> dict[str, float]:
        def weight(term: str) -> float:
            is_odd = is_unspaced(term) and term not in index
            by_length = math.pow(min(len(term), _LONG_WORD), _BY_LENGTH)
            return index.rarity(term) * by_length * self.stress(term) * (_ODD_BIGRAM if is_odd else 1)

        def shares(terms: Sequence[str], total: float) -> dict[str, float]:
            whole = sum(map(weight, terms))
            return {term: total * weight(term) / whole for term in terms}

        ask = self.ask
        background = _BACKGROUND_SHARE[ask.refers_back] if ask.background else 0
        total = background + bool(ask.terms) or 1
        return shares(ask.terms, 1 / total) | shares(ask.background, background / total)

    def lacks_a_side(self, passage: Passage) -> bool:
        return any(side.isdisjoint(self.tokeniser.whole_words(passage.text)) for side in self.ask.sides)

    def around(self, paragraph: Paragraph) -> Credits:
        if paragraph not in self._surroundings:
            neighbours = filter(None, map(paragraph.neighbour, (-1, 1)))
            self._surroundings[paragraph] = best_of(
                self.found_in(paragraph.heading_terms, IN_HEADING),
                self.found_in(paragraph.page.known_as, IN_TITLE),
                self.found_in(paragraph.vocabulary, IN_PARAGRAPH if paragraph.is_prose else NEARBY),
                *(self.found_in(each.vocabulary, NEARBY) for each in neighbours),
            )
        return self._surroundings[paragraph]


def best_of(*several: Credits) -> Credits:
    best: dict[str, float] = {}
    for credits in several:
        for term, credit in credits.items():
            if credit > best.get(term, -1):
                best[term] = credit
    return best


def readability(passage: Passage) -> float:
    """1 for a whole sentence or a table's row, less for what reads badly alone, 0 for what says nothing."""
    known, place = passage.paragraph.readabilities, passage.position
    if place not in known:
        known[place] = _readability(passage)
    return known[place]


def _readability(passage: Passage) -> float:
    paragraph, text = passage.paragraph, passage.text
    if paragraph.block.kind == "table":
        return 0 if passage is paragraph.header else 0.9
    if paragraph.block.kind == "code":
        return 0.7
    if is_question(text):
        return 0
    if not is_whole(passage):
        return 0.6
    if passage.page.tokeniser.language.points_away.search(text) and not introduces(text):
        return 0.75
    if leans_back(passage):
        return 0.95
    return 0.9 if len(text) > _LONG_SENTENCE or len(passage.terms) < _SHORT_SENTENCE else 1


def leans_back(passage: Passage) -> bool:
    """It cannot be read without the sentence before."""
    language = passage.page.tokeniser.language
    text = passage.text if passage.position else language.turns.sub("", passage.text)
    return passage.paragraph.is_prose and bool(language.leans_back.search(text))


def only_turns(passage: Passage) -> bool:
    """Nothing ties it to the sentence before but a first word such as "However"."""
    language = passage.page.tokeniser.language
    rest = language.turns.sub("", passage.text)
    return rest != passage.text and not language.leans_back.search(rest)


def is_whole(passage: Passage) -> bool:
    text = passage.text
    ends_well = is_statement(text) or (introduces(text) and passage.paragraph.neighbour(1) is not None)
    return ends_well and not _BEGINS_MIDWAY.match(text)
