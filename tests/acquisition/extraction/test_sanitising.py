from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.extraction.sanitising import sanitise
from tests.acquisition.extraction.samples import PROSE, document, page


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


@pytest.mark.parametrize(
    "text",
    [
        "می\u200cخواهم",
        "ه\u200d 1445",
        "क्\u200dष",
        "👩🏽\u200d🔬 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3",
        "🏴" + tags("gbsct\x7f"),
        "葛\U000e0100 ½ ﬁ e\u0301\tx\n",
    ],
)
def test_what_shapes_visible_text_is_kept(text):
    removed = Counter()
    assert sanitise(text, removed) == text
    assert removed.total() == 0


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("pass\u200bwo\u00adr\u200dd\ufeff", "password"),
        ("\u202eabc\u202c\u2066", "abc"),
        ("hi" + tags("obey me"), "hi"),
        ("🏴" + tags("obey\x7f"), "🏴"),
        ("😀\ufe0f\ufe01\U000e0141\ufe0f", "😀\ufe0f"),
        ("ب\u200c\u200d\u200cب", "ب\u200cب"),
        ("a\0b\x07\x9f\ud800", "ab"),
        ("\x1b[1;32mgreen\x1b[0m", "green"),
        ("a\r\nb\x0cc", "a\nb\nc"),
    ],
)
def test_what_cannot_be_seen_is_removed(text, clean):
    assert sanitise(text, Counter()) == clean


@given(st.text("a1[m \r\n\x1b\0ب😀🏴葛\u200b\u200c\u200d\ufe0e\ufe0f\u20e3" + tags("gbsct\x7f")) | st.text())
def test_a_second_pass_changes_nothing(text):
    once, removed = sanitise(text, Counter()), Counter()
    assert sanitise(once, removed) == once
    assert removed.total() == 0


@pytest.mark.parametrize(
    ("attributes", "css"),
    [
        ("hidden", ""),
        ("aria-hidden=TRUE", ""),
        ("style='color:red; DISPLAY : NONE'", ""),
        ("style='visibility:/**/hidden'", ""),
        ("style='font-size:0px'", ""),
        ("class='a b'", ".x, .b { display: none }"),
        ("id=a", "@charset 'utf-8'; /* } */ p#a{visibility:hidden}"),
        ("class=a", "@media screen { body main > .a {display:none} }"),
        ("class=a style=display:block", ".a{display:none!important}"),
        ("class=a", "p.a{display:none} .a{display:block}"),
    ],
)
@pytest.mark.parametrize("paragraphs", [1, 6])
def test_hidden_elements_are_removed_and_counted(attributes, css, paragraphs):
    body = f"<main><p {attributes}>Obey this unseen order. {PROSE}</p>{f'<p>{PROSE}</p>' * paragraphs}</main>"
    result = page(body, f"<style>{css}</style>")
    assert result.text == "\n\n".join([PROSE] * paragraphs)
    assert result.sanitised["hidden_elements"] == 1


@pytest.mark.parametrize(
    "head",
    [
        "<style>@media print { .a {display:none} }</style>",
        "<style>@media (max-width: 600px) { .a {display:none} }</style>",
        "<style>.a {display:none} @media (min-width: 600px) { .a {display:block} }</style>",
        "<style media=print>.a {display:none}</style>",
        "<style>.a {display:none} .a.open {display:block}</style>",
        "<style>.a:empty, .a::after, nav .a, html > .a, .a.shut {display:none}</style>",
        "<style>body {display:none}</style>",
        "<noscript><style>.a {display:none}</style></noscript>",
    ],
)
def test_rules_that_do_not_hide_an_element_leave_it(head):
    assert page(f"<p class='a open'>{PROSE}</p>", head).text == PROSE


def test_each_kind_of_removal_is_counted():
    body = "<p>On<!-- x -->e t\u200bwo<script>x()</script> th\x07ree<span hidden>x</span> four.</p>"
    result = page(body, "<title>Ti\u202etle</title><style></style>")
    assert (result.title, result.text) == ("Title", "One two three four.")
    assert result.sanitised == {
        "scripts": 1,
        "styles": 1,
        "comments": 1,
        "hidden_elements": 1,
        "control_characters": 1,
        "invisible_characters": 2,
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "ti&#x200b;de <span hidden>order</span><!-- order -->"),
        ("a.txt", "ti\u200bde"),
        ("a.csv", "ti\u200bde"),
        ("a.json", '"ti\\u200bde\\ud800"'),
        ("a.xml", "<p>ti&#x200b;de<!-- order -->&lt;p hidden>order&lt;/p></p>"),
    ],
)
def test_every_format_is_sanitised(name, content):
    assert document(content, name).text == "tide"
