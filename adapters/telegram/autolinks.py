"""Finds the plain text that Telegram would turn into a link, a mention or a command.

The Bot API does not state its rules, so these patterns take in too much rather than too little.
"""

from collections.abc import Iterator

import regex

# A domain can hold anything but spaces and punctuation, emoji too.
_LABEL_LETTER = r"(?:[\w\-]|[^\x00-\x7f\s\p{P}])"
_LABEL = rf"{_LABEL_LETTER}++"
_TWO_LETTERS = r"[\p{L}\p{M}\p{Nl}\p{No}]{2}"
_WORD_LETTER = r"\p{L}\p{Nd}_"
# The rest of an address, without the punctuation of the sentence around it.
_TAIL = r"""(?:[^\s<>"«»]*[^\s<>"«».,:;!?'’”)\]،؛؟。，])?"""
_PATH = rf"(?:[:/?#](?=\w){_TAIL})?"

# Each is searched for by itself, so that one find cannot hide another that it overlaps.
_AUTOLINKS = {
    "url": rf"(?<![a-z])[a-z]++://{_TAIL}",
    "app link": rf"\b(?:tg|ton|tonsite):\w{_TAIL}",
    "domain": rf"(?<!{_LABEL_LETTER})(?:{_LABEL}\.){{1,8}}(?={_TWO_LETTERS}){_LABEL}{_PATH}",
    "ip address": rf"(?<!\d)\d{{1,3}}(?:\.\d{{1,3}}){{3}}{_PATH}",
    "mail address": rf"(?<![\w.+-])[\w.+-]++@{_LABEL}",
    "mention": r"@\w++",
    "command": rf"(?<![{_WORD_LETTER}/])/[a-z0-9_]++(?:[/@]{_TAIL})?",
    "hashtag": rf"(?<![{_WORD_LETTER}])#\d*+[\w\p{{N}}]++",
    "cashtag": r"\$(?-i:[A-Z]{1,8})\b",
    "telephone number": r"\+\d[\d ()-]{5,20}\d",
}
_PATTERNS = [regex.compile(each, regex.IGNORECASE) for each in _AUTOLINKS.values()]
# Telegram removes these before it looks, so `@`, one of them and `name` would still mention.
_REMOVED = frozenset("\u202a\u202b\u202c\u030a\u0333\u033f")


def autolinked(text: str) -> Iterator[tuple[int, int]]:
    """The start and the end of each such stretch. They can overlap."""
    kept = [position for position, letter in enumerate(text) if letter not in _REMOVED]
    searched = "".join(text[position] for position in kept)
    for pattern in _PATTERNS:
        for match in pattern.finditer(searched):
            yield kept[match.start()], kept[match.end() - 1] + 1
