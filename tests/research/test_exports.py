import re
import shutil

import lxml.html
import pypdfium2
import pytest
import yaml
from hypothesis import example, given, settings
from markdown_it import MarkdownIt

from config.phrases import verbatim
from research.exports.bibtex import to_bib_file
from research.exports.html import to_html
from research.exports.links import link_to_quote
from research.exports.markdown import to_markdown
from research.exports.note import to_note
from research.report import Claim, Evidence, Reference, Report, Section
from research.reporting.runlog import Publication, Query, RunLog
from tests.support.reports import ENGLISH, NOW, URL, full_report, hostile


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


@pytest.mark.parametrize("export", [to_html, to_markdown, to_bib_file])
def test_control_characters_are_marked_and_not_passed_on(export):
    written = export(report_of("a\x00b\x1b[2Jc\u202ed"))
    assert ("a�b�" in written, re.search("[\x00\x1b\u202e]", written)) == (True, None)


def test_any_report_has_bibtex_whose_keys_name_the_run():
    assert to_bib_file(full_report()) == (
        "% Footnotes r_7k2m9q4x8d\n\n"
        "@misc{r_7k2m9q4x8d-1,\n  title = {Write-Ahead Logging},\n  year = {2024},\n"
        f"  url = {{{URL}}},\n  urldate = {{2025-06-01}},\n}}\n\n"
        "@misc{r_7k2m9q4x8d-2,\n  title = {Rollback Journals},\n  howpublished = {notes/journal.md},\n"
        "  urldate = {2025-06-01},\n}\n"
    )
    assert to_bib_file(full_report().model_copy(update={"sources": ()})) == "% Footnotes r_7k2m9q4x8d\n"


@settings(max_examples=40)
@given(text=hostile)
def test_other_peoples_text_adds_no_tex_and_no_field(text):
    paper = Publication(f"{text}x", authors=(f"{text}x", "Smith and Sons"), journal=f"{text}x")
    source = Reference(n=1, url=f"{URL}{text}", title=f"{text}x", fetched=NOW, publication=paper)
    _, _, opening, *fields, closing = to_bib_file(
        full_report().model_copy(update={"sources": (source,)})
    ).splitlines()

    values = dict(re.fullmatch(r"  (\w+) = \{(.*)\},", field).groups() for field in fields)
    assert (opening, closing) == ("@misc{r_7k2m9q4x8d-1,", "}")
    assert [*values] == ["title", "author", "eprint", "archivePrefix", "note", "url", "urldate"]
    assert values["author"].endswith(" and {Smith and Sons}")
    assert not re.search(r"[\\{}^ ]", values["url"])
    signs = r"\\[&%$#_]|\\text(?:backslash|brace\w+|ascii\w+|less|greater|bar)\{\}|\{@\}"
    assert not re.search(r"[\\{}&%$#_^~@]", re.sub(signs, "", values["title"] + values["note"]))


@settings(max_examples=40)
@given(text=hostile)
@example(text='"\n---\ntags: [a]\n\x85b: \u2028&c *d !!python/none \x7f')
def test_other_peoples_text_stays_one_value_of_the_front_matter(text):
    _, front_matter, body = re.split(r"(?m)^---\n", to_note({"title": text, "sources": 2}, "# Body"))
    properties = yaml.safe_load(front_matter)
    assert (properties.keys(), body) == ({"title", "sources"}, "\n# Body\n")
    assert re.findall(r"[ -~]", properties["title"]) == re.findall(r"[ -~]", " ".join(text.split()))


@pytest.mark.thorough
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Debian's package chromium")
def test_on_paper_the_page_keeps_its_quotes_and_long_lines_and_asked_for_nothing():
    from playwright.sync_api import sync_playwright

    requests = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("request", requests.append)
        page.set_content(to_html(full_report(code=f"SELECT {'a_long_column_' * 20}END")))
        printed = pypdfium2.PdfDocument(page.pdf(format="A4"))
    text = " ".join(" ".join(each.get_textpage().get_text_range() for each in printed).split())

    assert requests == []
    assert ENGLISH["quote"] in text.partition("References")[2]
    assert ("END" in text, "Run log" in text) == (True, False)
