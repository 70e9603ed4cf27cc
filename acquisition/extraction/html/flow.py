"""A tree to blocks."""

from lxml.html import HtmlElement

from acquisition.extraction.draft import Draft


def lay_out(tree: HtmlElement, draft: Draft) -> None:
    for element in tree.iter("p", "li", "dd", "pre", "table", "h1", "h2", "h3", "h4"):
        if element.tag == "pre":
            draft.code(element.text_content())
        elif element.tag == "table":
            draft.table([cell.text_content() for cell in row] for row in element.iter("tr"))
        elif element.tag.startswith("h"):
            draft.prose("heading", element.text_content(), int(element.tag[1]), element.get("id"))
        elif element.find("p") is None:
            draft.prose("paragraph", element.text_content())
    for link in tree.iter("a"):
        draft.link(link.get("href", ""), link.text_content())
