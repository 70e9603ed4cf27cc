"""An element's text, with a line break wherever a browser would begin a new line."""

from lxml import etree
from lxml.etree import _Element as Element

HEADINGS = {f"h{rank}": rank for rank in range(1, 7)}
BLOCK_TAGS = frozenset(
    {
        *HEADINGS,
        *("html", "body", "main", "article", "section", "header", "footer", "nav", "aside", "div", "center"),
        *("p", "pre", "blockquote", "address", "hr", "hgroup", "figure", "figcaption", "details", "summary"),
        *("ul", "ol", "menu", "li", "dl", "dt", "dd", "table", "caption", "tr", "td", "th"),
        *("form", "fieldset", "legend", "dialog"),
    }
)


def flat_text(element: Element) -> str:
    if not len(element):
        return element.text or ""
    parts = ["\n"]
    for event, node in etree.iterwalk(element, events=("start", "end")):
        if (node.tag == "br" and event == "start") or (node.tag in BLOCK_TAGS and parts[-1][-1] != "\n"):
            parts.append("\n")
        if text := node.text if event == "start" else node.tail if node is not element else None:
            parts.append(text)
    return "".join(parts[1:])
