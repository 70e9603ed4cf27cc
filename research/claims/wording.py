"""A claim and its passages, made ready for comparing."""

import unicodedata
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import regex

from research.claims.vocabulary import fold
from research.text.languages import detect, language
from research.text.sentences import split_sentences
from research.text.tokens import tokeniser_for, words

_MARKER = regex.compile(r"\[\d{1,3}(?:\s?[,–-]\s?\d{1,3})*\]")
_INVISIBLE = regex.compile(r"[\p{Cf}ـ]|(?<=\p{Arabic})\p{Mn}+")
_FOREIGN_DIGIT = regex.compile(r"[^\P{Nd}0-9]")
_POWER = regex.compile(r"(?<=\d)[⁰¹²³⁴-⁹]+")
_SIGNS = str.maketrans("٫٬−’‘‑‐", ".,-''--")
_LATIN = regex.compile(r"\p{Latin}")


@dataclass(frozen=True)
class Text:
    text: str
    language: str

    @property
    def sentences(self) -> list[str]:
        return [each for line in self.text.splitlines() for each in split_sentences(line)]


@dataclass(frozen=True)
class Sentence:
    text: str
    terms: tuple[str, ...]


class Wording:
    def __init__(self, claim: str, passages: Sequence[str]) -> None:
        said, source = tidy(_MARKER.sub(" ", claim)), tidy("\n".join(passages))
        ours, theirs = _languages(said, source)
        self.claim, self.source = Text(said, ours), Text(source, theirs)
        self.terms = tokeniser_for(ours, single_characters=False).terms

    @property
    def is_translated(self) -> bool:
        return self.claim.language != self.source.language

    @property
    def claim_terms(self) -> tuple[str, ...]:
        return tuple(self.terms(self.claim.text))

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [Sentence(each, tuple(self.terms(each))) for each in self.source.sentences]

    def by_sentence(self) -> Iterator["Wording"]:
        """Each sentence of the claim, against the same passages."""
        for sentence in self.claim.sentences:
            part = copy(self)
            part.claim = Text(sentence, self.claim.language)
            yield part


def tidy(text: str) -> str:
    """One way to write each digit, sign and letter."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", _POWER.sub(r"^\g<0>", text))
    text = _FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0], 0)), text)
    return _INVISIBLE.sub("", text).translate(_SIGNS)


def is_latin(text: str) -> bool:
    return 2 * len(_LATIN.findall(text)) >= sum(map(str.isalpha, text))


def _languages(claim: str, source: str) -> tuple[str, str]:
    """A short text says little of its language, so it takes the other's unless its own words object."""
    ours, theirs = detect(claim), detect(source)
    if ours == theirs or not (is_latin(claim) and is_latin(source)):
        return ours, theirs
    if _votes(claim, theirs) >= _votes(claim, ours) and _shares_words(claim, source):
        return theirs, theirs
    if _votes(source, ours) >= _votes(source, theirs) and _shares_words(claim, source):
        return ours, ours
    return ours, theirs


def _votes(text: str, code: str) -> int:
    return sum(word in language(code).stop_words for word in words(text.lower()))


def _shares_words(claim: str, source: str) -> bool:
    return not set(words(fold(claim))).isdisjoint(words(fold(source)))
