"""Making a model's own words fit to show, or to search for."""

from collections import Counter
from collections.abc import Iterable

import regex

from acquisition.extraction.sanitising import sanitise

LONGEST_LINE = 200

_ADDRESS = regex.compile(
    r"(?i)(?:\b[a-z][a-z\d+.-]{0,20}://|\bwww\.|\b10\.\d{4,9}/)[^\s<>]*[^\s<>.,;:!?)\]'\"”]"
)
# Search engines read these as orders: another site, another engine, another language.
_OPERATOR = regex.compile(r"(?i)(?<!\S)(?:[!:\\]\S+|(?:site|inurl|url|cache|related|link|ip):\S+)")


def visible(text: str) -> str:
    return sanitise(text, Counter())


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def addresses_in(text: str) -> list[str]:
    """What a reader's program would make a link of, and DOIs."""
    return _ADDRESS.findall(text)


def unlinked(text: str) -> str:
    """One short line with no address."""
    return " ".join(_ADDRESS.sub(" ", one_line(text[: 10 * LONGEST_LINE])).split())[:LONGEST_LINE]


def search_queries(written: Iterable[str], at_most: int) -> tuple[str, ...]:
    """Plain words. A query that holds an address is dropped whole."""
    plain = (
        unlinked(_OPERATOR.sub(" ", one_line(each))) for each in written if not addresses_in(visible(each))
    )
    return tuple(dict.fromkeys(each for each in plain if any(map(str.isalnum, each))))[:at_most]
