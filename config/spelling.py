"""What a person probably meant to type."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from config.phrases import Phrase, say

_ARABIC_MARKS = re.compile("[\u064b-\u0652\u0640]")


def nearest(typed: str, names: Iterable[str], *, cutoff: float = 0.6) -> str | None:
    return next(iter(get_close_matches(typed.lower(), list(names), n=1, cutoff=cutoff)), None)


def suggestion(typed: str, names: Iterable[str]) -> Phrase:
    """The nearest valid name, or all of them when none is near."""
    names = list(names)
    if meant := nearest(typed, names):
        return say("common.did_you_mean", name=meant)
    return say("common.choose_from", names=", ".join(names))


def not_a_choice(typed: str, choices: Iterable[str]) -> Phrase:
    return say("validation.not_a_choice", typed=typed[:40], mend=suggestion(typed, choices))


def is_one_slip_from(typed: str, name: str) -> bool:
    """One letter added, left out, changed, or swapped with its neighbour."""
    pairs = enumerate(zip(typed, name, strict=False))
    same = next((at for at, (a, b) in pairs if a != b), min(len(typed), len(name)))
    a, b = typed[same:], name[same:]
    swapped = a[:2] == b[1::-1] and a[2:] == b[2:]
    return a != b and (a[1:] == b or a == b[1:] or a[1:] == b[1:] or swapped)


def without_arabic_marks(text: str) -> str:
    """Vowel signs and stretching, which one writer types and another leaves out."""
    return _ARABIC_MARKS.sub("", text)
