"""The links that a person put in their words."""

import re

MOST_LINKS = 10
_LINK = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)


def links_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_without_closing_punctuation, _LINK.findall(text))))[:MOST_LINKS]


def without_links(text: str) -> str:
    return _LINK.sub("", text)


def _without_closing_punctuation(link: str) -> str:
    while (link := link.rstrip(".,;:!?'؟،。")).endswith(")") and link.count(")") > link.count("("):
        link = link[:-1]
    return link
