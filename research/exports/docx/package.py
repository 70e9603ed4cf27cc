"""The ZIP archive that holds a document's parts, and says how they belong together."""

import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from research.exports.characters import legible
from research.exports.docx.elements import flag, paragraph, run, w
from research.exports.docx.pages import MARGIN, PAGE_HEIGHT, PAGE_WIDTH, Pages

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_PREFIXES = {"xmlns:w": f"{_SCHEMAS}/wordprocessingml/2006/main", "xmlns:r": _RELATIONS}
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"
_PACKAGE_TYPE = "application/vnd.openxmlformats-package.{}+xml"
_BESIDE_THE_DOCUMENT = ("styles", "numbering", "settings", "footnotes", "footer")
_LONGEST_PROPERTY = 255


def packed(pages: Pages) -> bytes:
    """The same report always gives the same bytes."""
    own_parts = [_relation(name, f"{_RELATIONS}/{name}", f"{name}.xml") for name in _BESIDE_THE_DOCUMENT]
    parts = {
        "[Content_Types].xml": _content_types(),
        "_rels/.rels": _relations(
            _relation("document", f"{_RELATIONS}/officeDocument", "word/document.xml"),
            _relation(
                "core", f"{_SCHEMAS}/package/2006/relationships/metadata/core-properties", "docProps/core.xml"
            ),
        ),
        "docProps/core.xml": _properties(pages),
        "word/document.xml": _word_part(w("document", w("body", *pages.blocks, _page_layout(pages)))),
        "word/_rels/document.xml.rels": _relations(*own_parts, *_links(pages.setter.links)),
        "word/footnotes.xml": _word_part(pages.footnotes.root()),
        "word/_rels/footnotes.xml.rels": _relations(*_links(pages.footnotes.setter.links)),
        "word/footer.xml": _word_part(_page_number()),
        "word/styles.xml": _shipped("styles").replace(b"{language}", _tag_of(pages).encode()),
        "word/numbering.xml": _shipped("numbering"),
        "word/settings.xml": _shipped("settings"),
    }
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, part in parts.items():
            archive.writestr(ZipInfo(name), part, ZIP_DEFLATED)
    return content.getvalue()


def _page_layout(pages: Pages) -> Element:
    footer = w("footerReference", type="default")
    footer.set("r:id", "footer")
    sides = dict.fromkeys(("top", "right", "bottom", "left"), MARGIN)
    margins = w("pgMar", **sides, header=MARGIN // 2, footer=MARGIN // 2, gutter=0)
    return w(
        "sectPr", footer, w("pgSz", w=PAGE_WIDTH, h=PAGE_HEIGHT), margins, flag("bidi", pages.setter.rtl)
    )


def _page_number() -> Element:
    return w("ftr", paragraph("Footer", [w("fldSimple", run("1"), instr="PAGE")], rtl=False))


def _tag_of(pages: Pages) -> str:
    """The language in which Word checks the spelling of left-to-right text."""
    language = pages.report.language.partition("-")[0]
    return language if language.isascii() and language.isalpha() and language != "ar" else "en"


def _properties(pages: Pages) -> bytes:
    prefixes = {
        "xmlns:cp": f"{_SCHEMAS}/package/2006/metadata/core-properties",
        "xmlns:dc": "http://purl.org/dc/elements/1.1/",
    }
    report, root = pages.report, Element("cp:coreProperties", prefixes)
    values = {"title": report.title, "creator": "Footnotes", "identifier": report.log.run_id}
    for name, value in values.items():
        SubElement(root, f"dc:{name}").text = legible(value)[:_LONGEST_PROPERTY]
    return _xml(root)


def _content_types() -> bytes:
    root = Element("Types", xmlns=f"{_SCHEMAS}/package/2006/content-types")
    SubElement(root, "Default", Extension="rels", ContentType=_PACKAGE_TYPE.format("relationships"))
    SubElement(root, "Default", Extension="xml", ContentType="application/xml")
    types = {
        "/docProps/core.xml": _PACKAGE_TYPE.format("core-properties"),
        "/word/document.xml": _WORD_TYPE.format("document.main"),
        **{f"/word/{name}.xml": _WORD_TYPE.format(name) for name in _BESIDE_THE_DOCUMENT},
    }
    for name, kind in types.items():
        SubElement(root, "Override", PartName=name, ContentType=kind)
    return _xml(root)


def _links(ids: Mapping[str, str]) -> Iterable[Element]:
    for address, name in ids.items():
        yield _relation(name, f"{_RELATIONS}/hyperlink", address, TargetMode="External")


def _relation(name: str, kind: str, target: str, **more: str) -> Element:
    return Element("Relationship", {"Id": name, "Type": kind, "Target": target, **more})


def _relations(*relations: Element) -> bytes:
    root = Element("Relationships", xmlns=f"{_SCHEMAS}/package/2006/relationships")
    root.extend(relations)
    return _xml(root)


def _word_part(root: Element) -> bytes:
    root.attrib.update(_PREFIXES)
    return _xml(root)


def _xml(root: Element) -> bytes:
    return f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{tostring(root, "unicode")}'.encode()


def _shipped(name: str) -> bytes:
    return Path(__file__).with_name(f"{name}.xml").read_bytes()
