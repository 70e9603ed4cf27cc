"""Plain text. Wrapped prose is joined again, and whatever is laid out with spaces keeps its lines."""

import re
from textwrap import dedent

from acquisition.documents import Document
from acquisition.extraction.bullets import BULLET
from acquisition.extraction.charsets import decode
from acquisition.extraction.draft import Draft
from acquisition.extraction.sanitising import sanitise
from acquisition.extraction.source import Source

_BLANK_LINES = re.compile(r"\n{2,}")
_UNDERLINE = re.compile(r"([=~^*#-])\1{2,}")
_NUMBERED_HEADING = re.compile(r"(\d+(?:\.\d+)+\.?|\d+\.(?=  )) +[^\W\d].{0,80}(?<![.,;:])")
_LAID_OUT = re.compile(r"\S(?:\t| {3,})\S|[-=_|+]{4}|[{};]$|\w\(.{0,120}\):?$|\w = \S|^\s*(?:\$|>>>) ", re.M)
_SENTENCE_END = (".", "!", "?", "؟", "。", ":")
_WIDEST_WRAP = 140


def read(source: Source) -> Document:
    draft = Draft(source)
    text = sanitise(decode(source.content, source.content_type), draft.removed)
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    for stretch in filter(None, _BLANK_LINES.split(text.strip("\n"))):
        _add(stretch.split("\n"), draft)
    return draft.finish()


def _add(lines: list[str], draft: Draft) -> None:
    if _UNDERLINE.fullmatch(lines[0]) and _UNDERLINE.fullmatch(lines[-1]) and len(lines) <= 3:
        lines = lines[1:]  # a rule, or the line above a heading
    if len(lines) > 1 and _UNDERLINE.fullmatch(lines[1]):
        draft.prose("heading", lines[0], 1 if lines[1].startswith("=") else 2)
        lines = lines[2:]
    if not lines:
        return
    if len(lines) == 1 and (numbered := _NUMBERED_HEADING.fullmatch(lines[0])):
        draft.prose("heading", lines[0], numbered[1].rstrip(".").count(".") + 1)
    elif _is_laid_out(lines):
        draft.code(dedent("\n".join(lines)))
    else:
        _add_prose(lines, draft)


def _is_laid_out(lines: list[str]) -> bool:
    if len(lines) == 1 and lines[0].endswith(_SENTENCE_END):
        return False
    marked = sum(bool(_LAID_OUT.search(BULLET.sub("", line))) for line in lines)
    indents = {len(line) - len(line.lstrip()) for line in lines[1:]}
    is_nested = len(indents) > 1 and not any(BULLET.match(line) for line in lines)
    return marked + is_nested > len(lines) / 2 or (is_nested and not lines[-1].endswith(_SENTENCE_END))


def _add_prose(lines: list[str], draft: Draft) -> None:
    width = max(map(len, lines))
    groups = [[lines[0]]]
    for line in lines[1:]:
        previous = groups[-1][-1]
        # A wrapped line is one on which the next word would not have fitted.
        was_full = 30 < width <= _WIDEST_WRAP and len(previous) + len(line.split()[0]) >= 0.85 * width
        runs_on = was_full or (line.lstrip()[0].islower() and not previous.endswith(_SENTENCE_END))
        in_list = BULLET.match(groups[-1][0]) or previous.endswith(_SENTENCE_END) or not was_full
        if runs_on and not (in_list and BULLET.match(line)):
            groups[-1].append(line)
        else:
            groups.append([line])
    for text in map(" ".join, groups):
        if bullet := BULLET.match(text):
            draft.prose("item", text[bullet.end() :], 1)
        else:
            draft.prose("paragraph", text)
