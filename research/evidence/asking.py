"""What a question asks: its parts, its kind, and the words that an answer should hold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from research.text.languages import Language, Pattern, without_links
from research.text.sentences import is_question, split_sentences
from research.text.tokens import Tokeniser, words

_NAME = regex.compile(
    r"(?<![\w'’])\p{Lu}[\w'’&-]*(?:(?: (?:of|the|de|von|van|\p{Lu}\.)){0,2} \p{Lu}[\w'’&-]*)*|\b\w+_\w+"
)
_SEARCH_WORD = regex.compile(r"\w(?:[\w.:/'’-]*\w)?[+#]*")
_CAPITALISED = regex.compile(r"\b[\p{Lu}\d]\w*")
_PHRASE = regex.compile(r"""(?<=["“„«])\w[^"“”«»]* [^"“”«»]+(?=["”“»])|\b[A-Z]{2,}(?: [A-Z]{2,})+\b""")
_FEWEST_WORDS_IN_A_PART = 2
_MOST_KEYWORDS = 16
_READ_AS_ONE = 200


@dataclass(frozen=True)
class Question:
    text: str
    background: str = ""
    """What was said before it, which its pronouns point at."""


@dataclass(frozen=True)
class Form:
    """What a question and a heading can share: that they are on how a subject works, or on its limits."""

    name: str
    subject: frozenset[str]


@dataclass(frozen=True)
class Ask:
    """A question, read for ranking."""

    kind: str | None
    terms: tuple[str, ...]
    pairs: frozenset[tuple[str, str]]
    compounds: tuple[tuple[str, frozenset[str]], ...]
    """Each two neighbouring words as one, like "threadsafe", with the terms that it then stands for."""
    names: frozenset[str]
    """Terms that no synonym or paraphrase can replace."""
    whole_names: tuple[frozenset[str], ...]
    """The same, name by name."""
    capitalised: frozenset[str]
    """The terms of names, figures and German nouns, which an answer seldom rewords."""
    setting: frozenset[str]
    """A name that says where the question is set, as "in SQLite" does. A heading need not repeat it."""
    counted: frozenset[str]
    phrases: tuple[str, ...]
    """What it gives word for word, in lower case: a quotation, or keywords in capitals such as RIGHT JOIN."""
    background: tuple[str, ...]
    refers_back: bool
    about_now: bool
    about_change: bool
    form: Form | None
    sides: tuple[frozenset[str], ...]
    """The whole words of each thing that is compared, without those that all of them share."""
    granted: frozenset[str] = frozenset()
    """The setting, where it goes without saying."""

    def at_home(self) -> "Ask":
        """As it is read among sources that are all on its setting."""
        others = tuple(name for name in self.whole_names if not name <= self.setting)
        return replace(self, names=self.names - self.setting, whole_names=others, granted=self.setting)

    @property
    def wants_a_figure(self) -> bool:
        return self.kind in ("quantity", "time")


def read(question: Question, tokeniser: Tokeniser) -> Ask:
    language = tokeniser.language
    terms = _topic(question.text, tokeniser)
    background = [term for term in _topic(question.background, tokeniser) if term not in terms]
    named = _names_asked(without_links(question.text), language)
    names = [frozenset(tokeniser.terms(name)).intersection(terms) for name in named]

    def terms_of(pattern: Pattern) -> frozenset[str]:
        return frozenset(tokeniser.terms(" ".join(pattern.findall(question.text)))).intersection(terms)

    return Ask(
        kind=kind_of(question.text, language),
        terms=tuple(dict.fromkeys(terms)),
        pairs=frozenset([*pairwise(terms), *pairwise(background)]),
        compounds=tuple(_compounds(question.text, tokeniser)),
        names=frozenset().union(*names),
        whole_names=tuple(filter(None, names)),
        capitalised=terms_of(_CAPITALISED),
        setting=terms_of(language.setting),
        counted=terms_of(language.counted),
        phrases=tuple(found.casefold() for found in _PHRASE.findall(question.text)),
        background=tuple(dict.fromkeys(background)),
        refers_back=refers_back(question, tokeniser),
        about_now=bool(language.about_now.search(question.text)),
        about_change=bool(language.about_change.search(question.text)),
        form=form_of(without_links(question.text), tokeniser),
        sides=_told_apart([tokeniser.whole_words(side.text) for side in sides(question, tokeniser)]),
    )


def form_of(text: str, tokeniser: Tokeniser) -> Form | None:
    for name, pattern in tokeniser.language.forms.items():
        if found := pattern.search(text):
            rest = " ".join([text[: found.start()], *found.groups(""), text[found.end() :]])
            return Form(name, frozenset(_topic(rest, tokeniser)) - tokeniser.class_terms)
    return None


def kind_of(text: str, language: Language) -> str | None:
    text = without_links(text)
    asked = next(filter(is_question, split_sentences(text)), text)
    return next((kind for kind, pattern in language.asks.items() if pattern.search(asked)), None)


def refers_back(question: Question, tokeniser: Tokeniser) -> bool:
    says_little = len(_topic(question.text, tokeniser)) <= 2
    return bool(question.background and (says_little or tokeniser.language.refers_back.search(question.text)))


def parts(question: Question, language: Language) -> list[Question]:
    """Each thing that is asked. Statements around the questions, and earlier parts, are its background."""
    sentences = split_sentences(question.text)
    asked = [each for each in sentences if is_question(each)]
    if not asked or (len(asked) == 1 and len(question.text) <= _READ_AS_ONE):
        asked = [question.text]
    told = [each for each in sentences if not any(each in one for one in asked)]
    background = " ".join([question.background, *told]).strip()
    found: list[Question] = []
    for sentence in asked:
        pieces = language.next_part.split(sentence)
        if any(len(words(piece)) < _FEWEST_WORDS_IN_A_PART for piece in pieces):
            pieces = [sentence]
        for piece in pieces:
            found.append(Question(piece, f"{background} {found[0].text}".strip() if found else background))
    return found


def sides(question: Question, tokeniser: Tokeniser) -> list[Question]:
    """The things that a comparison is between, each as a question about that thing alone."""
    language = tokeniser.language
    if kind_of(question.text, language) != "comparison":
        return []
    things = [" ".join(keywords(piece, tokeniser)) for piece in language.sides.split(question.text)]
    things = [thing for thing in things if thing]
    return [Question(thing, question.text) for thing in things] if len(things) > 1 else []


def joints(question: Question, tokeniser: Tokeniser) -> list[tuple[list[str], list[str]]]:
    """The terms before and after each word such as "or", which may stand between two things."""
    return list(pairwise(map(tokeniser.terms, tokeniser.language.sides.split(question.text))))


def keywords(text: str, tokeniser: Tokeniser) -> list[str]:
    """The words that carry the topic, as they were typed."""
    typed = _SEARCH_WORD.findall(tokeniser.language.topic_of(text))
    return list(dict.fromkeys(word for word in typed if tokeniser.terms(word)))[:_MOST_KEYWORDS]


def names_in(text: str) -> list[str]:
    return _NAME.findall(text)


def _names_asked(text: str, language: Language) -> list[str]:
    if language.stemmer == "german" or text.istitle() or text.isupper():  # capitals mark nothing there
        return []
    return names_in(text[:1].lower() + text[1:])


def _compounds(text: str, tokeniser: Tokeniser) -> Iterator[tuple[str, frozenset[str]]]:
    for pair in pairwise(words(without_links(text).replace("-", " "))):
        joined, apart = tokeniser.terms("".join(pair)), tokeniser.terms(" ".join(pair))
        if len(joined) == 1 and len(apart) == 2:
            yield joined[0], frozenset(apart)


def _told_apart(things: list[frozenset[str]]) -> tuple[frozenset[str], ...]:
    shared = frozenset.intersection(*things) if things else frozenset()
    return tuple(thing - shared for thing in things if thing - shared)


def _topic(text: str, tokeniser: Tokeniser) -> list[str]:
    return tokeniser.terms(tokeniser.language.topic_of(text).replace("-", " "))
