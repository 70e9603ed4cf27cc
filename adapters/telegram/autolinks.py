"""Finds the plain text that Telegram would turn into a link, a mention or a command.

Its rules are not published, so these patterns take in too much rather than too little.
"""

from collections.abc import Iterator

import regex

# A domain's letters are all but spaces and punctuation, so that emoji count too.
_LETTER = r"(?:[\w\-]|[^\x00-\x7f\s\p{P}])"
# The rest of an address, without the punctuation of the sentence around it.
_TAIL = r"""(?:[^\s<>"«»]*[^\s<>"«».,:;!?'’”)\]،؛؟。，])?"""
_AUTOLINK = regex.compile(
    rf"""
      (?<![a-z]) [a-z]++ :// {_TAIL}                                     # any scheme, tg:// too
    | \b (?:tg|ton|tonsite) : \w {_TAIL}
    | (?<![\w.+-]) [\w.+-]++ @ {_LETTER}++ (?:\.{_LETTER}++)*+           # mail addresses
    | @ \w++ (?:\.{_LETTER}++)*+
    | (?<!{_LETTER}) (?:{_LETTER}++\.)+ (?=[^\W\d_][^\W\d_]) {_LETTER}++ (?:[:/?\#]{_TAIL})?  # domains
    | (?<!\d) \d{{1,3}} (?:\.\d{{1,3}}){{3}} (?:[:/?\#]{_TAIL})?
    | (?<![\p{{L}}\p{{Nd}}_/]) / [a-z0-9_]++ (?:[/@]{_TAIL})?            # commands
    | (?<![\p{{L}}\p{{Nd}}_]) \# \d*+ \w++                               # hashtags
    | \$ (?-i:[A-Z]{{1,8}}) \b
    | \+ \d [\d\ ()-]{{5,20}} \d                                         # telephone numbers
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
# Telegram removes these before it looks, so `@`, one of them and `name` would still mention.
_DROPPED = regex.compile("[\u202a-\u202e\u030a\u0333\u033f]")


def autolinked(text: str) -> Iterator[tuple[int, int]]:
    return (match.span() for match in _AUTOLINK.finditer(text))


def without_dropped(text: str) -> str:
    return _DROPPED.sub("", text)
