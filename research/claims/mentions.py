"""Whether a text mentions a name: as it stands, inflected, abbreviated, translated or in another script."""

from functools import cached_property
from itertools import pairwise
from os.path import commonprefix

import regex

from research.claims.names import WORD, Name, is_ordinary
from research.claims.places import other_names
from research.claims.sounds import can_be_sounded, skeletons, sounds_among
from research.claims.vocabulary import fold
from research.claims.wording import Text, is_latin

_ENDINGS = regex.compile(
    r"|e?s|[aeoy]|i?ans?|n|s[mt]s?|is[mt]s?|ese|ish|i|ic|en|er|ern|ien|isch\w{0,2}|\p{Cyrillic}{1,3}"
)
_SHORTEST_STEM = 4
_LINKING = frozenset({"of", "and", "for", "the", "on", "in", "de", "für", "und"})


class Mentions:
    def __init__(self, source: Text, claim_language: str) -> None:
        self._source, self._ours = source, claim_language
        self._written = [word.replace(".", "") for word in WORD.findall(source.text)]
        self._words = {fold(word) for word in self._written}
        self._running = f" {' '.join(map(fold, self._written))} "

    def absent_part(self, name: Name) -> str | None:
        missing = [word for word in name.words if not self._has(word)]
        if not missing or self._is_shortened(name) or self._has_other_name(name.text):
            return None
        for first, second in pairwise(name.words):
            if self._is_shortened(Name("", (first, second))) or self._has_other_name(f"{first} {second}"):
                missing = [word for word in missing if word not in (first, second)]
        distinctive = [word for word in name.words if not is_ordinary(word, self._ours)]
        missing = [word for word in missing if word in distinctive and not self._has_other_name(word)]
        if missing and self._source.language != self._ours and self._may_be_translated(name, missing):
            return None
        return name.text if missing else None

    def _has(self, word: str) -> bool:
        plain = fold(word)
        if word.isupper() and len(word) <= 3 and is_ordinary(plain, self._ours):  # US is not "us"
            return word in self._written or plain in self._initials
        if plain in self._words or any(_is_inflection(plain, other) for other in self._words):
            return True
        if word.removesuffix("s").isupper():
            return fold(word.removesuffix("s")) in self._initials
        is_joined = len(plain) > 5 and regex.search(rf" {' ?'.join(plain)} ", self._running)
        return bool(is_joined) or (self._ours == "de" and len(plain) > 4 and plain in self._running)

    def _is_shortened(self, name: Name) -> bool:
        initials = "".join(word[0] for word in name.words)
        return len(initials) > 1 and (initials in self._written or fold("".join(name.words)) in self._words)

    def _has_other_name(self, name: str) -> bool:
        others = other_names(name.replace(".", ""), self._ours, self._source.language)
        return any(
            other.upper() in self._written
            if other == "us"
            else (f" {other} " if other.isascii() else other) in self._running
            for other in others
        )

    def _may_be_translated(self, name: Name, missing: list[str]) -> bool:
        if other_names(name.text, self._ours, self._source.language) and len(name.words) > 1:
            return False
        is_descriptive = any(is_ordinary(word, self._ours) and len(word) > 2 for word in name.words)
        if is_descriptive or self._ours == "de" or not can_be_sounded(self._source.text):
            return True
        return all(sounds_among(word, self._sounds) for word in missing)

    @cached_property
    def _sounds(self) -> set[str]:
        may_be_names = (word for word in set(self._written) if not (word.islower() and is_latin(word)))
        return {each for word in may_be_names for each in skeletons(word)}

    @cached_property
    def _initials(self) -> str:
        """Of each run of capitalised words, with and without its linking words."""
        full = [
            (word[0].lower(), word in _LINKING) if word[0].isupper() or word in _LINKING else (" ", False)
            for word in self._written
        ]
        return (
            "".join(letter for letter, _ in full)
            + " "
            + "".join(letter for letter, links in full if not links)
        )


def _is_inflection(word: str, other: str) -> bool:
    if word[:3] != other[:3]:
        return False
    stem = len(commonprefix([word, other]))
    if stem < _SHORTEST_STEM:
        return f"{word}s" == other or word == f"{other}s"
    return any(
        _ENDINGS.fullmatch(word[cut:]) and _ENDINGS.fullmatch(other[cut:])
        for cut in range(max(_SHORTEST_STEM, stem - 2), stem + 1)
    )
