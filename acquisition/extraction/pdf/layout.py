"""Lines to paragraphs, headings, items and code."""

import re
from collections import Counter
from itertools import pairwise

from acquisition.extraction.bullets import BULLET
from acquisition.extraction.draft import Draft
from acquisition.extraction.pdf.lines import BROKEN_WORD, Line
from acquisition.extraction.pdf.margins import without_margins

_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}\s*\w{1,4}$")
_SENTENCE_END = re.compile(r"""[.!?:؟。]["”’)\]]*$""")
_COMPOUND = re.compile(r"\b\w+-\w+")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_LONGEST_HEADING = 160


class Layout:
    def __init__(self, pages: list[list[Line]]) -> None:
        sizes: Counter[float] = Counter()
        monospaced = 0
        for line in (line for page in pages for line in page):
            sizes[line.size] += len(line.text)
            monospaced += len(line.text) * line.monospaced
        self._body_size = sizes.most_common(1)[0][0]
        self._typewritten = monospaced > 0.8 * sizes.total()
        self._lines = [
            line for line in without_margins(pages, self._body_size) if not _CONTENTS_ENTRY.search(line.text)
        ]
        self._leading = _usual_leading(self._lines)
        self._heading_sizes = sorted((size for size in sizes if size > 1.12 * self._body_size), reverse=True)
        self._compounds = {word.lower() for line in self._lines for word in _COMPOUND.findall(line.text)}

    def write(self, draft: Draft) -> None:
        groups: list[list[Line]] = []
        for line in self._lines:
            if groups and self._continues(groups[-1], line):
                groups[-1].append(line)
            else:
                groups.append([line])
        for group in groups:
            self._write_group(group, draft)

    def _write_group(self, group: list[Line], draft: Draft) -> None:
        anchor, text = f"page={group[0].page}", self._joined(group)
        if all(map(self._is_code, group)):
            draft.code(_indented(group), anchor)
        elif level := self._heading_level(group, text):
            draft.prose("heading", text, level, anchor)
        elif bullet := BULLET.match(text):
            draft.prose("item", text[bullet.end() :], 1, anchor)
        else:
            draft.prose("paragraph", text, anchor=anchor)

    def _is_code(self, line: Line) -> bool:
        return line.monospaced and not self._typewritten

    def _heading_level(self, group: list[Line], text: str) -> int:
        if len(text) > _LONGEST_HEADING or not any(map(str.isalpha, text)):
            return 0
        if group[0].size in self._heading_sizes:
            return min(self._heading_sizes.index(group[0].size) + 1, 6)
        is_bold_line = len(group) == 1 and group[0].bold and not _has_ended(group[0])
        return min(len(self._heading_sizes) + 1, 6) if is_bold_line else 0

    def _continues(self, group: list[Line], line: Line) -> bool:
        last = group[-1]
        turned = line.page != last.page
        drop = (last.baseline - line.baseline) / max(line.size, last.size)
        if not turned and abs(drop) < 0.5:
            return True  # the same line, in two stretches
        if line.size in self._heading_sizes or last.size in self._heading_sizes:
            return line.size == last.size and not turned and 0 < drop < 1.5 * self._leading
        if self._is_code(group[0]) and self._is_code(last):
            return self._is_code(line) and (turned or 0 < drop < 2.5 * self._leading)
        if turned or drop < 0:  # a new page or a new column
            return abs(line.size - last.size) < 0.5 and not _has_ended(last) and self._reads_on(group, line)
        return drop <= 1.15 * self._leading and self._reads_on(group, line)

    def _reads_on(self, group: list[Line], line: Line) -> bool:
        """Whether a line at the usual distance below a paragraph is part of it."""
        last = group[-1]
        if last.text.endswith(BROKEN_WORD):
            return True
        if BULLET.match(line.text) and (_has_ended(last) or BULLET.match(group[0].text)):
            return False
        if last.bold and not line.bold and len(group) == 1:
            return False
        width = max(other.right - other.left for other in (group[0], *group[-3:], line))
        was_full = last.right - last.left > 0.75 * width
        if not _has_ended(last):
            return was_full or line.text[0].islower()
        is_indented = line.left - last.left > 0.8 * line.size and not BULLET.match(last.text)
        return was_full and not is_indented and not self._is_code(line) and line.bold == last.bold

    def _joined(self, group: list[Line]) -> str:
        parts = []
        for line, following in pairwise(group):
            if line.text.endswith((*BROKEN_WORD, "-")) and line.text[-2:-1].isalpha():
                parts.append(line.text[:-1] + self._hyphen(line.text[:-1], following.text))
            else:
                parts.append(f"{line.text} ")
        return ("".join(parts) + group[-1].text).translate(_LIGATURES)

    def _hyphen(self, before: str, after: str) -> str:
        """It stays where the document writes the word with one elsewhere, or a capital follows."""
        word = f"{before.split()[-1]}-{after.split()[0]}".strip(".,;:()").lower()
        return "-" if word in self._compounds or not after[0].islower() else ""


def _has_ended(line: Line) -> bool:
    return bool(_SENTENCE_END.search(line.text))


def _usual_leading(lines: list[Line]) -> float:
    """From one line of a paragraph to the next, in font sizes."""
    drops = Counter(
        round((above.baseline - below.baseline) / below.size, 1)
        for above, below in pairwise(lines)
        if below.text[0].islower() and not _has_ended(above)
    )
    return next((drop for drop, _ in drops.most_common() if 0.9 <= drop <= 2.5), 1.3)


def _indented(code: list[Line]) -> str:
    margin = min(line.left for line in code)
    letter = max(code[0].size * 0.55, 1)
    lines = (" " * min(round((line.left - margin) / letter), 80) + line.text for line in code)
    return re.sub("[\x02\ufffe]", "-", "\n".join(lines))
