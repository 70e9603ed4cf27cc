import codecs
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acquisition.documents import Document, Unreadable
from acquisition.extraction import READABLE_SUFFIXES
from tests.acquisition.extraction.samples import PROSE, document, html, outcome, pdf, shapes

ROWS = (("port", "height", "note"), ("Zürich", "1,5", "a; b"), ("Málaga", "2,5", 'say "hi"'))
CLEAN = 'port,height,note\nZürich,"1,5",a; b\nMálaga,"2,5","say ""hi"""\n'
SEMICOLONS = 'port;height;note\nZürich;1,5;"a; b"\nMálaga;2,5;"say ""hi"""\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\r\n,,,\r\n").encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.encode("mac-roman"),
        CLEAN.replace(',"', ', "'),
        f"```csv\n{CLEAN}```\n",
        SEMICOLONS,
        f"sep=;\n{SEMICOLONS}",
        'port\theight\tnote\nZürich\t1,5\ta; b\nMálaga\t2,5\tsay "hi"'.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert [block.rows for block in document(content, "Ports.CSV").blocks] == [ROWS]


@pytest.mark.parametrize("content", [f"Tides, 2026\n\n{SEMICOLONS}", f'"Tides, 2026",,\n,,\n{CLEAN}'])
def test_a_title_above_the_header_is_the_title(content):
    result = document(content, "a.csv")
    assert (result.title, result.blocks[1].rows) == ("Tides, 2026", ROWS)


def test_a_header_with_an_empty_corner_is_still_the_header():
    assert document(",height\nBay,4\nCove,5", "a.csv").blocks[0].rows[0] == ("", "height")


def test_a_quote_that_never_closes_is_refused_with_its_line():
    result = outcome('a,b\n1,"2\n3,4\n', "a.csv")
    assert (result.code, result.detail.values) == ("malformed", {"line": 2})


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        ("“café” costs €3", "cp1252", "; charset=ISO-8859-1", ""),
        ("“café” costs €3", "cp1252", "", ""),
        ("café", "utf-8-sig", "; charset=windows-1251", ""),
        ("café", "utf-8", '; charset="utf-8"', "<meta charset=koi8-r>"),
        ("café", "utf-8", "; charset=nonsense", "<!-- <meta charset=koi8-r> --><meta charset=utf-16>"),
        ("a+b-c", "utf-8", "; charset=utf-7", ""),
        (
            "المد والجزر",
            "cp1256",
            "",
            "<meta http-equiv=Content-Type content='text/html; charset=windows-1256'>",
        ),
        ("潮の満ち引き①", "cp932", "; charset=Shift_JIS", ""),
        ("Прилив поднимается дважды в день, и начальник порта объявляет время.", "cp1251", "", ""),
        ("يرتفع المد مرتين في اليوم على هذا الساحل ويعلن مدير الميناء المواعيد كل صباح", "cp1256", "", ""),
        ("Przypływ był wysoki, a łódź stała w porcie.", "cp1250", "", ""),
    ],
)
def test_character_sets_are_read_as_a_browser_reads_them(text, encoding, header, meta):
    assert document(html(f"<p>{text}", meta).encode(encoding), "a", f"text/html{header}").text == text


def test_utf8_that_was_cut_inside_a_letter_is_still_utf8():
    assert document("مد وجزر".encode()[:-1], "a.txt").text.startswith("مد وجز")


@pytest.mark.parametrize(
    ("content", "name", "content_type", "text"),
    [
        (pdf([("R", 10, 72, 700, "High water")]), "https://s.example/get", "text/html", "High water"),
        (html("<p>tide"), "https://s.example/a.pdf", "application/pdf", "tide"),
        (codecs.BOM_UTF8 + b"\n<!-- x --><HTML>tide", "a", "application/octet-stream", "tide"),
        ("# tide", "https://s.example/a.md?raw=1", "text/plain", "tide"),
        ('{"a": 1}', "a", None, "a: 1"),
        ('{"a": 1}', "a.html", "application/problem+json", "a: 1"),
        ("<feed><title>tide</title></feed>", "a", "application/atom+xml", "tide"),
        ("%PDF- is how they begin.", "a.txt", None, "%PDF- is how they begin."),
    ],
)
def test_the_kind_is_found_when_the_header_lies_or_is_absent(content, name, content_type, text):
    assert document(content, name, content_type).text == text


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b" \n", "no_text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "no_text"),
        (b"PK\x03\x04" + bytes(40), "unsupported_type"),
        (bytes(range(256)), "unsupported_type"),
    ],
)
def test_what_is_no_document_says_so(content, code):
    assert outcome(content, "a.txt", "text/html").code == code


