from datetime import UTC, datetime

import lxml.html
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from config.phrases import verbatim
from research.exports.html import to_html
from research.exports.links import link_to_quote
from research.exports.markdown import to_markdown
from research.report import Claim, Evidence, Reference, Report, Section
from research.runlog import Query, RunLog

NOW = datetime(2025, 6, 1, tzinfo=UTC)
URL = "https://example.org/a"
PIECES = [
    "<script>",
    "</title>",
    "<img src=x>",
    "[a](b)",
    "![",
    "]: x",
    "`",
    "```",
    "\n",
    "# ",
    "|",
    "\\",
    "*",
    "_",
]
hostile = st.lists(
    st.sampled_from([*PIECES, "1. ", "- ", "&lt;", "<3@a.b>", '"', "    ", "x"]), min_size=1
).map("".join)


def report_of(text, *, url=URL, language="en"):
    evidence = (Evidence(source=1, quote=text[:500], content_hash="", start=0, end=1, anchor="top"),)
    code = Claim(kind="code", text=text, evidence=evidence)
    table = Claim(kind="table", text=text, evidence=evidence, rows=(("a", text), (text, "b")))
    return Report(
        title=text,
        language=language,
        answered=True,
        answer=(Claim(text=text, evidence=evidence),),
        sections=(Section(heading=verbatim(text), claims=(code, table)),),
        limitations=(verbatim(text),),
        sources=(Reference(n=1, url=url, title=text, fetched=NOW),),
        log=RunLog("r_1", NOW, queries=(Query(text, 1),)),
    )


def rendered(report):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(to_markdown(report))


def tags(page):
    return [element.tag for element in lxml.html.fromstring(page).iter()]


@pytest.mark.parametrize("export", [to_html, rendered])
@settings(max_examples=40)
@given(text=hostile)
@example(text="a\\|b")
def test_other_peoples_text_adds_no_element(export, text):
    assert tags(export(report_of(f"{text}x"))) == tags(export(report_of("plain")))


@pytest.mark.parametrize("export", [to_html, rendered])
def test_only_a_web_address_becomes_a_link(export):
    links = lxml.html.fromstring(export(report_of("plain", url="javascript:alert(1)"))).xpath("//a/@href")
    assert all(link.startswith("#source-") for link in links)


def test_a_footnote_shows_its_quote_and_links_to_those_words():
    report = report_of("Write-ahead logs, like this one, are faster in most cases than a journal is.")
    link = link_to_quote(report.source(1), report.answer[0].evidence[0])
    assert (
        link
        == f"{URL}#top:~:text=Write%2Dahead%20logs%2C%20like%20this%20one%2C,cases%20than%20a%20journal%20is."
    )
    note = lxml.html.fromstring(to_html(report)).find_class("note")[0]
    assert (note.xpath("a/@href"), note.xpath(".//q/text()")) == ([link], [report.title])


@pytest.mark.parametrize(
    ("written_in", "asked", "direction"), [("ar", None, "rtl"), ("ar", "en", "ltr"), ("zh", None, "ltr")]
)
def test_the_products_words_follow_the_report_unless_told_otherwise(written_in, asked, direction):
    report = report_of("plain", language=written_in)
    assert lxml.html.fromstring(to_html(report, asked)).get("dir") == direction
    assert ("## References" in to_markdown(report, asked)) == (direction == "ltr")
