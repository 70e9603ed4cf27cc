"""Writes Markdown that reads well unrendered, and in which text stays text."""

import re

_INLINE_MARKUP = re.compile(
    r"""
      [\\`*\[\]~]
    | <(?!\s) | &(?=\#?\w*(?:;|\Z))     # at the end, the rest of a tag or an entity may follow
    | (?<![^\W_])_ | _(?![^\W_])        # inside a word, as in a run's id, it is only an underscore
    """,
    re.VERBOSE,
)
_BLOCK_MARKUP = re.compile(r"^(?:(?=[-+=>#])|\d+(?=[.)](?:\s|$)))")


def escaped(text: str) -> str:
    """For any place inside a line. A table's cell must also escape `|`."""
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)


def as_prose(line: str) -> str:
    """Keeps an escaped line from opening a list, a heading or a quotation."""
    return _BLOCK_MARKUP.sub(r"\g<0>\\", line)


def code_span(code: str) -> str:
    fence, gap = _backticks(code, 1), " " * ("`" in code)
    return f"{fence}{gap}{code}{gap}{fence}"


def code_block(code: str) -> str:
    fence = _backticks(code, 3)
    return f"{fence}\n{code}\n{fence}"


def _backticks(code: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", code))])
