"""Blocks as Markdown that reads well unrendered, and in which text stays text."""

import re
from collections.abc import Iterable

from adapters.message import (
    Block,
    Bullets,
    Code,
    CodeBlock,
    Heading,
    Link,
    Mention,
    Paragraph,
    Span,
    Spans,
    Table,
    Text,
)
from adapters.text import between_markers, harmless, one_line, safe_spans

_MARKERS = {"plain": "", "strong": "**", "emphasis": "*"}
# An underscore between letters, as in a run's id, is left alone so that it can be copied.
_INLINE_MARKUP = re.compile(r"[\\`*\[\]~|]|<(?!\s)|&(?=#?\w*(?:;|\Z))|(?<![^\W_])_|_(?![^\W_])")
_ENTITY = re.compile(r"&(?=#?\w+;)")
_BLOCK_MARKUP = re.compile(r"^(?:(?=[-+=>#])|\d+(?=[.)](?:\s|$)))")


def markdown_of(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return "## " + _escaped(one_line(text)).replace("#", r"\#")
        case Paragraph(spans):
            return "  \n".join(_lines(spans))
        case Bullets(items):
            return "\n".join("- " + "  \n  ".join(lines) for lines in map(_lines, items) if lines)
        case CodeBlock(text):
            code = harmless(text).removesuffix("\n")
            fence = _fence(code, "```")
            return f"{fence}\n{code}\n{fence}"
        case Table(header, rows):
            width = max(map(len, (header, *rows)))
            cells = [[_cell((Text(name),)) for name in header], ["---"] * width]
            cells += [[_cell(cell) for cell in row] for row in rows]
            return "\n".join("| " + " | ".join(row + [""] * (width - len(row))) + " |" for row in cells)


def _lines(spans: Spans) -> list[str]:
    written = ""
    for span in safe_spans(spans):
        if isinstance(span, Link) and written.endswith("!"):  # or the link would be an image
            written = written[:-1] + r"\!"
        written += _span(span)
    return [_BLOCK_MARKUP.sub(r"\g<0>\\", line.strip()) for line in written.split("\n") if line.strip()]


def _cell(spans: Spans) -> str:
    return re.sub(r"(?<!\\)\|", r"\\|", " ".join(_lines(spans)))


def _span(span: Span) -> str:
    match span:
        case Text(text, style):
            return between_markers(_escaped(text), _MARKERS[style])
        case Code(text):
            fence = _fence(text, "`")
            return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
        case Link(label, url):
            return f"[{_escaped(label)}]({_ENTITY.sub('&amp;', url)})"
        case Mention(name=name):
            return _escaped(name)


def _escaped(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)


def _fence(code: str, shortest: str) -> str:
    return max([shortest, *(run + "`" for run in re.findall("`+", code))], key=len)
