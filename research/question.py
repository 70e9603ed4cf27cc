"""What may be asked."""

import unicodedata

from config.errors import Invalid
from config.phrases import say

SHORTEST, LONGEST = 10, 2000
_WIDE_WEIGHT = 3  # a CJK character says about as much as a short word
_JOINERS = "\u200c\u200d"


def checked_question(text: str) -> str:
    """The question on one line, without invisible characters."""
    question = " ".join("".join(filter(_is_visible, text)).split())
    if len(question) > LONGEST:
        raise Invalid(say("research.question_too_long", length=len(question), limit=LONGEST))
    if sum(map(_weight, question)) < SHORTEST:
        raise Invalid(say("research.question_too_short", limit=SHORTEST))
    if not any(character.isalnum() for character in question):
        raise Invalid(say("research.question_has_no_words"))
    return question


def _is_visible(character: str) -> bool:
    return (
        character.isspace()
        or character in _JOINERS
        or unicodedata.category(character) not in ("Cc", "Cf", "Cs")
    )


def _weight(character: str) -> int:
    return _WIDE_WEIGHT if character.isalpha() and unicodedata.east_asian_width(character) == "W" else 1
