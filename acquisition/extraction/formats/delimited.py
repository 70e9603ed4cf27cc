"""CSV and its kin, as spreadsheets and people save them."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from acquisition.documents import Document
from acquisition.extraction.charsets import decode
from acquisition.extraction.draft import MOST_LINES, Draft
from acquisition.extraction.source import CannotRead, Source
from config.phrases import say

# On a tie the first wins: a comma is the likeliest to stand inside a value, as in 1,5.
_SEPARATORS = "\t;|,"
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.I)
_PASTED_FENCE = re.compile(r"\A\s*```\w*\n|\n```\s{0,9}\Z")
_SAMPLE_ROWS = 200

Row = list[str]


def read(source: Source) -> Document:
    draft = Draft(source)
    text = _PASTED_FENCE.sub("", decode(source.content, source.content_type))
    csv.field_size_limit(len(text) + 3)
    if (stated := _STATED_SEPARATOR.match(text)) and stated[1] != '"':
        text, separator = text[stated.end() :], stated[1]
    else:
        separator = max(_SEPARATORS, key=lambda separator: _regularity(text, separator))
    _refuse_open_quote(text, separator)
    rows = _rows(text, separator, limit=MOST_LINES + 1)  # one too many is enough for the draft to refuse
    header = _header_position(rows)
    for position, row in enumerate(rows[:header]):
        line = f"{separator} ".join(filter(str.strip, row))
        draft.prose("paragraph" if position else "heading", line, level=0 if position else 1)
    draft.table(rows[header:])
    return draft.finish()


def _rows(text: str, separator: str, limit: int) -> list[Row]:
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return list(islice((row for row in rows if any(map(str.strip, row))), limit))


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many rows the separator cuts to one same width, and how few quotes it leaves inside cells."""
    rows = _rows(text, separator, _SAMPLE_ROWS)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    regular = max(widths.values(), default=0)
    return regular if regular * 3 >= len(rows) else 0, -sum(cell.count('"') for row in rows for cell in row)


def _refuse_open_quote(text: str, separator: str) -> None:
    """A quote that never closes would swallow every row after it, unnoticed."""
    reader = csv.reader(io.StringIO(f"{text}\n\n"), delimiter=separator, skipinitialspace=True)
    ends = [0, *(reader.line_num for _ in reader)]
    if ends[-1] - ends[-2] > 1:  # the empty line that was added is not a row of its own
        raise CannotRead("malformed", say("extraction.open_quote", line=ends[-2] + 1))


def _header_position(rows: list[Row]) -> int:
    """The first row that is more than half full. What stands above it is a title, or notes."""
    filled = [sum(1 for cell in row if cell.strip()) for row in rows[:_SAMPLE_ROWS]]
    if not filled:
        return 0
    usual = max(Counter(filled).items(), key=lambda width: width[::-1])[0]
    return next(
        n for n, cells in enumerate(filled) if cells > usual / 2 or _lacks_only_a_corner(rows[n], cells)
    )


def _lacks_only_a_corner(row: Row, filled: int) -> bool:
    return not row[0].strip() and filled == len(row) - 1
