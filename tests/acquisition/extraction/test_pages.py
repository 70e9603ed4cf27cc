from datetime import date
from urllib.parse import urljoin

import pytest

from acquisition.extraction.reading import read
from tests.acquisition.extraction.samples import PROSE, document, html, outcome, page, shapes

LINKS = "".join(f"<li><a href='/{n}'>Another page, number {n}</a>" for n in range(5))


def test_an_article_is_read_without_what_surrounds_it():
    result = page(
        f"<header><nav><ul>{LINKS}</ul></nav></header><div class=has-sidebar><article><h1>Tides</h1>"
        f"<p>Contents</p><ul><li><a href=#a>Springs</a><li><a href=#b>Neaps</a></ul>"
        f"<p>First. {PROSE}</p><svg><text>A label</text></svg><ul>{LINKS}</ul><p>Last. {PROSE}</p>"
        f"</article><div id=comments><p>A visitor disagrees with all this, and with some feeling.</div>"
        f"</div><footer><p>Everything on this site belongs to the harbour board, and always will.</footer>"
    )
    assert shapes(result) == [
        ("heading", "Tides"),
        ("paragraph", f"First. {PROSE}"),
        ("paragraph", f"Last. {PROSE}"),
    ]


def test_a_page_in_one_flow_is_read_with_its_title_and_without_a_vote(monkeypatch):
    monkeypatch.delattr("trafilatura.bare_extraction")
    body = f"<nav><ul>{LINKS}</ul></nav><div class=big>Tides</div><p>First. {PROSE}<p>Last. {PROSE}"
    assert shapes(document(html(body, "<title>Tides</title>"), "tides.html")) == [
        ("heading", "Tides"),
        ("paragraph", f"First. {PROSE}"),
        ("paragraph", f"Last. {PROSE}"),
    ]


@pytest.mark.parametrize(
    "base", ["https://a.example", "https://a.example/b/c.html?d=e/f", "https://a.example/b/"]
)
def test_links_lead_where_a_browser_would_go(base):
    targets = ["g.html", "./h", "../i/j.html", "/k/../l", "../../../m", "n/", ".", "..", "o/..", "?p=q/r"]
    targets += ["//s.example/t", "u/v?w=x/y", "/z", "http://a.example/b"]
    links = "".join(f"<a href='{target}'>there</a> " for target in targets)
    found = document(html(f"<p>{PROSE} {links}"), base, "text/html").links
    assert {link.url for link in found} == {urljoin(base, target) for target in targets}


def test_every_section_of_a_manual_is_read_with_its_notes():
    sections = "".join(
        f"<div class=section id={name}><h2>{name}</h2><p>On {name}. {PROSE}</p></div>"
        for name in ("install", "cookies", "comments")
    )
    note = "<aside class='admonition warning'><p>Never moor here.</p></aside><pre>moor --elsewhere</pre>"
    text = page(f"<main>{sections}{note}</main>").text
    assert all(part in text for part in ("On install", "On cookies", "On comments", "Never moor here."))


def test_the_comments_of_a_discussion_are_its_content():
    posts = "".join(
        f"<div class=comment><div class=comment-body><p>Post {n}. {PROSE}</div></div>" for n in range(4)
    )
    text = page(f"<main><h1>Why is the tide late?</h1>{posts}</main>").text
    assert all(f"Post {n}." in text for n in range(4))


def test_a_class_that_names_line_numbers_elsewhere_does_not_cost_prose():
    assert page(f"<div class='row gutter'><p>{PROSE}</div>").text == PROSE


def test_a_list_of_links_that_a_sentence_announces_is_no_menu():
    result = page(f"<p>{PROSE} These pages have the times:</p><ul>{LINKS}</ul>")
    assert [block.kind for block in result.blocks].count("item") == 5


def test_a_list_that_is_rich_in_links_is_kept():
    items = "".join(
        f"<li>Added the <a href=/{n}>tide_height_{n}()</a> interface for harbours." for n in range(9)
    )
    result = page(f"<h2>Release 2</h2><ol>{items}</ol><p>{PROSE}</p><p>Also. {PROSE}</p>")
    assert [block.kind for block in result.blocks].count("item") == 9


@pytest.mark.parametrize(
    "markup",
    [
        "<blockquote><pre>\nif a &lt; b:\n    go()\n</pre></blockquote>",
        "<pre><code><span class=k>if</span> a &lt; b:<br>    go()</code><button>Copy</button></pre>",
        "<pre><div>if a &lt; b:</div><div>&nbsp;&nbsp;&nbsp;&nbsp;go()</div></pre>",
        "<table><tr><td class=linenos><pre>1\n2</pre><td><pre>if a &lt; b:\r\n    go()</pre></table>",
    ],
)
def test_code_keeps_its_lines_and_indentation(markup):
    assert shapes(page(f"<p>{PROSE}</p>{markup}"))[1:] == [("code", "if a < b:\n    go()")]


