"""How well one passage answers one question."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from research.evidence.asking import Ask, names_in
from research.evidence.passages import Paragraph, Passage
from research.text.index import Vocabulary
from research.text.sentences import introduces, is_question, is_statement
from research.text.tokens import Tokeniser, is_unspaced, words

# What a word of the question is worth, by where it stands. In the passage itself it is worth 1.
IN_HEADING, IN_SENTENCE_BEFORE, IN_TITLE, IN_PARAGRAPH, NEARBY = 0.75, 0.6, 0.6, 0.45, 0.2
IN_WHAT_IT_ANNOUNCES, AS_ANOTHER_WORD = 0.8, 0.7

# What adds to a passage's score, beside the share of the question that it covers.
PARAGRAPH_RANK, PHRASING, WHOLE_PHRASE, SHAPE, TOPIC, OPENING = 0.25, 0.2, 0.1, 0.2, 0.45, 0.05

# The share of a question that an answer must hold, and what counts for and against it.
ENOUGH, _AT_HAND, _UNKNOWN_NAME = 0.39, 0.75, 0.15

_FEW_TERMS, _VERY_FEW_TERMS = 5, 2
_HELD = IN_TITLE * AS_ANOTHER_WORD  # less is another word for it, somewhere else in the paragraph
_NAME_WITHIN = 6  # words
_UNFIT, _CONVINCING, _COMPLETE = 0.85, 0.72, 0.9
_BACKGROUND_SHARE = {True: 1.1, False: 0.15}  # of the question's own weight, by whether it refers back
_ODD_BIGRAM = 0.3  # an unknown pair of characters most often straddles two words
_LONG_SENTENCE, _SHORT_SENTENCE = 400, 2
_YEAR = regex.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)|\d(?:th|st|nd|rd)\b|世纪|القرن|Jahrhundert")
_PROPER_NAME = regex.compile(r"\b\p{Lu}\p{Ll}")
_DEFINES = regex.compile(
    r"^(?P<subject>.{1,80}?) (?:is|are|was|means|refers to|\w{3,}s) (?:an?|the|to|\w+ed)\b"
)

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
    answers: bool
    via: Passage | None = None
    """The first hop: the passage that names what this one is about."""
    opens_the_answer: bool = False
    """It opens a section whose heading is the question."""

    def strays_from(self, best: "Match") -> bool:
        """It drops something that a convincing answer holds, or hops on from one that is complete."""
        hops_on = self.via is not None and best.via is None and best.coverage >= _COMPLETE
        return hops_on or (best.coverage >= _CONVINCING and not self.held >= best.held)


class Scales:
    """A question's terms, each with its weight and the words that may stand for it."""

    def __init__(
        self, ask: Ask, index: Vocabulary, tokeniser: Tokeniser, unheard_of: Sequence[Collection[str]] = ()
    ) -> None:
        """`unheard_of` are the long names whose words stand together in no source."""
        self.ask = ask
        self._unheard_of = unheard_of
        self._tokeniser = tokeniser
        self.weights = _weights(ask, index)
        groups = [set(tokeniser.terms(group)) for group in tokeniser.language.synonyms]
        self._stand_ins = {
            term: index.relatives(term).union(*(group for group in groups if term in group))
            for term in self.weights
        }
        self._has_unknown_name = any(not (name in index or self._stand_ins[name]) for name in ask.names)
        self._wants_a_figure = ask.kind in ("quantity", "time")
        self._surroundings: dict[Paragraph, Credits] = {}

    @property
    def search_terms(self) -> list[str]:
        return [*self.weights, *sorted(set().union(*self._stand_ins.values()))]

    def found_in(self, terms: Collection[str], worth: float = 1) -> dict[str, float]:
        present = terms if isinstance(terms, frozenset) else set(terms)
        return {
            term: worth if term in present else worth * AS_ANOTHER_WORD
            for term, stand_ins in self._stand_ins.items()
            if term in present or not stand_ins.isdisjoint(present)
        }

    def share(self, credits: Credits) -> float:
        return sum(self.weights[term] * credit for term, credit in credits.items())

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

    def merit(self, passage: Passage) -> float:
        """What speaks for a passage beside the question's words being in it."""
        paragraph, pairs = passage.paragraph, self.ask.pairs
        phrasing = len(pairs.intersection([*pairwise(passage.terms), *pairwise(paragraph.heading_terms)]))
        topic = self.topic(paragraph)
        opens = paragraph.depth == 0 and passage.position == 0
        return (
            PHRASING * phrasing / max(len(pairs), 1)
            + WHOLE_PHRASE * any(pairs >= set(pair) for pair in pairwise(pairwise(passage.terms)))
            + SHAPE * self.has_the_shape(passage) * (2 if self.ask.kind == "list" else 1)
            + TOPIC * topic
            + OPENING * opens * (1 + 6 * topic * (self.ask.kind in ("definition", "reason")))
        )

    def fitness(self, passage: Passage, credits: Credits) -> float:
        """A factor, below 1 for a passage that lacks something wanted, is dated or digresses."""
        language = self._tokeniser.language
        digresses = self.ask.kind == "method" and bool(language.side_case.search(passage.text))
        lacks_a_figure = self._wants_a_figure and not self.has_the_shape(passage)
        is_dated = self.ask.about_now and bool(language.about_then.search(passage.text))
        lacks_a_name = not credits.keys() >= self.ask.names
        faults = lacks_a_figure + is_dated + digresses + self._lacks_a_side(passage) + lacks_a_name / 2
        return math.pow(_UNFIT, faults)

    def is_answered_by(self, passage: Passage, credits: Credits) -> bool:
        """Enough of the question is there, and of a follow-up, enough of what is newly asked."""
        page = passage.page
        if len(self.weights) <= _FEW_TERMS:  # a few words meet by chance, so more is asked of them
            on_the_page = self.found_in(page.vocabulary).keys() | credits.keys()
            wants_a_name = self.ask.kind == "name" and len(self.weights) <= _VERY_FEW_TERMS
            if (wants_a_name and not self._gives_a_name(passage)) or not on_the_page >= self.ask.names:
                return False
        credits = best_of(credits, self._at_hand(passage.paragraph))
        words_lacking = (len(set(name) - credits.keys()) for name in self._unheard_of)
        doubt = _UNKNOWN_NAME * max([self._has_unknown_name, *words_lacking])
        own = sum(self.weights[term] for term in self.ask.terms)
        own_found = self.share({term: credits.get(term, 0) for term in self.ask.terms})
        return self.share(credits) - doubt >= ENOUGH and own_found >= ENOUGH * own

    def topic(self, paragraph: Paragraph) -> float:
        """How nearly the paragraph's heading, or else its page's title, is the question."""
        title = paragraph.page.title_terms
        heading = self.is_about(paragraph.heading_terms, self.found_in(title))
        return max(heading, (0.5 if self._wants_a_figure else 0.75) * self.is_about(title)) ** 2

    def has_the_shape(self, passage: Passage) -> bool:
        """It looks like an answer of the kind that is wanted: a number, a date, a name, a reason."""
        text = passage.text
        match self.ask.kind:
            case "time":
                return bool(_YEAR.search(text))
            case "name":
                names = " ".join(name for name in names_in(text[1:]) if _PROPER_NAME.search(name))
                return not self.weights.keys() >= set(self._tokeniser.terms(names))
            case "definition":
                subject = self._tokeniser.terms(found["subject"]) if (found := _DEFINES.match(text)) else []
                return self.is_about(subject) > 0.5
            case "yes_or_no":
                return self.is_about(passage.terms) > 0.6
            case "comparison" if self._lacks_a_side(passage):
                return False
            case kind:
                pattern = self._tokeniser.language.answers.get(kind or "")
                return bool(pattern and pattern.search(text))

    def is_about(self, terms: Collection[str], understood: Credits | None = None) -> float:
        """High when these few words are the question's, and the question is these words."""
        found = self.found_in(terms)
        return self.share(best_of(found, understood or {})) * math.sqrt(
            min(1, len(found) / max(len(set(terms)), 1))
        )

    def _lacks_a_side(self, passage: Passage) -> bool:
        return any(side.isdisjoint(self._tokeniser.whole_words(passage.text)) for side in self.ask.sides)

    def _gives_a_name(self, passage: Passage) -> bool:
        """A name that was not asked stands close to what is asked of it, as in "built by Voss"."""
        if passage.paragraph.block.kind == "code":
            return False
        deed = self.weights.keys() - self.ask.names or self.weights.keys()
        said, terms = words(passage.text), self._tokeniser.terms
        for place, word in enumerate(said):
            is_a_name = word.istitle() and word.isalpha() and word.lower() not in passage.page.common_words
            if is_a_name and not self.weights.keys() >= set(terms(word)):
                reach = _NAME_WITHIN if place else 1  # any word has a capital at the start
                around = terms(" ".join(said[max(place - reach, 0) : place + reach + 1]))
                if not deed.isdisjoint(self.found_in(around)):
                    return True
        return False

    def _at_hand(self, paragraph: Paragraph) -> Credits:
        return best_of(
            self.found_in(paragraph.vocabulary, _AT_HAND if paragraph.is_prose else NEARBY),
            self.found_in(paragraph.page.title_terms, _AT_HAND),
        )

    def around(self, paragraph: Paragraph) -> Credits:
        if paragraph not in self._surroundings:
            neighbours = filter(None, map(paragraph.neighbour, (-1, 1)))
            self._surroundings[paragraph] = best_of(
                self.found_in(paragraph.heading_terms, IN_HEADING),
                self.found_in(paragraph.page.title_terms, IN_TITLE),
                self.found_in(paragraph.vocabulary, IN_PARAGRAPH if paragraph.is_prose else NEARBY),
                *(self.found_in(each.vocabulary, NEARBY) for each in neighbours),
            )
        return self._surroundings[paragraph]


def best_of(*several: Credits) -> Credits:
    best: dict[str, float] = {}
    for credits in several:
        for term, credit in credits.items():
            best[term] = max(credit, best.get(term, 0))
    return best


def readability(passage: Passage) -> float:
    """1 for a whole sentence or a table's row, less for what reads badly alone, 0 for what says nothing."""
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
    return ends_well and not regex.match(r"\p{Ll}+\b(?![_(.\d])|[,;:)]", text)


def _weights(ask: Ask, index: Vocabulary) -> dict[str, float]:
    def shares(terms: Iterable[str], total: float) -> dict[str, float]:
        raw = {
            term: index.rarity(term) * (_ODD_BIGRAM if is_unspaced(term) and term not in index else 1)
            for term in terms
        }
        whole = sum(raw.values())
        return {term: total * weight / whole for term, weight in raw.items()}

    background = _BACKGROUND_SHARE[ask.refers_back] if ask.background else 0
    total = background + bool(ask.terms) or 1
    return shares(ask.terms, 1 / total) | shares(ask.background, background / total)
