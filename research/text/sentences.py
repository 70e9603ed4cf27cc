"""Where sentences begin and end."""

import re
from collections.abc import Iterator

import regex

_CLOSERS = r"""["'”’»」）)\]]*"""
_FOOTNOTE_MARKS = r"(?:\[\w{1,3}\])*"
_END = re.compile(rf"[.!?؟।]+{_CLOSERS}{_FOOTNOTE_MARKS}(?=\s)|[。！？]+{_CLOSERS}")
_FINISHED = re.compile(rf"[.!।。！]{_CLOSERS}{_FOOTNOTE_MARKS}$")
_ABBREVIATION = regex.compile(
    r"""(?:^|[\s(."“])(?:
        \p{Lu} | \p{Arabic} | e\.g | i\.e | vs? | cf | ca | al | approx | ex | Mrs? | Ms | Dr | Prof
      | St | Mt | Jr | Sr | No | Nr | Fig | Inc | Co | Ltd | Bros | Gen | Rev | Lt | Col | Vol
      | bzw | z | sog | Chr
    )\.$ | \.\.$""",
    regex.VERBOSE,
)
_GOES_ON = regex.compile(r"""\s*(?:\p{Ll}+\b(?![_(.\d])|[,;)]|"\s)""")
_OPENS_A_SENTENCE = re.compile(r"\s+(?:This|These|It|They|However|But)\b")
_ORDINAL_DATE = re.compile(r"\b(?:am|im|vom|zum|des|dem|den|der|das|die|und|bis) \d{1,2}\.$")
_AFTER_AN_ORDINAL = re.compile(
    r"(?:(?<=\b\d\.)|(?<=\b\d\d\.)) "
    r"(?:Jahrhundert|(?:Januar|Februar|März|Mai|Ju[nl]i|Oktober|Dezember)\b"
    r"|(?:April|August|September|November) \d{4})"
)
_CODE = re.compile(r"\w[(=]|\w_\w|(?<![\w.])(?:\.|--|\\)[a-z]|\b[A-Z]{2,} [A-Z]{2,}")
_LOOK_BACK = 12


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for stop in _END.finditer(text):
        if _ends_a_sentence(text, start, stop.end()):
            yield from _trimmed(text, start, stop.end())
            start = stop.end()
    yield from _trimmed(text, start, len(text))


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def is_statement(text: str) -> bool:
    return bool(_FINISHED.search(text[-_LOOK_BACK:]))


def is_question(text: str) -> bool:
    return text.endswith(("?", "؟", "？"))


def introduces(text: str) -> bool:
    return text.endswith((":", "："))


def looks_like_code(text: str) -> bool:
    """It holds something that can be typed: a call, an identifier, a flag or keywords in capitals."""
    return bool(_CODE.search(text))


def _ends_a_sentence(text: str, start: int, end: int) -> bool:
    tail = text[max(start, end - _LOOK_BACK) : end].lstrip()
    if is_question(tail):
        return not tail[-2:-1].isspace()  # a question mark that stands alone is a placeholder
    if end - start < _LOOK_BACK and tail[:-1].isdigit():
        return False  # the number of an item
    abbreviated = _ABBREVIATION.search(tail) and not _OPENS_A_SENTENCE.match(text, end)
    is_an_ordinal = _ORDINAL_DATE.search(tail) or _AFTER_AN_ORDINAL.match(text, end)
    return not (abbreviated or is_an_ordinal or _GOES_ON.match(text, end))


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    stretch = text[start:end]
    if words := stretch.strip():
        start += len(stretch) - len(stretch.lstrip())
        yield start, start + len(words)
