"""The one tokeniser: stems, Arabic without its affixes, CJK bigrams, and identifiers whole and in parts."""

import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain

import regex
import Stemmer

from research.text.languages import language

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_WORD = regex.compile(rf"\d+(?:[.,]\d+)+|[{_UNSPACED}]+|[^\W{_UNSPACED}]+(?:-[a-z]+\b|\+\+|(?<=\b\w)\#)?")
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_IS_HAN = regex.compile(r"\p{Han}")
_IS_ARABIC = regex.compile(r"\p{Arabic}")
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Arabic}ـ]\p{Mn}*)\p{Mn}|ـ")
_THOUSANDS = regex.compile(r",(?=\d{3}\b)")
_ARABIC_FORMS = str.maketrans("ىةٱ٠١٢٣٤٥٦٧٨٩", "يها0123456789")
_ARABIC_PREFIX = regex.compile(r"^(?:[وف]?(?:[بك]?ال|لل)(?=..)|و(?=...))")
_ARABIC_SUFFIX = regex.compile(r"(?<=...)(?:ات|ون|ين|ان|يه|ها|هم|ه|ي|ا|ت)+$")
_MOST_REMEMBERED = 60_000  # texts and their terms, of which a Chinese clause has dozens
_LONGEST_REMEMBERED = 40


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def is_unspaced(word: str) -> bool:
    """It is in a script that puts no spaces between words."""
    return not word.isascii() and bool(_IS_UNSPACED.match(word))


class _Remembered(dict[str, tuple[str, ...]]):
    def __init__(self, analyse: Callable[[str], tuple[str, ...]]) -> None:
        self._analyse = analyse
        self._size = 0

    def __missing__(self, text: str) -> tuple[str, ...]:
        terms = self._analyse(text)
        if self._size >= _MOST_REMEMBERED:
            self.clear()  # the common words are soon back
            self._size = 0
        if len(text) <= _LONGEST_REMEMBERED:
            self[text] = terms
            self._size += 1 + len(terms)
        return terms


class Tokeniser:
    """It remembers the words that it has seen, so share one through `tokeniser_for`."""

    def __init__(self, code: str, *, single_characters: bool = True) -> None:
        """A Chinese character alone helps to find a passage, but says too little to support a claim."""
        self.language = language(code)
        self._single_characters = single_characters
        self._stemmer = Stemmer.Stemmer(self.language.stemmer, 0)
        self._stop_words = {_plain(word) for word in self.language.stop_words}
        self._of_word = _Remembered(self._analyse)
        self._of_stretch = _Remembered(self._analyse_stretch)
        self.class_terms = frozenset(self.terms(self.language.class_words))
        self.light_terms = frozenset(self.terms(self.language.light_words))
        self.synonyms: dict[str, set[str]] = {}
        for group in map(self.terms, self.language.synonyms):
            for term in group:
                self.synonyms.setdefault(term, set()).update(group)

    def terms(self, text: str) -> list[str]:
        return list(chain.from_iterable(map(self._of_stretch.__getitem__, text.split())))

    def whole_words(self, text: str) -> frozenset[str]:
        """One term a word, so that `log` is not found in `redo_log` or in `redo-log`."""
        return frozenset(term for word in words(text) for term in self._whole(word))

    def _whole(self, word: str) -> list[str]:
        return self.terms(word) if is_unspaced(word) else self.terms(word.replace("-", "_"))[:1]

    def _analyse_stretch(self, stretch: str) -> tuple[str, ...]:
        """What stands between two spaces. Looking that up is quicker than finding its words again."""
        if stretch.isascii() and stretch.isalpha():
            return self._analyse(stretch)
        return tuple(chain.from_iterable(map(self._of_word.__getitem__, words(stretch))))

    def _analyse(self, word: str) -> tuple[str, ...]:
        plain = _plain(word)
        if is_unspaced(word):
            return tuple(self._grams(word)) or (word,)
        if "-" in word:  # run-time is also runtime
            return (*self.terms(word.replace("-", " ")), *self.terms(word.replace("-", "")))
        is_acronym = word.isupper() and len(word) > 1  # such as WHO, or SQL's NOT
        if not plain or (plain in self._stop_words and not is_acronym):
            return ()
        if plain[:1].isdigit():
            return (_THOUSANDS.sub("", plain),)
        if "_" in plain:
            parts = [term for part in plain.split("_") for term in self.terms(part)]
            return (plain, *parts) if parts else ()
        if not plain.isascii() and _IS_ARABIC.match(plain):
            if plain[0] == "و" and plain[1:] in self._stop_words:
                return ()
            return (_ARABIC_SUFFIX.sub("", _ARABIC_PREFIX.sub("", plain)),)
        return (self._stemmer.stemWord(plain),)

    def _grams(self, run: str) -> Iterator[str]:
        for place, character in enumerate(run):
            if self._single_characters and _IS_HAN.match(character):
                yield character
            if place + 1 < len(run):
                yield run[place : place + 2]


@cache
def tokeniser_for(code: str, *, single_characters: bool = True) -> Tokeniser:
    return Tokeniser(code, single_characters=single_characters)


def _plain(word: str) -> str:
    if word.isascii():
        return word.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", word.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_ARABIC_FORMS)
