"""Reads `compare A, B and C on X, Y`."""

import re

from config.errors import Invalid
from config.phrases import say
from research.swarm.spec import FEWEST_WORKERS, MOST_WORKERS

MOST_POINTS = 8
_OPENING = re.compile(r"(?:compare|قارن(?: بين)?)\b:?\s*(.*?)[.?!؟]*", re.IGNORECASE | re.DOTALL)
_BEFORE_THE_POINTS = re.compile(r'"[^"]*"|\s(on|by|in terms of|من حيث):?\s', re.IGNORECASE)
_BETWEEN = r"[,;،]\s*(?:(?:and|or)\s)?|\s(?:vs\.?|versus)\s"
_AND = r"\s(?:and|with)\s|\sو(?=\s|ال|[A-Za-z])"


def comparison_in(question: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The things and the points, or nothing for a question that does not begin with `compare`."""
    if not (asked := _OPENING.fullmatch(question)):
        return (), ()
    cuts = [cut for cut in _BEFORE_THE_POINTS.finditer(asked[1]) if cut[1]]
    # An "on" before a capital is more likely part of a name, as in Ruby on Rails.
    for cut in sorted(cuts, key=lambda cut: asked[1][cut.end() :][:1].isupper()):
        items, points = _listed(asked[1][: cut.start()]), _listed(asked[1][cut.end() :])
        if len(items) >= FEWEST_WORKERS and points:
            if len(items) > MOST_WORKERS or len(points) > MOST_POINTS:
                raise Invalid(say("request.comparison_too_large", items=MOST_WORKERS, points=MOST_POINTS))
            return items, points
    raise Invalid(say("request.comparison_usage"))


def _listed(text: str) -> tuple[str, ...]:
    """An "and" parts only the last two entries, so "backup and restore, speed" is two."""
    *entries, last = _split(_BETWEEN, text)
    ends_with_and = re.search(r"[,;،]\s*(?:and|or)\s[^,;،]*$", text)
    entries += [last] if ends_with_and else _split(_AND, last)
    return tuple(dict.fromkeys(filter(None, (entry.strip().strip('"').strip() for entry in entries))))


def _split(separator: str, text: str) -> list[str]:
    pieces, start = [], 0
    for match in re.finditer(f'"[^"]*"|({separator})', text, re.IGNORECASE):
        if match[1]:
            pieces.append(text[start : match.start()])
            start = match.end()
    return [*pieces, text[start:]]
