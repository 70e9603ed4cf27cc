import io
import zipfile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE

from tests.acquisition.extraction.samples import document, outcome, pdf, shapes


def sheet(number, *lines):
    return [("R", 9, 72, 760, "Harbour board report"), *lines, ("R", 9, 300, 40, f"Page {number} of 2")]


def test_a_pdf_is_read_as_paragraphs_without_its_running_lines():
    result = document(
        pdf(
            sheet(
                1,
                ("B", 18, 72, 700, "Tides"),
                ("R", 10, 72, 670, "The low-water mark moves with the moon, and the har-"),
                ("R", 10, 72, 658, "bour master paints it on the wall beside the old low-"),
                ("R", 10, 72, 646, "water stairs."),
                ("R", 10, 72, 620, "A second paragraph begins here and runs to the end of"),
            ),
            sheet(
                2,
                ("R", 10, 72, 700, "the page, where it goes on."),
                ("B", 10, 72, 670, "Commands"),
                ("M", 10, 72, 650, "tide --port bay"),
                ("M", 10, 83, 638, "--high"),
                ("R", 10, 72, 610, "- one thing"),
                ("R", 10, 72, 598, "- another thing"),
            ),
            title="Microsoft Word - tides.doc",
        )
    )
    assert shapes(result) == [
        ("heading", "Tides"),
        (
            "paragraph",
            "The low-water mark moves with the moon, "
            "and the harbour master paints it on the wall beside the old low-water stairs.",
        ),
        ("paragraph", "A second paragraph begins here and runs to the end of the page, where it goes on."),
        ("heading", "Commands"),
        ("code", "tide --port bay\n  --high"),
        ("item", "one thing"),
        ("item", "another thing"),
    ]
    assert (result.title, result.blocks[-1].anchor) == ("Tides", "page=2")


def test_a_pdf_without_text_is_told_from_a_damaged_one():
    assert outcome(pdf([], [("R", 9, 300, 40, "2")])).detail.key == "extraction.scanned"
    assert outcome(pdf([])).code == "no_text"
    assert outcome(pdf([("R", 10, 72, 700, "High water")])[:120]).code == "malformed"


def word_file():
    file = docx.Document()
    file.styles.add_style("Source Code", WD_STYLE_TYPE.PARAGRAPH)
    file.add_heading("Tides", 2)
    paragraph = file.add_paragraph("High ")
    paragraph.add_run("unseen order ").font.hidden = True
    paragraph.add_run("water.").bold = True
    file.add_paragraph("one", "List Bullet")
    file.add_paragraph("if x:", "Source Code")
    file.add_paragraph("\tgo()", "Source Code")
    table = file.add_table(2, 2)
    for position, text in enumerate(["port", "height", "Bay", "4"]):
        table.cell(*divmod(position, 2)).text = text
    file.save(saved := io.BytesIO())
    return saved.getvalue()


def test_a_word_file_keeps_its_structure_and_loses_its_hidden_text():
    result = document(word_file(), "download", "application/octet-stream")
    assert shapes(result) == [
        ("heading", "Tides"),
        ("paragraph", "High water."),
        ("item", "one"),
        ("code", "if x:\n\tgo()"),
        ("table", "port | height\nBay | 4"),
    ]
    assert result.sanitised == {"hidden_elements": 1}


def test_a_word_file_gives_its_boxes_and_footnotes_once_and_no_deleted_text():
    def run(text):
        return f"<r><t>{text}</t></r>"

    box = f"<txbxContent><p>{run('In a box.')}</p></txbxContent>"
    changes = f"<del>{run('Low')}</del><ins>{run('High')}</ins>{run(' water.')}"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        body = f"<p>{changes}<r><Choice>{box}</Choice><Fallback>{box}</Fallback></r></p>"
        archive.writestr("word/document.xml", f"<document><body>{body}</body></document>")
        archive.writestr(
            "word/footnotes.xml", f"<footnotes><footnote><p>{run('A note.')}</p></footnote></footnotes>"
        )
    assert document(file.getvalue()).text == "High water.\n\nIn a box.\n\nA note."


def test_a_word_file_that_unpacks_without_end_is_refused():
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(41 * 1024 * 1024))
    assert outcome(bomb.getvalue(), "a.docx").code == "resource_limit"


@pytest.mark.parametrize(
    ("content", "key"),
    [
        (b"PK\x03\x04 cut short", "extraction.damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(99) + "EncryptedPackage".encode("utf-16-le"), "extraction.encrypted"),
    ],
    ids=["cut short", "locked"],
)
def test_a_word_file_that_cannot_be_opened_says_why(content, key):
    assert outcome(content, "a.docx").detail.key == key
