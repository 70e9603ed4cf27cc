"""The panel's pure parts: excerpts, formats and the phrases of its templates."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import Environment, nodes

from acquisition.documents import Block, Document
from config.phrases import entries, say
from gateway.panel.footnotes import AROUND, Footnote, excerpts
from gateway.panel.rendering import TEMPLATES
from gateway.panel.wording import Wording, host_of
from research.report import Evidence, Reference

NOW = datetime(2026, 3, 1, 22, 30, tzinfo=UTC)


def quoting(document, *spans):
    evidence = (
        Evidence(source=1, quote=document.text[a:b], content_hash="", start=a, end=b) for a, b in spans
    )
    return Footnote(1, Reference(n=1, url="a.txt", title="A", fetched=NOW), tuple(evidence))


def marked(found):
    return "".join(text for lines in found for line in lines for text, is_quoted in line.pieces if is_quoted)


@given(
    st.lists(st.tuples(st.sampled_from(["tide ", "潮", "a b"]), st.integers(1, 400)), min_size=1, max_size=6),
    st.data(),
)
def test_exactly_the_quotes_are_marked_wherever_they_fall(blocks, data):
    document = Document("", tuple(Block("paragraph", word * times) for word, times in blocks))
    starts = data.draw(st.lists(st.integers(0, len(document.text) - 1), min_size=1, max_size=3))
    spans = [(at, min(at + data.draw(st.integers(1, 500)), len(document.text))) for at in starts]
    quoted = (char for at, char in enumerate(document.text) if any(a <= at < b for a, b in spans))
    assert marked(excerpts(quoting(document, *spans), document)) == "".join(quoted).replace("\n", "")


def test_an_excerpt_is_short_ends_at_words_and_names_its_section():
    text = "before " * 300 + "The quote." + " after" * 300
    document = Document("", (Block("heading", "Tides", 1), Block("paragraph", text)))
    at = document.text.index("The quote.")
    [[heading, line]] = excerpts(quoting(document, (at, at + 10)), document)
    shown = "".join(text for text, _ in line.pieces)
    assert heading.pieces == (("Tides", False),)
    assert re.fullmatch(r"… (before )+The quote\.( after)+ …", shown)
    assert AROUND < len(shown) <= 2 * AROUND + 14


def test_a_quote_is_never_shown_inside_a_text_that_does_not_hold_it():
    document, other = (Document("", (Block("paragraph", text),)) for text in ("High tide", "Low water"))
    [[line]] = excerpts(quoting(document, (0, 4)), other)
    assert line.pieces == (("High", True),)


def test_formats():
    wording = Wording("en", ZoneInfo("Asia/Riyadh"), NOW)
    assert [wording.money(usd).striptags() for usd in (None, 0, 0.0012, 1234.5)] == [
        *("unknown", "$0.00", "$0.0012", "$1,234.50")
    ]
    assert wording.moment(NOW).striptags() == "2 Mar 2026 01:30"
    assert wording.ago(NOW.replace(hour=19)).striptags() == "3 hours ago"
    assert wording.phrase(say("panel.in_library", name="<b>\u2069بحر")) == "In \u2068&lt;b&gt;بحر\u2069"


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", " https://a.org", "//a.org", "http://[", "http://", "a.pdf"]
)
def test_only_a_web_address_is_linked(url):
    assert host_of(url) is None


def test_every_phrase_of_a_template_has_a_wording_and_all_its_values():
    faults = []
    for path in TEMPLATES.rglob("*.html"):
        for call in Environment().parse(path.read_text()).find_all(nodes.Call):
            if getattr(call.node, "name", None) == "t" and isinstance(call.args[0], nodes.Const):
                area, _, name = call.args[0].value.partition(".")
                wording = entries("en", area).get(name)
                needed = set(re.findall(r"\{(\w+)", str(wording))) - {each.key for each in call.kwargs}
                if wording is None or (needed and not call.dyn_kwargs):
                    faults.append(f"{path.name}:{call.lineno} {area}.{name} {needed}")
    assert faults == []


def test_bytes_have_a_plural():
    wording = Wording("en", ZoneInfo("UTC"), NOW)
    assert [*map(wording.size, (1, 428, 1500))] == ["1 byte", "428 bytes", "1.5 kB"]
