import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.layout import for_chat, spans_in, split, text_of
from adapters.message import Bullets, Code, CodeBlock, Heading, Link, Paragraph, Table, Text
from adapters.text import harmless, plain_text, safe_url, shortened, utf16_length
from config.addresses import Account
from tests.adapters.messages import messages, short_texts, squeezed

PAGE = "https://sqlite.example/wal.html"


def within(limit):
    return lambda group: utf16_length(text_of(group)) <= limit


def parts(blocks, limit):
    return [text_of(group) for group in split(blocks, within(limit))]


def prose(text):
    return Paragraph((Text(text),))


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        ([prose("One."), prose("Two.")], ["One.\nTwo."]),
        ([prose("A first block."), prose("Two. Three.")], ["A first block.", "Two. Three."]),
        ([Bullets(((Text("First item."),), (Text("Next. Item."),)))], ["First item.", "Next. Item."]),
        ([prose("It is short. It is a bit more.")], ["It is short. ", "It is a bit more."]),
        ([prose("هل هو قصير؟ نعم هو كذلك حقا.")], ["هل هو قصير؟ ", "نعم هو كذلك حقا."]),
        (
            [prose("日志保存在数据库旁边的文件里。读者不会阻塞写者。")],
            ["日志保存在数据库旁边的文件里。", "读者不会阻塞写者。"],
        ),
        ([prose("words without any sentence end")], ["words without any ", "sentence end"]),
        ([prose("👩‍👩‍👧‍👦" * 2)], ["👩‍👩‍👧‍👦"] * 2),
        ([prose("Opening."), Heading("Next"), prose("Its own text.")], ["Opening.", "Next\nIts own text."]),
        ([prose("Opening."), CodeBlock("a = 1\nb = 2\nc = 3")], ["Opening.", "a = 1\nb = 2\nc = 3"]),
        ([CodeBlock("first = 1. + 2\nb = 2. + 4")], ["first = 1. + 2\n", "b = 2. + 4"]),
        ([Paragraph((Text("Now run "), Code("pragma a. b c d")))], ["Now run ", "pragma a. b c d"]),
        ([prose(" \n"), Bullets(((), (Text("\x00"),))), CodeBlock("")], []),
    ],
)
def test_a_cut_falls_at_the_coarsest_place_that_will_do(blocks, expected):
    assert parts(blocks, 20) == expected


def test_a_link_longer_than_a_part_keeps_its_address_as_code():
    def fits(group):
        return within(20)(group) and not any(isinstance(span, Link) for span in spans_in(group))

    groups = split([Paragraph((Link("the page", PAGE),))], fits)
    spans = [span for group in groups for span in spans_in(group)]
    assert plain_text(span for span in spans if isinstance(span, Text)).strip() == "the page"
    assert plain_text(span for span in spans if isinstance(span, Code)) == PAGE


def test_a_table_becomes_bullets_that_name_the_columns_and_keep_the_links():
    rows = (((Text("WAL"),), (Link("[1]", PAGE),)), ((Text("Off"),),), ((), (), (Text("extra"),)))
    [bullets] = for_chat([Table(("Mode", "Source"), rows)])
    assert text_of([bullets]) == "Mode: WAL · Source: [1]\nMode: Off · Source: –\nMode: – · Source: – · extra"
    assert Link("[1]", PAGE) in bullets.items[0]


@pytest.mark.parametrize("unit", ["A sentence here. ", "word ", "x"])
def test_the_work_grows_in_step_with_the_message(unit):
    def characters_measured(length):
        measured = []
        split(
            [prose(unit * (length // len(unit)))],
            lambda g: measured.append(len(text_of(g))) or within(200)(g),
        )
        return sum(measured)

    assert characters_measured(8000) < 5 * characters_measured(2000)


@settings(max_examples=100)
@given(messages([Account("slack", "U1")], longest=400), st.integers(250, 500))
def test_any_message_splits_into_groups_that_fit_and_lose_nothing(message, limit):
    groups = split(message.blocks, within(limit))
    assert all(text_of(group).strip() and within(limit)(group) for group in groups)

    joined = [block for group in groups for block in group]
    assert squeezed(text_of(joined)) == squeezed(text_of(for_chat(message.blocks)))
    links = [
        [span for span in spans_in(each) if isinstance(span, Link)]
        for each in (joined, for_chat(message.blocks))
    ]
    assert links[0] == links[1]
    for block in for_chat(message.blocks):
        if isinstance(block, CodeBlock) and within(limit)([block]):
            assert block in joined


@pytest.mark.parametrize(
    ("url", "safe"),
    [
        (f"{PAGE}?a=1&b=%20#:~:text=a,b", f"{PAGE}?a=1&b=%20#:~:text=a,b"),
        (' HTTPS://Docs.Example/a (b)|<c>"`\\ ', "https://docs.example/a%20%28b%29%7C%3Cc%3E%22%60%5C"),
        ("http://bücher.example:81/é", "http://xn--bcher-kva.example:81/%C3%A9"),
        ("http://[::1]:8080/", "http://[::1]:8080/"),
        *((url, None) for url in ("javascript:alert(1)", "tg://user?id=1", "file:///etc", "//a.example", "")),
        *(
            (url, None)
            for url in ("https://", "https://a@b.example", "https://a|b", "http://a:x", "http://[")
        ),
        ("https://a.example/\ud800", None),
    ],
)
def test_only_a_plain_web_address_is_safe(url, safe):
    assert safe_url(url) == safe


def test_controls_go_and_the_marks_that_scripts_need_stay():
    assert harmless("a\x00\x1b\x9b\u202eb\r\nc\u2028d\te\ud800") == "ab\nc\nd\te\ufffd"
    assert harmless(needed := "می\u200cخواهم \u200f👩\u200d👧") == needed


@given(short_texts, st.integers(1, 30))
def test_a_shortened_text_is_within_its_limit(text, limit):
    assert utf16_length(shortened(text, limit)) <= limit


def test_shortening_keeps_whole_graphemes():
    assert [shortened("ab🇪🇬🇪🇬", limit) for limit in (10, 9, 6, 3)] == ["ab🇪🇬🇪🇬", "ab🇪🇬…", "ab…", "ab…"]
