"""Reading pages of results and feeds."""

from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from lxml.etree import _Element


class Node:
    def __init__(self, element: "_Element") -> None:
        self._element = element

    @classmethod
    def parse(cls, content: bytes) -> "Node":
        from lxml import etree  # a gateway that searches through SearXNG never needs it

        root = etree.fromstring(content or b" ", etree.HTMLParser(encoding="utf-8"))
        return cls(etree.Element("html") if root is None else root)

    @classmethod
    def parse_xml(cls, content: bytes) -> "Node":
        """What is not XML gives a node with nothing in it."""
        from lxml import etree

        from acquisition.extraction.safe_xml import parse_xml

        try:
            return cls(parse_xml(content))
        except etree.XMLSyntaxError:
            return cls(etree.Element("nothing"))

    def all(self, path: str) -> list["Node"]:
        return [Node(each) for each in cast("list[_Element]", self._element.xpath(path))]

    def text(self, path: str = ".//text()") -> str:
        """The text nodes or attributes at the path, joined."""
        return "".join(cast("list[str]", self._element.xpath(path)))


def has_class(name: str) -> str:
    return f"contains(concat(' ', normalize-space(@class), ' '), ' {name} ')"