def test_a_table_keeps_every_cell_in_its_column():
    table = page(
        f"<p>{PROSE}</p><table><thead><tr><th>Port<th colspan=2>Tide</thead><tr><td rowspan=2><a href=/b>"
        "Bay</a><td><ul><li>high<li>low</ul><td>4<tr><td><td>5</table>"
    ).blocks[1]
    assert table.rows == (("Port", "Tide", ""), ("Bay", "high low", "4"), ("Bay", "", "5"))
    assert table.text.splitlines()[1] == "Bay | high low | 4"


def test_a_table_of_nothing_but_links_keeps_its_values():
    rows = tuple((f"Harbour {n}", f"chart-{n}.pdf") for n in range(12))
    markup = "".join(f"<tr><td><a href=/h>{name}</a><td><a href=/c>{chart}</a>" for name, chart in rows)
    result = page(f"<h1>Charts</h1><p>{PROSE}</p><table><tr><th>Port<th>Chart{markup}</table>")
    assert result.blocks[-1].rows == (("Port", "Chart"), *rows)


def test_a_document_that_is_all_preformatted_keeps_its_layout():
    lines = [
        "1.  Framing",
        "",
        "   Each frame is laid out as in Section 2:",
        "",
        "      +----+------+",
        "      | id | body |",
    ]
    markup = "\n".join(lines).replace("Section 2", "<a href=#s2>Section 2</a>")
    result = page(f"<pre>{markup}</pre><hr><pre class=newpage>{markup}</pre>")
    assert [block.text.splitlines() for block in result.blocks] == [lines, lines]


def test_a_table_that_lays_out_the_page_is_read_as_prose():
    result = page(
        f"<table><tr><td><ul>{LINKS}</ul><td><h1>Tides</h1>{PROSE}<br><br>So. {PROSE}<tr><td><td></table>"
    )
    assert [block.kind for block in result.blocks] == ["heading", "paragraph", "paragraph"]


def test_a_definition_stays_with_its_terms_and_items_know_their_depth():
    result = page("<dl><dt>neap<dt>dodge<dd><p>A small tide.<p>It is slow.</dl><ul><li>a<ul><li>b</ul></ul>")
    assert [(block.text, block.level) for block in result.blocks] == [
        ("neap; dodge: A small tide.", 1),
        ("It is slow.", 0),
        ("a", 1),
        ("b", 2),
    ]


def test_exponents_are_marked_and_footnote_marks_dropped():
    result = page("<p>On the 1<sup>st</sup> it was 2<sup>63</sup>.<sup><a href=#n>[1]</a></sup></p>")
    assert result.text == "On the 1st it was 2^63."
    assert (
        page("<p>2<sup><small>64</small></sup>, 10<sup>−3</sup>, 2<sup>(n-1)</sup>").text
        == "2^64, 10^−3, 2^(n-1)"
    )


def test_blocks_carry_the_nearest_anchor():
    result = page(
        f"<section id=one><h2>One<a href=#one>¶</a></h2><p>{PROSE}</section>"
        f"<p>Ends. <a name=two></a><h2>Two</h2><p id=own>Own. {PROSE}<p>Last. {PROSE}"
    )
    assert [block.anchor for block in result.blocks] == ["one", "one", "one", "two", "own", "two"]
    assert result.blocks[0].text == "One"


@pytest.mark.parametrize(
    ("url", "head", "target", "expected"),
    [
        ("https://s.example/a.html", "", "b.html#x", ["https://s.example/b.html#x"]),
        ("https://s.example/x/y/", "", " ../c d\n", ["https://s.example/x/c%20d"]),
        ("https://s.example/a", "<base href=/v2/>", "b", ["https://s.example/v2/b"]),
        ("https://s.example/a", "", "//t.example", ["https://t.example"]),
        ("https://s.example/a", "", "javascript:go()", []),
        ("https://s.example/a", "", "http://[broken", []),
        ("saved.html", "", "b.html", []),
    ],
)
def test_links_are_absolute_and_lead_to_the_web(url, head, target, expected):
    result = page(f"<nav><a href='{target}'>Next</a></nav><p>{PROSE}", head, url)
    assert [link.url for link in result.links] == expected


