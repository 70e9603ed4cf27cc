"""DOCX. Only the parts that hold text are unpacked, and each up to a limit."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import groupby

from lxml import etree
from lxml.etree import _Element as Element

from acquisition.documents import Document
from acquisition.extraction.draft import Draft
from acquisition.extraction.safe_xml import attributes_of, local_name, parse_xml
from acquisition.extraction.source import CannotRead, Source
from config.phrases import say

LARGEST_PART_MEGABYTES = 40
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_CODE_STYLE = re.compile(r"code|preformatted|verbatim|macro")
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OFF = ("0", "false", "off")


def read(source: Source) -> Document:
    draft = Draft(source)
    try:
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            return _read_archive(archive, draft)
    except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, RuntimeError) as error:
        if _ENCRYPTED in source.content:
            raise CannotRead("malformed", say("extraction.encrypted")) from error
        raise CannotRead("malformed", say("extraction.damaged", format="DOCX")) from error


def _read_archive(archive: zipfile.ZipFile, draft: Draft) -> Document:
    main = next((name for name in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", name)), None)
    if main is None:
        raise zipfile.BadZipFile
    body = _Body(_part(archive, "word/styles.xml"), draft)
    for name in (main, "word/footnotes.xml", "word/endnotes.xml"):
        body.add(_part(archive, name))
    for relation in _part(archive, f"word/_rels/{main.removeprefix('word/')}.rels"):
        if relation.get("Type", "").endswith("/hyperlink"):
            draft.link(relation.get("Target", ""), "")
    return draft.finish(_part(archive, "docProps/core.xml").findtext("{*}title") or "")


def _part(archive: zipfile.ZipFile, name: str) -> Element:
    """A missing part is an empty one."""
    if name not in archive.namelist():
        return etree.Element("missing")
    entry = archive.getinfo(name)
    if entry.file_size > LARGEST_PART_MEGABYTES * 1024 * 1024:
        raise CannotRead("resource_limit", say("extraction.unpacks_too_large", limit=LARGEST_PART_MEGABYTES))
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile  # Word writes no others, and zipfile cannot bound them
    with archive.open(entry) as part:
        return parse_xml(part.read(entry.file_size))


class _Body:
    def __init__(self, styles: Element, draft: Draft) -> None:
        self._styles: dict[str | None, Element] = {
            _attribute(style, "styleId"): style for style in styles.iter("{*}style")
        }
        self._draft = draft

    def add(self, part: Element) -> None:
        etree.strip_elements(part, "{*}del", "{*}moveFrom", "{*}Fallback")
        for is_code, group in groupby(_blocks(part), self._is_code):
            if is_code:
                self._draft.code("\n".join(map(self._text, group)))
                continue
            for block in group:
                if local_name(block.tag) == "tbl":
                    self._draft.table(map(self._cells, _nearest(block, "tr")))
                else:
                    self._add_paragraph(block)

    def _add_paragraph(self, paragraph: Element) -> None:
        style, text = self._style_name(paragraph), self._text(paragraph)
        outline = self._property(paragraph, "outlineLvl") or ""
        if style == "title":
            self._draft.prose("heading", text, 1)
        elif ranked := re.fullmatch(r"heading ([1-9])", style):
            self._draft.prose("heading", text, int(ranked[1]))
        elif re.fullmatch("[0-8]", outline):
            self._draft.prose("heading", text, int(outline) + 1)
        elif self._property(paragraph, "numPr/{*}numId") not in (None, "0"):
            depth = self._property(paragraph, "numPr/{*}ilvl") or ""
            self._draft.prose("item", text, int(depth) + 1 if re.fullmatch("[0-8]", depth) else 1)
        elif not style.startswith("toc "):
            self._draft.prose("paragraph", text)

    def _cells(self, row: Element) -> Iterator[str]:
        for cell in _nearest(row, "tc"):
            yield " ".join(map(self._text, cell.iter("{*}p")))
            span = _value(cell, "{*}tcPr/{*}gridSpan") or ""
            yield from [""] * (int(span) - 1 if re.fullmatch(r"\d\d?", span) else 0)

    def _text(self, paragraph: Element) -> str:
        parts = []
        for run in _nearest(paragraph, "r"):
            if self._property(run, "vanish") not in (None, *_OFF):
                self._draft.removed["hidden_elements"] += 1
                continue
            for child in run.iterchildren("{*}*"):
                name = local_name(child.tag)
                parts.append(child.text or "" if name == "t" else _SIGNS.get(name, ""))
        return "".join(parts)

    def _is_code(self, block: Element) -> bool:
        return bool(_CODE_STYLE.search(self._style_name(block)))

    def _style_name(self, paragraph: Element) -> str:
        """Its name is in English in every language of Word, which its id is not."""
        style = self._styles.get(_value(paragraph, "{*}pPr/{*}pStyle"))
        return "" if style is None else (_value(style, "{*}name") or "").lower()

    def _property(self, element: Element, path: str) -> str | None:
        """Of a paragraph or a run: its own, or else its style's."""
        kind = local_name(element.tag)
        path = f"{{*}}{kind}Pr/{{*}}{path}"
        own = _value(element, path)
        style = self._styles.get(_value(element, f"{{*}}{kind}Pr/{{*}}{kind}Style"))
        return own if own is not None or style is None else _value(style, path)


def _blocks(parent: Element) -> Iterator[Element]:
    """Paragraphs and tables in reading order. A text box follows the paragraph that holds it."""
    for child in parent.iterchildren("{*}*"):
        name = local_name(child.tag)
        if name in ("p", "tbl"):
            yield child
        if name == "p":
            for box in _nearest(child, "txbxContent"):
                yield from _blocks(box)
        elif name != "tbl":
            yield from _blocks(child)


def _nearest(parent: Element, name: str) -> Iterator[Element]:
    """Descendants of this name that are not inside another one."""
    for child in parent.iterchildren("{*}*"):
        if local_name(child.tag) == name:
            yield child
        elif len(child):
            yield from _nearest(child, name)


def _value(element: Element, path: str) -> str | None:
    """`None` when there is no such element, and the empty string when it has no value."""
    found = element.find(path)
    return None if found is None else _attribute(found, "val")


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in attributes_of(element) if local_name(key) == name), "")
