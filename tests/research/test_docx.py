import io
import shutil
import subprocess
from zipfile import ZipFile

import docx
import pypdfium2
import pytest
from hypothesis import given, settings
from lxml import etree

from research.exports.docx import to_docx
from tests.support.reports import ARABIC, CODE, ENGLISH, URL, full_report, hostile, report_of_only

W = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}


def parts(report):
    with ZipFile(io.BytesIO(to_docx(report))) as archive:
        return {name: etree.fromstring(archive.read(name)) for name in archive.namelist()}


def find(element, path):
    return element.xpath(path, namespaces=W)


def text_of(element):
    return "".join(find(element, ".//w:t/text()"))


def addresses(report):
    return [link for part in parts(report).values() for link in part.xpath("//*[@TargetMode]/@Target")]


def test_another_reader_finds_real_headings_tables_code_and_links():
    document = docx.Document(io.BytesIO(to_docx(full_report())))

    def styled(name):
        return [each for each in document.paragraphs if each.style.name == name]

    assert document.core_properties.title == styled("Title")[0].text == ENGLISH["title"]
    assert [each.text for each in styled("Heading 1")][:2] == ["Answer", "Checkpoints"]
    assert [each.text for each in styled("Source Code")] == [CODE]
    assert [cell.text for cell in document.tables[1].rows[1].cells] == ["WAL", "They go on", "not found"]
    assert [[link.url for link in each.hyperlinks] for each in styled("Bibliography")] == [[URL], []]


def test_each_source_of_a_statement_or_cell_is_a_footnote_with_its_quote():
    found = parts(full_report())
    body = found["word/document.xml"]
    notes = {
        find(each, "string(@w:id)"): text_of(each).strip()
        for each in find(found["word/footnotes.xml"], "w:footnote[not(@w:type)]")
    }

    def notes_on(words):
        return [notes[n] for n in find(body, f'(//w:p[.//w:t="{words}"])[1]//w:footnoteReference/@w:id')]

    quoted = f"“{ENGLISH['quote']}” Write-Ahead Logging [1]"
    assert find(body, "//w:footnoteReference/@w:id") == [*notes]
    assert notes_on(ENGLISH["answer"]) == [quoted, f"“{ENGLISH['other']}” Rollback Journals [2]"]
    assert (notes_on("They go on"), notes_on("not found")) == ([quoted], [])
    assert notes_on(ENGLISH["more"]) == ["Write-Ahead Logging [1]", "Rollback Journals [2]"]  # its own words
    assert (
        f"{URL}#top:~:text=WAL%20provides%20more%20concurrency%20as%20readers%20do%20not%20block%20writers."
        in (addresses(full_report()))
    )


def test_every_style_that_is_used_is_defined():
    found = parts(full_report())
    used = {s for part in found.values() for s in find(part, "(//w:pStyle|//w:rStyle|//w:tblStyle)/@w:val")}
    assert used <= set(find(found["word/styles.xml"], "//@w:styleId"))


def test_arabic_runs_right_to_left_and_its_latin_words_and_code_do_not():
    body = parts(full_report(ARABIC, language="ar", url=f"{URL}/"))["word/document.xml"]
    answer = find(body, '//w:p[.//w:pStyle/@w:val="Answer"]')[0]

    assert find(answer, "w:r[not(.//w:rtl)]/w:t/text()") == ["WAL", "SQLite 3.7.0"]
    assert find(body, "//w:pPr[not(w:bidi)]/w:pStyle/@w:val") == ["SourceCode"]
    assert find(body, "//w:sectPr/w:bidi")
    assert not find(body, "//w:tblPr[not(w:bidiVisual)]")
    assert find(body, '//w:t[starts-with(., "https")]/text()') == [f"{URL}/\u200e"] * 2
    assert not find(parts(full_report())["word/document.xml"], "//w:bidi|//w:rtl|//w:bidiVisual")


@settings(max_examples=10)
@given(text=hostile)
def test_other_peoples_text_adds_nothing_but_text(text):
    def shape(report):
        textual = {f"{{{W['w']}}}{name}" for name in ("r", "rPr", "rStyle", "t", "br", "tab")}
        return [
            each.tag for part in parts(report).values() for each in part.iter() if each.tag not in textual
        ]

    assert shape(report_of_only(f"{text}x")) == shape(report_of_only("plain"))


def test_markup_is_shown_and_what_xml_forbids_is_marked():
    report = report_of_only("</w:t><w:br/>&amp; a\x00b\x1bc\uffff")
    assert docx.Document(io.BytesIO(to_docx(report))).paragraphs[0].text == "</w:t><w:br/>&amp; a�b�c�"


@pytest.mark.parametrize("url", ["javascript:alert(1)", "file:///notes.txt", r"\\server\share"])
def test_only_a_web_address_becomes_a_link(url):
    assert addresses(full_report(url=url)) == []


@pytest.mark.thorough
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs Debian's package libreoffice-writer")
def test_libreoffice_sets_footnotes_at_the_foot_and_arabic_from_the_right(tmp_path):
    reports = {
        "en": full_report(),
        "ar": full_report(ARABIC, language="ar"),
        "hostile": report_of_only("</w:t> & \x01 {PAGE}"),
    }
    for name, report in reports.items():
        (tmp_path / f"{name}.docx").write_bytes(to_docx(report))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    files = [f"{name}.docx" for name in reports]
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "pdf", *files], cwd=tmp_path, check=True
    )
    pages = {name: pypdfium2.PdfDocument(tmp_path / f"{name}.pdf")[0] for name in reports}

    def place(name, words):
        """As shares of the page, from its left and from its foot."""
        text = pages[name].get_textpage()
        left, bottom, *_ = text.get_charbox(text.search(words, match_case=True).get_next()[0])
        return left / pages[name].get_width(), bottom / pages[name].get_height()

    assert place("en", "Rollback Journals [2]")[1] < place("en", "Where the sources disagree")[1]
    assert place("en", "PRAGMA")[0] < 0.2 > place("ar", "PRAGMA")[0]
    assert place("en", "r_7k2m")[0] < 0.3 < 0.6 < place("ar", "r_7k2m")[0]
    assert "</w:t> &" in pages["hostile"].get_textpage().get_text_range()
