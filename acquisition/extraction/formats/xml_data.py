"""XML of any vocabulary: feeds, data and marked-up prose."""

import re
from collections import Counter

from lxml import etree
from lxml.etree import _Element as Element

from acquisition.documents import Document
from acquisition.extraction.charsets import decode
from acquisition.extraction.draft import Draft
from acquisition.extraction.html.flat_text import flat_text
from acquisition.extraction.html.tree import parse, remove_unseen, text_of
from acquisition.extraction.safe_xml import attributes_of, local_name, parse_xml
from acquisition.extraction.source import CannotRead, Source
from config.phrases import say

_PROSE = {"p", "para", "simpara", "description", "summary", "abstract", "content", "encoded"}
_CODE = {"pre", "programlisting", "screen", "sourcecode", "artwork"}
_ESCAPED_HTML = re.compile(r"</(?:p|a|div|span|b|i|em|strong|li)>|<(?:br|img)\b", re.I)


def read(source: Source) -> Document:
    draft = Draft(source)
    try:
        root = parse_xml(decode(source.content, source.content_type, markup=True).lstrip().encode(), "utf-8")
    except etree.XMLSyntaxError as error:
        detail = say("extraction.syntax", format="XML", line=error.lineno or 1, column=error.position[1])
        raise CannotRead("malformed", detail) from error
    draft.removed["comments"] += sum(1 for _ in root.iter(etree.Comment))
    etree.strip_elements(root, etree.Comment, with_tail=False)
    _add(root, 1, draft)
    return draft.finish()


def _add(element: Element, depth: int, draft: Draft) -> None:
    name = local_name(element.tag)
    if name == "title":
        draft.prose("heading", _text(element, draft.removed), min(max(depth - 1, 1), 6))
    elif name in _CODE:
        draft.code(text_of(element))
    elif name in _PROSE or _is_mixed(element):
        draft.prose("paragraph", _text(element, draft.removed))
    else:
        if name in ("link", "loc"):
            draft.link(element.get("href") or element.text or "", "")
        _add_fields(element, depth, draft)


def _add_fields(element: Element, depth: int, draft: Draft) -> None:
    attributes = [f"{key}: {value}" for key, value in attributes_of(element) if not key.startswith("{")]
    own = [] if len(element) else [_text(element, draft.removed).strip()]
    if line := "; ".join(filter(None, [*own, *attributes])):
        draft.prose("item", f"{local_name(element.tag)}: {line}", 1)
    for child in element:
        _add(child, depth + 1, draft)


def _is_mixed(element: Element) -> bool:
    return len(element) > 0 and any(
        text and text.strip() for text in (element.text, *(c.tail for c in element))
    )


def _text(element: Element, removed: Counter[str]) -> str:
    """Feeds carry HTML inside their text, and that has hidden parts like any other."""
    text = text_of(element)
    if element.find(".//{http://www.w3.org/1999/xhtml}*") is not None:
        text = etree.tostring(element, encoding="unicode", with_tail=False)
    if not _ESCAPED_HTML.search(text):
        return text
    tree = parse(f"<body>{text}", removed)
    remove_unseen(tree, removed)
    return flat_text(tree)
