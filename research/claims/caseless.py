"""Names that no capital shows: in Arabic, in Chinese, and in a claim that leaves its capitals out.

No list holds every name, so they are told by their form and by the words round them. A common word that is
taken for a name costs little: it stands where a name would, and the passage does not have it.
"""

from collections.abc import Iterator
from functools import cache

import regex

from research.claims.names import WORD, Name, is_ordinary, looks_common, name_at, without_particle
from research.claims.places import places
from research.claims.sounds import SPELT_IN_CHINESE
from research.claims.vocabulary import fold, vocabulary
from research.claims.wording import Text, is_latin
from research.text.languages import Pattern

Match = regex.Match[str]

_NO_CAPITALS = regex.compile(r"[\p{Lo}--\p{Latin}]{2}", regex.V1)
_PLURAL = regex.compile(r"[^aiuos]s$")
_ARABIC_COMMON = regex.compile(r"^(?:[وفبك]?ال|لل)|(?:ة|ات|اء|[اً]ً?)$")
# An Arabic word is a root of three or four letters in one of a few moulds, with affixes. A name from
# another language is spelt with a letter for each vowel, and seldom fits.
_ARABIC_WORD = regex.compile(
    r"""(?:[وف]?(?:[بكل]?(?:ال)?|لل|س(?=[يتنا])))
        (?: [يتنام]?(?:ست)?.{2,3} | [يتنام]ت?.(?:[تاوي]?.[اوي]?|.{2}). | .[اوي].. | .ا.و. | [امت]?..[اوي].
          | [ايتنم]?(?:ست|ن)..[اوي]?. | [تم].ا.ي.(?![وي]ن) | ..ا.ي?.(?!ون) | ا.ت.ا. | .{3,4}ا[ءئؤ] | .{4} )
        (?:ي?(?:ه|ات|ون|ين|ان|ت|تان|تين|ا|وا|تا)?|ي)(?:ه|ها|هم|هما|هن|نا|كم)?""",
    regex.VERBOSE,
)
_ARABIC = regex.compile(r"(?![وفبك]?ال|و?لل)\p{Arabic}+(?<!ة|ات|[اء]ئي|اني|تم)")


def caseless_names(text: Text) -> Iterator[Name]:
    for sentence in text.sentences:
        found = _in_chinese(sentence) if text.language == "zh" else _among_words(sentence, text.language)
        yield from (name_at([each], sentence, text.language) for each in found)


def _in_chinese(sentence: str) -> Iterator[Match]:
    yield from _chinese_places().finditer(sentence)
    yield from SPELT_IN_CHINESE.finditer(sentence)
    yield from vocabulary("zh").name_forms.finditer(sentence)


@cache
def _chinese_places() -> Pattern:
    return regex.compile(r"\L<names>", names=[each for each in places("zh") if len(each) > 1])


def _among_words(sentence: str, code: str) -> Iterator[Match]:
    known, in_latin = vocabulary(code), is_latin(sentence)
    introduced = {cue.end() + 1 for cue in known.introduces.finditer(sentence)}
    for word in WORD.finditer(sentence):
        if any(map(str.isupper, word[0])) or is_ordinary(word[0], code):
            continue
        forms = {fold(word[0]), fold(without_particle(word[0]))}
        is_placed = word.start() in introduced or known.name_forms.match(sentence, word.start())
        if (
            forms & known.given_names
            or (code in ("ar", "en") and forms & places(code))
            or (in_latin and _NO_CAPITALS.match(word[0]))
            or (is_placed and _may_be_a_name(word[0], code))
            or is_foreign_to_arabic(word[0])
        ):
            yield word


def _may_be_a_name(word: str, code: str) -> bool:
    return not (looks_common(word, code) or _PLURAL.search(word) or _ARABIC_COMMON.search(word))


def is_foreign_to_arabic(word: str) -> bool:
    return bool(_ARABIC.fullmatch(word)) and not _ARABIC_WORD.fullmatch(fold(word))
