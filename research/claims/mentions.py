"""Whether a text mentions a name: as it stands, inflected, abbreviated, translated or in another script."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise, permutations, takewhile

import regex

from research.claims.caseless import is_foreign_to_arabic
from research.claims.names import (
    WORD,
    Name,
    capitalised_names,
    is_ordinary,
    looks_common,
    name_at,
    without_particle,
)
from research.claims.places import other_names
from research.claims.sounds import SPELT_IN_CHINESE, can_be_sounded, loosely_among, skeletons, sounds_among
from research.claims.vocabulary import fold, vocabulary
from research.claims.wording import Text, is_latin
from research.text.languages import language
from research.text.tokens import is_unspaced

_ENDINGS = regex.compile(
    r"|e?s|[aeoy]|i?ans?|n|s[mt]s?|is[mt]s?|ese|ish|i|ic|en|er|ern|ien|isch\w{0,2}|\p{Cyrillic}{1,3}"
)
_SHORTEST_STEM = 4
_LONG_WORD = 6
_SAME_PLACE = 4  # words in common round two names
_STANDS_FOR = 3  # and round a name and other words
_LINKING = frozenset({"of", "and", "for", "the", "on", "in", "de", "für", "und"})


class Mentions:
    def __init__(self, source: Text, claim_language: str) -> None:
        self._source, self._ours = source, claim_language
        self._written = [word.replace(".", "") for word in WORD.findall(source.text)]
        self._words = {fold(word) for word in self._written}
        self._running = f" {' '.join(map(fold, self._written))} "

    def holds(self, name: Name) -> bool:
        missing = [word for word in name.words if not (is_ordinary(word, self._ours) or self._has(word))]
        for part in (name.words, *pairwise(name.words), *zip(missing)):
            if missing and (self._is_shortened(part) or self._has_other_name(" ".join(part))):
                missing = [word for word in missing if word not in part]
        return not missing or (self._source.language != self._ours and self._may_be_translated(name, missing))

    def displaces(self, name: Name) -> bool:
        """The text has the claim's very wording round another name."""
        place = name.surroundings
        if name.is_in_a_list or all(is_ordinary(word, self._ours) for word in name.words):
            return False
        rivals = [each for each in self._names if place.is_same_place(each.surroundings, _SAME_PLACE)]
        if not rivals or any(rival.words == name.words for rival in rivals):
            return False
        return not any(self._may_be_one(name, rival) for rival in rivals)

    def has_one_in_place_of(self, name: Name) -> bool:
        """Some name is followed by the words that follow this one."""
        following = name.surroundings.after
        is_telling = any(word.isalpha() and not is_ordinary(word, self._ours) for word in following[:1])
        length = 1 if is_telling else 2
        return len(following) >= length and any(
            each.surroundings.after[:length] == following[:length] for each in self._names
        )

    def stand_ins(self, claim: Text) -> Iterator[Name]:
        """Words that the text lacks, where it has a name in the same wording. They need no capital."""
        for sentence in claim.sentences if claim.language == self._source.language else ():
            for is_new, group in groupby(WORD.finditer(sentence), lambda word: self._is_new(word[0])):
                run = list(group)
                if not is_new or all(looks_common(word[0], self._ours) for word in run):
                    continue
                name = name_at(run, sentence, self._ours)
                if not self.holds(name) and any(_stands_for(name, each, sentence) for each in self._names):
                    yield name

    def _is_new(self, word: str) -> bool:
        return (
            word.islower() and fold(word) not in self._words and word not in language(self._ours).stop_words
        )

    def _may_be_one(self, name: Name, other: Name) -> bool:
        """One holds the other, or the text joins them: "Ada Lovelace" joins Ada and Lovelace."""
        if any(
            Mentions(Text(b.text, self._ours), self._ours).holds(a) for a, b in permutations((name, other))
        ):
            return True
        return any({*name.words, *other.words} <= set(each.words) for each in self._names)

    @cached_property
    def _names(self) -> list[Name]:
        return [name for name in capitalised_names(self._source) if name.is_certain]

    def _has(self, word: str) -> bool:
        plain = fold(word)
        if word.isupper() and is_ordinary(plain, self._ours) and len(word) <= 3:  # US is not "us"
            return word in self._written or plain in self._initials
        if plain in self._words or any(_is_inflection(plain, other) for other in self._words):
            return True
        if is_unspaced(word):
            return self._has_unspaced(word)
        if word.upper() == word.lower():  # such scripts join particles and endings to a name
            return without_particle(plain).rstrip("اه") in self._running
        if word.removesuffix("s").isupper():
            return fold(word.removesuffix("s")) in self._initials
        is_joined = len(plain) > 5 and regex.search(rf" {' ?'.join(plain)} ", self._running)
        return bool(is_joined) or (self._ours == "de" and len(plain) > 4 and plain in self._running)

    def _has_unspaced(self, word: str) -> bool:
        """Where a name ends is a guess, so it may have taken in a neighbour, or be two names in a row."""
        is_known = [regex.sub(r"\W", " ", word[at : at + 2]) in self._running for at in range(len(word) - 1)]
        return any(is_known) and all(map(any, pairwise(is_known[1:-1] if len(word) > 4 else is_known)))

    def _is_shortened(self, words: Sequence[str]) -> bool:
        initials = "".join(word[0] for word in words)
        return len(words) > 1 and (initials in self._written or fold("".join(words)) in self._words)

    def _has_other_name(self, name: str) -> bool:
        return any(map(self._has_phrase, other_names(name, self._ours, self._source.language)))

    def _has_phrase(self, phrase: str) -> bool:
        if phrase.isascii() and len(phrase) <= 2:
            return phrase.upper() in self._written
        # Other scripts join particles to a word, or one word to the next.
        return (f" {phrase}" if phrase.isascii() else phrase).replace("-", " ") in self._running

    def _may_be_translated(self, name: Name, missing: list[str]) -> bool:
        if not can_be_sounded(self._source.text):
            return True
        if not can_be_sounded(name.text):
            return not SPELT_IN_CHINESE.fullmatch(name.text) or loosely_among(name.text, self._sounds)
        if is_foreign_to_arabic(name.text):  # which is also true of a borrowed word, like "geology"
            borrowed = {each for word in self._words if len(word) > _LONG_WORD for each in skeletons(word)}
            if loosely_among(name.text, self._sounds | borrowed):
                return True
        if self._ours == "de":  # any noun has a capital, but two side by side are a name
            is_a_name = len(missing) > 1 and " " in name.text and not looks_common(missing[0], "de")
            return not is_a_name or any(sounds_among(word, self._sounds) for word in missing)
        if any(len(word) > 2 and is_ordinary(word, self._ours) for word in name.words):
            return True  # it describes, as World Health Organization does
        translates = vocabulary(self._ours).translates
        return all(
            word.isupper()
            or looks_common(word, self._ours)
            or translates.match(word)
            or sounds_among(word, self._sounds)
            for word in missing
        )

    @cached_property
    def _sounds(self) -> set[str]:
        may_be_names = (word for word in set(self._written) if not (word.islower() and is_latin(word)))
        return {each for word in may_be_names for each in skeletons(word)}

    @cached_property
    def _initials(self) -> str:
        """Of each run of capitalised words, with and without its linking words."""

        def initials(words: Iterable[str]) -> str:
            return "".join(
                word[0] if word[0].isupper() or word in _LINKING else " " for word in words
            ).lower()

        return f"{initials(self._written)} {initials(word for word in self._written if word not in _LINKING)}"


def _stands_for(words: Name, name: Name, claim: str) -> bool:
    """A description, as in "the engineer built it", has a word before it that the name does not have."""
    ours, theirs = words.surroundings, name.surroundings
    is_framed_alike = ours.before[:1] == theirs.before[:1] and (
        ours.after[:1] == theirs.after[:1] or ours.after in ((), (".",))
    )
    return is_framed_alike and ours.likeness(theirs) >= _STANDS_FOR and name.text not in claim


def _is_inflection(word: str, other: str) -> bool:
    if word[:3] != other[:3]:
        return False
    stem = sum(takewhile(bool, map(str.__eq__, word, other)))
    if stem < _SHORTEST_STEM:
        return f"{word}s" == other or word == f"{other}s"
    return any(
        _ENDINGS.fullmatch(word[cut:]) and _ENDINGS.fullmatch(other[cut:])
        for cut in range(max(_SHORTEST_STEM, stem - 2), stem + 1)
    )
