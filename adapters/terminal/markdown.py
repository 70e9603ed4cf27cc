"""A message's blocks as Markdown."""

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
from config.markdown import as_prose, code_block, code_span, escaped

_MARKERS = {"plain": "", "strong": "**", "emphasis": "*"}
_ENTITY = re.compile(r"&(?=#?\w+;)")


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
            return code_block(harmless(text).removesuffix("\n"))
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
    return [as_prose(line.strip()) for line in written.split("\n") if line.strip()]


def _cell(spans: Spans) -> str:
    return re.sub(r"(?<!\\)\|", r"\\|", " ".join(_lines(spans)))


def _span(span: Span) -> str:
    match span:
        case Text(text, style):
            return between_markers(_escaped(text), _MARKERS[style])
        case Code(text):
            return code_span(text)
        case Link(label, url):
            return f"[{_escaped(label)}]({_ENTITY.sub('&amp;', url)})"
        case Mention(name=name):
            return _escaped(name)


def _escaped(text: str) -> str:
    return escaped(text).replace("|", r"\|")
