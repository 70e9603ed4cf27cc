"""Reads `compare A, B and C on X, Y` as people type it."""

import re

from config.errors import Invalid
from config.phrases import say
from gateway.inquiry.links import without_links
from research.swarm.spec import FEWEST_WORKERS, LONGEST_ENTRY, MOST_POINTS, MOST_WORKERS

_OPENING = re.compile(
    r"(?:(?:please|can you|could you),? )*(?:compare(?: between)?|قارن(?: بين)?)\b:?(.*)", re.IGNORECASE
)
_BEFORE_THE_POINTS = (
    r"\s(?:based on|in terms of|with (?:respect|regard) to|regarding|across|on|by|من حيث):?\s|:\s"
)
_LATER_SENTENCE = r"(?<=\w{3})[.?!؟]\s+(?=(?-i:[A-Z])\w*\s)"
_BETWEEN = r"(?:,(?!\d{3}\b)|[;،，、]|\s/\s)\s*(?:(?:and|or|&)\s|و(?=\s|ال))?|\s(?:vs\.?|versus)\s"
_AND = r"\s(?:and|&)\s|\sو(?=\s|ال|[A-Za-z])"
_AND_BEFORE_A_NAME = rf"{_AND}|\sو"
_ALSO_BETWEEN_THINGS = (r"\s(?:with|against|or)\s", r"\sto\s")
_OWNED = re.compile(r"^(?:their|its|the) ", re.IGNORECASE)


def comparison_in(question: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The things and the points, or nothing for a question that does not begin with `compare`."""
    if not (asked := _OPENING.fullmatch(" ".join(without_links(question).split()))):
        return (), ()
    text = asked[1]
    for cut in sorted(_separators(_BEFORE_THE_POINTS, text), key=_likeliest_first):
        items = _things(text[: cut.start()])
        points = _distinct(
            [_OWNED.sub("", each) for each in _listed(_split(_LATER_SENTENCE, text[cut.end() :])[0])]
        )
        if len(items) >= FEWEST_WORKERS and points:
            if len(items) > MOST_WORKERS or len(points) > MOST_POINTS:
                raise Invalid(say("request.comparison_too_large", items=MOST_WORKERS, points=MOST_POINTS))
            if long := next((each for each in (*items, *points) if len(each) > LONGEST_ENTRY), None):
                raise Invalid(say("swarm.entry_too_long", opening=long[:40], most=LONGEST_ENTRY))
            return items, points
    raise Invalid(say("request.comparison_usage"))


def _likeliest_first(cut: re.Match[str]) -> tuple[bool, int]:
    """An "on" before a capital may be part of a name, as in Ruby on Rails, so of those the last is taken."""
    may_be_in_a_name = cut[0].strip() in ("on", "by") and cut.string[cut.end() :][:1].isupper()
    return may_be_in_a_name, -cut.start() if may_be_in_a_name else cut.start()


def _things(text: str) -> tuple[str, ...]:
    first, *rest = _listed(text, _AND_BEFORE_A_NAME)
    if rest:
        return _distinct([*_split(_ALSO_BETWEEN_THINGS[0], first), *rest])
    readings = (_distinct(_split(separator, first)) for separator in _ALSO_BETWEEN_THINGS)
    return next((each for each in readings if len(each) > 1), ())


def _listed(text: str, conjunction: str = _AND) -> list[str]:
    """An "and" parts only the last two entries, so "backup and restore, speed" is two."""
    *entries, last = _split(_BETWEEN, text.rstrip(" .?!؟,"))
    ends_with_and = re.search(r"[,;،]\s*(?:and|or|&)\s[^,;،]*$", text)
    return [each.strip() for each in (*entries, *([last] if ends_with_and else _split(conjunction, last)))]


def _distinct(entries: list[str]) -> tuple[str, ...]:
    firsts: dict[str, str] = {}
    for entry in entries:
        if any(map(str.isalnum, bare := entry.strip(' "`'))):
            firsts.setdefault(bare.casefold(), bare)
    return tuple(firsts.values())


def _split(separator: str, text: str) -> list[str]:
    cuts = _separators(separator, text)
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _separators(pattern: str, text: str) -> list[re.Match[str]]:
    """Those outside quotation marks."""
    return [each for each in re.finditer(f'"[^"]*"|`[^`]*`|({pattern})', text, re.IGNORECASE) if each[1]]
