"""Removes the characters that a reader cannot see, and none that shape what a reader does see."""

from collections import Counter

import regex

_LINE_END = regex.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_TERMINAL_COLOUR = regex.compile(r"\x1b\[[0-9;]*[mK]")
_UNSEEN = regex.compile(r"(?V1)[[\p{Cc}\p{Cs}\p{Default_Ignorable_Code_Point}\ufff9-\ufffb]--[\t\n]]+")
_CONTROL = regex.compile(r"\p{Cc}")

# Scripts in which a joiner or a non-joiner changes the letters' shapes.
_JOINS = regex.compile(r"[\u0600-\u0dff\u0f00-\u109f\u1780-\u18af\ufb50-\ufdff\ufe70-\ufefc]")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Emoji_Modifier}]")
_HAS_VARIANTS = regex.compile(r"[\p{Han}\p{Mongolian}\p{Sm}]")

_JOINER = regex.compile(r"[\u200c\u200d]")
_VARIANT = regex.compile(r"\p{Variation_Selector}")
_PRESENTATION = regex.compile(r"[\ufe0e\ufe0f]")
_ZERO_WIDTH_JOINER, _BLACK_FLAG, _KEYCAP = "\u200d", "\U0001f3f4", "\u20e3"
# Tag characters can spell any message unseen, so only the three flags that fonts draw keep theirs.
_FLAG_TAGS = tuple(
    "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)


def sanitise(text: str, removed: Counter[str]) -> str:
    """Line ends become `\\n`. What goes is added to `removed`, and a second pass changes nothing."""
    if text.isascii() and text.replace("\n", "").isprintable():
        return text

    def keep_what_shows(run: regex.Match[str]) -> str:
        start, end = run.span()
        kept = _shaping(run.string[start - 1 : start], run[0], run.string[end : end + 1])
        controls = len(_CONTROL.findall(run[0]))
        removed.update(control_characters=controls, invisible_characters=end - start - controls - len(kept))
        return kept

    text, colours = _TERMINAL_COLOUR.subn("", text)
    removed["control_characters"] += colours
    return _UNSEEN.sub(keep_what_shows, _LINE_END.sub("\n", text))


def is_sanitised(text: str) -> bool:
    return sanitise(text, Counter()) == text


def _shaping(before: str, run: str, after: str) -> str:
    """The part of an unseen run that shapes its visible neighbours."""
    if before == _BLACK_FLAG and (tags := next((tags for tags in _FLAG_TAGS if run.startswith(tags)), "")):
        return tags
    if _EMOJI.match(before) or after == _KEYCAP:
        joins = _ZERO_WIDTH_JOINER in run and _EMOJI.match(before) and _EMOJI.match(after)
        return _first(_PRESENTATION, run) + (_ZERO_WIDTH_JOINER if joins else "")
    variant = _first(_VARIANT, run) if _HAS_VARIANTS.match(before) else ""
    return variant + (_first(_JOINER, run) if _JOINS.match(before) or _JOINS.match(after) else "")


def _first(pattern: regex.Pattern[str], run: str) -> str:
    return found[0] if (found := pattern.search(run)) else ""
