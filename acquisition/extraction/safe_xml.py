"""XML without its dangers: no entity is expanded, and nothing is loaded from a file or the network."""

from lxml import etree
from lxml.etree import _Element as Element


def parse_xml(content: bytes, encoding: str | None = None) -> Element:
    parser = etree.XMLParser(encoding=encoding, resolve_entities=False, no_network=True, load_dtd=False)
    root = etree.fromstring(content, parser)
    etree.strip_elements(root, etree.Entity, etree.PI, with_tail=False)
    return root


def attributes_of(element: Element) -> list[tuple[str, str]]:
    return [(str(name), str(value)) for name, value in element.items()]


def local_name(qualified: str) -> str:
    return qualified.rpartition("}")[2]
