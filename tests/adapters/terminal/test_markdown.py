from hypothesis import given, settings
from markdown_it import MarkdownIt

from adapters.layout import for_chat, spans_in
from adapters.message import Bullets, Code, CodeBlock, Heading, Link, Mention, Paragraph, Table, Text
from adapters.terminal import ACCOUNT
from adapters.terminal.markdown import markdown_of
from adapters.text import plain_text
from tests.adapters.messages import messages, squeezed

READER = MarkdownIt().enable(["table", "strikethrough"])
PAGE = "https://sqlite.example/wal.html"


def test_markdown_reads_well_unrendered():
    blocks = [
        Heading("Runs"),
        Paragraph((Text("Done: ", "strong"), Text("run_7 took 1.5 s, 2 < 3.\nSee "), Link("WAL", PAGE))),
        Bullets(((Code("/research deep"),), (Text("1. not a list"),))),
        Table(("Id", "State"), (((Code("a|b"),),),)),
        CodeBlock("```\n"),
    ]
    assert markdown_of(blocks).split("\n\n") == [
        "## Runs",
        f"**Done:** run_7 took 1.5 s, 2 < 3.  \nSee [WAL]({PAGE})",
        "- `/research deep`\n- 1\\. not a list",
        "| Id | State |\n| --- | --- |\n| `a\\|b` |  |",
        "````\n```\n````",
    ]


def test_markup_cannot_be_put_together_from_neighbouring_spans():
    halves = [("<", "b>"), ("&", "amp;")]
    spans = [span for text, name in halves for span in (Text(text), Mention(ACCOUNT, name))]
    markdown = markdown_of([Paragraph((*spans, Text("!"), Link("page", PAGE)))])
    assert READER.renderInline(markdown) == f'&lt;b&gt;&amp;amp;!<a href="{PAGE}">page</a>'


@settings(max_examples=100)
@given(messages([ACCOUNT], longest=40))
def test_a_markdown_reader_finds_the_text_and_links_that_were_meant_and_no_others(message):
    blocks = [block for block in message.blocks if not isinstance(block, Table)]
    tokens = [leaf for token in READER.parse(markdown_of(blocks)) for leaf in token.children or [token]]
    spans = list(spans_in(for_chat(blocks)))

    # Emphasis beside punctuation is no emphasis in CommonMark, and then its stars show.
    shown = "".join(token.content for token in tokens)
    assert squeezed(shown).replace("*", "") == squeezed(plain_text(spans)).replace("*", "")
    links = [token.attrs["href"] for token in tokens if token.type == "link_open"]
    assert links == [span.url for span in spans if isinstance(span, Link)]
    assert not {token.type for token in tokens} & {"image", "html_inline", "html_block", "blockquote_open"}
