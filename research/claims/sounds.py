"""A name's consonants, by which it can be recognised in another alphabet."""

import regex

from research.claims.vocabulary import fold

_SOUNDS = {
    "b": "bpбпβπبپ",
    "f": "fvвфφفڤ",
    "k": "ckqgjгкхжκγχقكجغخگ",
    "s": "szсзшщцчσςζسصزشچژ",
    "t": "tdтдτδθتطدضثذظ",
    "l": "lлλل",
    "m": "mмμم",
    "n": "nнνن",
    "r": "rрρر",
}
_SOUND_OF = {letter: sound for sound, letters in _SOUNDS.items() for letter in letters}
_SPELLINGS = (("ph", "f"), ("x|ξ", "ks"), ("c(?=[eiy])", "s"), ("дж", "j"), ("تش", "s"))
_DOUBTFUL = (("ch", "s"), ("w", "v"), ("^[وبلف]?ال|^[وبل]", ""), ("j", ""), ("[ظذث]", "s"), ("gh|ج", ""))
_READABLE = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}]")


def can_be_sounded(text: str) -> bool:
    return 2 * len(_READABLE.findall(text)) > sum(map(str.isalpha, text))


def skeletons(word: str) -> set[str]:
    """One for each way in which the word may be said."""
    plain = fold(word)
    for spelling, sound in _SPELLINGS:
        plain = regex.sub(spelling, sound, plain)
    ways = {plain, *(regex.sub(spelling, sound, plain) for spelling, sound in _DOUBTFUL)}
    sounded = ("".join(_SOUND_OF.get(letter, "") for letter in way) for way in ways)
    return {regex.sub(r"(.)\1+", r"\1", each) for each in sounded} - {""}


def sounds_among(word: str, others: set[str]) -> bool:
    """A longer name may gain or lose a last consonant, as case endings make it."""
    return any(
        ours == theirs or (min(len(ours), len(theirs)) >= 3 and (ours == theirs[:-1] or ours[:-1] == theirs))
        for ours in skeletons(word)
        for theirs in others
    )