def test_markdown_loses_its_markup_and_keeps_its_code_and_tables():
    result = document(
        "---\ntitle: 'Tides'\ndate: 2024-03-01\n---\n# The `run` command!\n\n"
        "Use **bold** [links](https://s.example/)\nand `a<b>`, with --in <library> too.\n\n"
        "- one\n  - two\n\n```sh\nif x:\n    *y*\n```\n\n| a | b |\n|---|---|\n| `x\\|y` | 2 |\n\n"
        "## The run command\n\n## المد والجزر\n",
        "a.md",
    )
    assert shapes(result)[:6] == [
        ("heading", "The run command!"),
        ("paragraph", "Use bold links and a<b>, with --in <library> too."),
        ("item", "one"),
        ("item", "two"),
        ("code", "if x:\n    *y*"),
        ("table", "a | b\nx|y | 2"),
    ]
    anchors = [block.anchor for block in result.blocks if block.kind == "heading"]
    assert anchors == ["the-run-command", "the-run-command-1", "المد-والجزر"]
    assert (result.title, result.published) == ("Tides", date(2024, 3, 1))
    assert [link.url for link in result.links] == ["https://s.example/"]


def test_plain_text_joins_wrapped_prose_and_keeps_what_is_laid_out():
    wrapped = "   The tide rises twice a day along this coast, and the port of\n   Dover posts the times.\n"
    diagram = "+------+\n| high |\n+------+"
    items = "- one, which\n  goes on\n- two"
    text = f"Tides\n=====\n\n{wrapped}\n2.1.  Lists\n\n{items}\n\n{diagram}\n\n{PROSE}\nBye."
    assert shapes(document(text, "a.txt")) == [
        ("heading", "Tides"),
        ("paragraph", " ".join(wrapped.split())),
        ("heading", "2.1. Lists"),
        ("item", "one, which goes on"),
        ("item", "two"),
        ("code", diagram),
        ("paragraph", PROSE),
        ("paragraph", "Bye."),
    ]


def test_json_names_the_place_of_each_value_and_keeps_numbers_as_written():
    content = '{"v": 1.10, "ok": true, "bay": {"tags": ["a", "b"]}, "tides": [{"h": 4}, {"h": null}]}'
    assert document(content, "a.json").text == "v: 1.10; ok: true\n\nbay: tags: a, b\n\ntides\n\nh\n4\nnull"
    assert document('{"h": 4}\n{"h": 5}\n', "a.json").blocks[0].rows == (("h",), ("4",), ("5",))


@pytest.mark.parametrize(
    ("content", "name", "code"),
    [
        ('{"a": [1,', "a.json", "malformed"),
        ("[" * 100_000, "a.json", "resource_limit"),
        ("<a><b></a>", "a.xml", "malformed"),
    ],
    ids=["clipped JSON", "bottomless JSON", "broken XML"],
)
def test_broken_data_is_refused(content, name, code):
    assert outcome(content, name).code == code


@pytest.mark.parametrize(
    ("content", "limit"),
    [("a,b\n" * 100_001, "100,000"), ("a," * 2000 + "\n" + "a,b\n" * 600, "1,000,000")],
    ids=["long", "wide"],
)
def test_a_table_past_a_limit_is_refused_and_never_cut(content, limit):
    result = outcome(content, "a.csv")
    assert result.code == "resource_limit"
    assert limit in str(result.detail)


def test_xml_entities_are_never_expanded(tmp_path):
    (tmp_path / "private").write_text("private words")
    entities = (
        f'<!ENTITY a "inner"><!ENTITY b "&a;&a;"><!ENTITY f SYSTEM "{(tmp_path / "private").as_uri()}">'
    )
    assert document(f"<!DOCTYPE r [{entities}]><r><p>a &amp; b&b;&f;.</p></r>", "a.xml").text == "a & b."


FRAGMENTS = [
    "<p>",
    "<table>",
    "<tr>",
    "<td rowspan=9>",
    "<pre>",
    "<dl>",
    "<dt>",
    "<dd>",
    "<h1>",
    "<a href=#x>",
]
FRAGMENTS += [
    "</p>",
    "</html>",
    "<!--",
    "<sup>1",
    "<title>",
    "&#1;",
    "\n",
    "\n\n",
    " ",
    '"',
    ",",
    "{",
    "- ",
    "===",
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from([*FRAGMENTS, PROSE]) | st.text(max_size=3), max_size=25))
def test_no_content_makes_a_reader_raise(parts):
    for suffix in sorted(READABLE_SUFFIXES):
        assert isinstance(outcome("".join(parts), f"a{suffix}"), Document | Unreadable)
