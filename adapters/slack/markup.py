"""Slack's markup in message text: three entities, and anything in angle brackets."""

import re

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_ENTITIES = {entity: character for character, entity in _ESCAPES.items()}
# Only what Slack itself would write, since a slash command's text may hold `vector<int>` as typed.
_MARKUP = re.compile(
    r"""
      < (?P<target> [@\#][A-Z][A-Z0-9]+ | !(?:here|channel|everyone|subteam\^|date\^)[^<>|]*
                  | (?:https?://|mailto:|tel:)[^<>|\s]+ )
        (?: \| (?P<label>[^<>]*) )? >
    | &(?:amp|lt|gt);
    """,
    re.VERBOSE,
)


def escape(text: str) -> str:
    return text.translate(str.maketrans(_ESCAPES))


def as_typed(text: str) -> str:
    """Undo the markup. A link that hides behind other words is kept beside them."""
    return _MARKUP.sub(_undo, text).strip()


def without_mention(text: str, user: str) -> str:
    """Leave out mentions of `user`, and the comma or colon after one that opens the text."""
    mention = rf"<@{re.escape(user)}(?:\|[^<>]*)?>"
    return re.sub(rf"^\s*{mention}[,:،]?|{mention} ?", "", text)


def _undo(match: re.Match[str]) -> str:
    if not match["target"]:
        return _ENTITIES[match[0]]
    target, label = as_typed(match["target"]), as_typed(match["label"] or "")
    if target[0] in "@#":
        return target[0] + (label or target[1:])
    if target[0] == "!":
        return label or f"@{target[1:]}"
    if not target.startswith("http"):
        return label or target.partition(":")[2]
    return _link(target, label)


def _link(url: str, label: str) -> str:
    if label == url.partition("://")[2]:
        return label  # Slack put a scheme before a bare domain, as in `site:sqlite.org`
    shortened = "…" in label and label.partition("…")[0] in url
    return url if not label or label == url or shortened else f"{label} ({url})"
