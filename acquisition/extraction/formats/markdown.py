"""Markdown, as GitHub shows it."""

from markdown_it import MarkdownIt

from acquisition.documents import Document
from acquisition.extraction.charsets import decode
from acquisition.extraction.draft import Draft
from acquisition.extraction.html.flow import lay_out
from acquisition.extraction.html.tree import visible_tree
from acquisition.extraction.source import Source


def read(source: Source) -> Document:
    draft = Draft(source)
    tree = visible_tree(
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .render(decode(source.content, source.content_type)),
        draft.removed,
    )
    lay_out(tree, draft)
    return draft.finish()