def test_a_page_of_links_alone_still_gives_them():
    assert len(page(f"<ul>{LINKS}</ul>").links) == 5


@pytest.mark.parametrize(
    ("head", "published"),
    [
        ("<meta property=article:published_time content=2024-03-01T23:00:00-05:00>", date(2024, 3, 1)),
        ('<script type=application/ld+json>{"datePublished": "2021-12-31"}</script>', date(2021, 12, 31)),
        ("<meta name=citation_date content=2020/2/3>", date(2020, 2, 3)),
        ("<meta property=article:modified_time content=2024-03-01>", None),
        ("<meta name=date content=01/02/2024>", None),
        ("<meta name=date content=2024-13-45>", None),
    ],
)
def test_a_published_date_is_one_that_the_page_states(head, published):
    assert page(f"<p>{PROSE}<p>Copyright 2019-05-06", head).published == published


def test_the_title_loses_the_name_of_the_site_only_when_the_heading_agrees():
    head = "<title>Tides - a guide | Harbour</title>"
    assert page(f"<h1>Tides - a guide</h1><p>{PROSE}", head).title == "Tides - a guide"
    assert page(f"<p>{PROSE}", head).title == "Tides - a guide | Harbour"


def test_broken_markup_loses_no_text():
    assert "After the end" in document(html(f"<p>{PROSE}") + f"<p>After the end. {PROSE}").text
    assert page("<div>" * 600 + PROSE).text == PROSE
    assert outcome(html("<div>" * 5000 + PROSE)).code == "resource_limit"


def test_a_shell_that_scripts_fill_has_no_text():
    assert outcome(html("<noscript>Enable scripts.</noscript><div id=app></div>")).code == "no_text"


@pytest.mark.parametrize(
    ("code", "title", "body"),
    [
        ("blocked", "Just a moment...", "<script>window._cf_chl_opt = {}</script>"),
        ("blocked", "Just a moment...", "<noscript>Enable JavaScript and cookies to continue</noscript>"),
        ("blocked", "site.example", "<h1>site.example</h1><p>Verify you are human by completing the action."),
        ("blocked", "Access Denied", "<p>You don't have permission to access this on this server."),
        ("blocked", "", "<p>Our systems have detected unusual traffic from your computer network."),
        ("login_required", "Sign in · Harbour", "<form><input name=u><input type=password></form>"),
        ("login_required", "Harbour", "<h1>تسجيل الدخول</h1><form><input type=PASSWORD></form>"),
        ("login_required", "Harbour", "<p>You must be logged in to view this page."),
        ("login_required", "Sign in to your account", "<form>Email <input type=email></form>"),
    ],
)
def test_a_wall_is_reported(code, title, body):
    assert outcome(html(body, f"<title>{title}</title>")).code == code


@pytest.mark.parametrize(
    ("title", "body"),
    [
        (
            "Just a moment...",
            f"<p>Such pages say: verify you are human. <code>_cf_chl_opt</code> {PROSE * 8}",
        ),
        ("How bot checks work", f"<p>They ask you to verify you are human. {PROSE * 2}"),
        ("Bot checks", f"<p>Look for this in the source: <code>_cf_chl_opt</code>. {PROSE * 2}"),
        ("Access denied - MySQL errors", f"<p>Error 1045 means that the password is wrong. {PROSE}"),
        ("How to sign in", f"<p>Sign in to continue, says the page. {PROSE * 2}"),
        ("Tides", f"<header><form>Log in <input type=password></form></header><p>{PROSE}"),
        ("Login", f"<nav><input type=text></nav><p>The login command stores a token. {PROSE}"),
        ("Contact", f"<p>{PROSE}</p><form><div class=g-recaptcha></div></form>"),
        ("Error: the tide", "<p>Error: is how this page begins."),
    ],
)
def test_a_page_about_walls_is_a_page(title, body):
    assert page(body, f"<title>{title}</title>").blocks


def test_a_page_that_leaves_out_the_optional_body_tag_is_read():
    markup = b"<!doctype html><title>Tides</title><article><p>The moon raises two tides a day.</p></article>"
    assert (
        read(markup, content_type="text/html", name="tides.html").text == "The moon raises two tides a day."
    )


@pytest.mark.parametrize("tag", ["s", "del", "strike"])
def test_what_a_page_has_struck_out_is_not_read_as_if_it_held(tag):
    result = page(f"<p>{PROSE}</p><p><{tag}>The ferry is <b>free</b>.</{tag}> A ticket costs £4.</p>")
    assert shapes(result) == [("paragraph", PROSE), ("paragraph", "A ticket costs £4.")]
