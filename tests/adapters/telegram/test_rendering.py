import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.message import Bullets, Button, Heading, Link, Message, Paragraph, Text
from adapters.telegram.rendering import render
from tests.adapters.rig import words
from tests.fakes.telegram.markup import seen_in


def html_of(message):
    [part] = render(message)
    return part.body["html"]


def seen(message):
    return [seen_in({"text": part.body["html"], "parse_mode": "HTML"}) for part in render(message)]


@pytest.mark.parametrize(
    "risky",
    [
        *("@somebody", "/cancel", "/start@OtherBot", "#tag", "$USD", "+1 212 555 0123", "me@mail.example"),
        *("https://a.example/x?y=1", "tg://user?id=1", "t.me/joinchat", "пример.рф", "10.0.0.1:80/admin"),
        *("i❤.ws", "xn--e1afmkfd.xn--p1ai", "@\u202asomebody", "bank.\u0333example", "/usr/bin/env"),
        "@name-bank.example",
    ],
)
def test_what_telegram_would_link_becomes_code_without_the_punctuation_around_it(risky):
    assert html_of(words(f"See ({risky}), then {risky}.")) == "See ({0}), then {0}.".format(
        f"<code>{risky}</code>"
    )


def test_ordinary_prose_gets_no_code():
    prose = "It costs $5, e.g. 3.5% and/or 1/2 in C# on 2024/05/01 (v3.45.1, U.S.A.). Note #12 @ noon. 好。好"
    assert html_of(words(prose)) == prose


def test_a_link_cannot_be_put_together_from_several_styles():
    spans = (Text("bank"), Text(".example now", "strong"), Text(" @"), Text("admin", "emphasis"))
    assert html_of(Message((Paragraph(spans),))) == "<code>bank.example</code><b> now</b> <code>@admin</code>"


@given(
    st.lists(st.sampled_from([*"@/#.:-_+ 1é٣²\n<&", "ab", "com", "tg", "http", "://", "www"]), max_size=12)
)
def test_no_run_of_link_like_pieces_links_or_mentions(pieces):
    [shown] = seen(words("".join(pieces)))
    assert (shown.links, shown.mentions) == ((), ())


def test_a_part_holds_at_most_a_hundred_entities_so_that_none_is_dropped():
    names = [f"@name{number}" for number in range(250)]
    parts = seen(words(" ".join(names)))
    assert [len(part.text.split()) for part in parts] == [100, 100, 50]
    assert not any(part.mentions for part in parts)


def test_long_addresses_spread_over_parts_and_each_link_stays_whole():
    links = [Link(f"[{number}]", f"https://a.example/{number}#:~:text={'%20' * 300}") for number in range(40)]
    parts = seen(Message((Bullets(tuple((link,) for link in links)),)))
    assert [link.url for part in parts for link in part.links] == [link.url for link in links]


def test_a_report_is_laid_out_for_reading():
    cited = Paragraph((Text("A & B "), Link("[1]", "https://a.example/?x=1&y=2")))
    message = Message((Heading("Answer"), cited, Bullets(((Text("one"),), (Text("two"),)))))
    assert html_of(message) == (
        '<b>Answer</b>\nA &amp; B <a href="https://a.example/?x=1&amp;y=2">[1]</a>\n\n• one\n• two'
    )


def test_short_buttons_share_a_row_and_long_ones_get_their_own():
    labels = ["Go deeper", "Ask more", "Export", "Cancel", "Cancel the run about write-ahead logs"]
    [part] = render(words("Done", *(Button(label, "id") for label in labels)))
    assert [len(row) for row in part.body["keyboard"]] == [3, 1, 1]
