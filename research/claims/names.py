"""Finds the names in a text by their capitals."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from research.claims.surroundings import Surroundings
from research.claims.vocabulary import fold, units, vocabulary
from research.claims.wording import Text
from research.text.languages import language

WORD = regex.compile(r"(?:\p{Lu}\.){2,}|[\p{Latin}\p{Mn}]+|[^\W\d_\p{Latin}]+")

_WITHIN_A_NAME = regex.compile(r"[ -]|(?<=\b\p{Lu})\. |(?<=\b[OD])'")
_OPENS = regex.compile(r"""(?r)(?:^[\W\d]*|[:|•]\W*|["“„«(]|\s')$""")
_PLURAL = regex.compile(r"[^aiuos]s$")
_SINGULAR_VERB = regex.compile(r"$|[.,]|'s\b| (?:is|was|has|does|\(|\p{Ll}+[^s]s\b)")
_DESCRIBES = regex.compile(
    r" (?:of|are|were|have|the|an?)\b|-\p{Ll}"
    r"| (?!and|also|who|that|which|\w+ly)\p{Ll}+ (?:is|are|was|were|have|can|may)\b"
)
_ITEM_BEFORE = regex.compile(r"(?r)\p{Lu}\p{L}*(?:,|,? and|,? or) (?:the )?$")
_ITEM_AFTER = regex.compile(r"(?:,|,? and|,? or) (?:the )?\p{Lu}")
_GERMAN_DETERMINER = regex.compile(
    r"(?ir)(?:\b(?:d[eia][ermns]|k?ein|[aiv]o?m|zu[mr]|beim|ins|pro)|\d|\b\p{Ll}{3,}e[mnrs]?) $"
)
_GERMAN_VERB = regex.compile(r"\b(?:wurden?|\w+[^s]te|gegen|neben|zwischen|unter|oder|über) $")
_ARABIC_PARTICLE = regex.compile(r"^[وفبل](?=...)")


@dataclass(frozen=True)
class Name:
    text: str
    words: tuple[str, ...]
    surroundings: Surroundings
    is_certain: bool
    """Not so a first word like Forbes or Manning, which has the form of a common word."""
    is_in_a_list: bool


def capitalised_names(text: Text, *, is_heading: bool = False) -> Iterator[Name]:
    for sentence in text.sentences:
        in_title_case = is_heading and _is_in_title_case(sentence, text.language)
        for run in _runs(sentence):
            if kept := _named_part(run, text.language, in_title_case):
                yield name_at(kept, sentence, text.language)


def name_at(run: list[regex.Match[str]], sentence: str, code: str) -> Name:
    start, end = run[0].start(), run[-1].end()
    text, before, after = sentence[start:end], sentence[:start], sentence[end:]
    is_lone_opener = len(run) == 1 and text.istitle() and "." not in text and _OPENS.search(before)
    reads_as_a_noun = (_PLURAL.search(text) and not _SINGULAR_VERB.match(after)) or _DESCRIBES.match(after)
    return Name(
        text=text,
        words=tuple(word[0].replace(".", "") for word in run),
        surroundings=Surroundings.of(sentence, start, end),
        is_certain=not (is_lone_opener and (reads_as_a_noun or looks_common(text, code))),
        is_in_a_list=bool(_ITEM_BEFORE.search(before) or _ITEM_AFTER.match(after)),
    )


def is_ordinary(word: str, code: str) -> bool:
    known, plain = vocabulary(code), fold(word)
    tables = (known.ordinary, known.cardinals, known.ordinals, known.amounts, known.scales, units())
    is_little = word.lower() in language(code).stop_words and not (word.isupper() and len(word) > 1)
    return len(word) == 1 or is_little or any(plain in table for table in tables)


def without_particle(word: str) -> str:
    """Arabic joins "and", "in" and "for" to the word after them."""
    return _ARABIC_PARTICLE.sub("", word)


def _runs(sentence: str) -> Iterator[list[regex.Match[str]]]:
    run: list[regex.Match[str]] = []
    for word in WORD.finditer(sentence):
        has_capital = any(map(str.isupper, word[0]))
        if run and not (has_capital and _WITHIN_A_NAME.fullmatch(sentence, run[-1].end(), word.start())):
            yield run
            run = []
        if has_capital:
            run.append(word)
    if run:
        yield run


def _named_part(run: list[regex.Match[str]], code: str, in_title_case: bool) -> list[regex.Match[str]]:
    if in_title_case:
        return [word for word in run if not (word[0].istitle() and looks_common(word[0], code))]
    if code == "de" and len(run) > 1 and run[0][0].lower() in language(code).stop_words:
        run = run[1:]  # what follows an opening article is a noun like any other
    first = run[0]
    if not first[0].istitle() or "." in first[0]:
        return run
    before = first.string[: first.start()]
    if code == "de" and _is_german_noun(run, before):
        return run[1:]
    return run[1:] if _OPENS.search(before) and not _opens_with_a_name(run, code) else run


def _opens_with_a_name(run: list[regex.Match[str]], code: str) -> bool:
    """Any word has a capital there, so its form must tell."""
    first = run[0]
    if first[0].lower() in language(code).stop_words:
        return False
    if len(run) > 1 and code == "de":
        return not looks_common(first[0], code)
    if len(run) > 1:
        return not regex.search("(?:ing|ed|ly)$", first[0]) or is_ordinary(first[0], code)
    return code in ("en", "de") and not is_ordinary(first[0].removesuffix("s"), code)


def looks_common(word: str, code: str) -> bool:
    return (
        is_ordinary(word, code)
        or is_ordinary(word.removesuffix("s"), code)
        or bool(vocabulary(code).ending.search(fold(word)))
    )


def _is_german_noun(run: list[regex.Match[str]], before: str) -> bool:
    is_determined = _GERMAN_DETERMINER.search(before) and not _GERMAN_VERB.search(before)
    return bool(is_determined) or (len(run) == 1 and looks_common(run[0][0], "de"))


def _is_in_title_case(sentence: str, code: str) -> bool:
    long_words = [word for word in WORD.findall(sentence) if word.lower() not in language(code).stop_words]
    return len(long_words) > 1 and all(word[0].isupper() for word in long_words)
