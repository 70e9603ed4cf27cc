import pytest

from adapters.discord.render import render
from adapters.message import Button, Code, CodeBlock, Heading, Link, Mention, Message, Paragraph, Text
from config.addresses import Account
from tests.fakes.discord.limits import message_breaches
from tests.fakes.discord.markup import seen

URL = "https://a.example/b_c_d"
MARKUP = [
    "**bold** __under__ ~~gone~~ ||hidden|| *slanted* _slanted_",
    "# heading\n-# small\n> quote\n>>> all\n- item\n  1. item",
    "[bank](https://other.example) <https://other.example> https://other.example steam://run/1",
    "@everyone @here <@1> <@&2> <#3> </research:4> <t:5:R> <:cat:6> :smile:",
    "discord.gg/abc discord.com/invite/abc",
    "`code` ```block``` \\* back\\",
]


def written(*spans):
    [part] = render(Message((Paragraph(spans),)))
    return part.body


@pytest.mark.parametrize("markup", MARKUP)
@pytest.mark.parametrize("style", ["plain", "strong", "emphasis"])
def test_markup_in_text_is_shown_as_it_was_written(markup, style):
    assert seen({"content": markup}).text != markup or seen({"content": markup}).links
    shown = seen(written(Text(markup, style)))
    assert (shown.text, shown.links, shown.mentions) == (markup, (), ())


@pytest.mark.parametrize("code", ["a`b", "`", "a``b```c````d", "@everyone https://a.example", "back\\"])
def test_code_cannot_close_itself(code):
    assert seen(written(Code(code), Text(" *after*"))).text == f"{code} *after*"
    [part] = render(Message((CodeBlock(code),)))
    assert seen(part.body).code_blocks == (code,)


@pytest.mark.parametrize("label", ["[1]", "WAL | SQLite (2024)", "wal_checkpoint", "تقرير"])
def test_an_ordinary_label_is_the_link(label):
    assert seen(written(Link(label, URL))).links == ((label, URL),)


@pytest.mark.parametrize("label", ["a](https://other.example) [b", "*a*", "🎉 news", "https://bank.example"])
def test_a_label_that_discord_would_mangle_stands_beside_its_address(label):
    shown = seen(written(Link(label, URL)))
    assert (shown.text, shown.links) == (f"{label} {URL}", ((URL, URL),))


def test_only_a_mention_of_someone_on_discord_notifies():
    asker, elsewhere = Mention(Account("discord", "1"), "member"), Mention(Account("telegram", "2"), "@here")
    assert seen(written(asker, elsewhere, Code("<@3> @everyone"))).mentions == ("1",)


def test_two_harmless_halves_do_not_meet_as_a_link():
    touching = (Text("a", "emphasis"), Text("discord", "strong"), Text(".gg/abc "))
    named = (Mention(Account("slack", "U1"), "discord"), Text(".gg/abc"))
    shown = seen(written(*touching, *named))
    assert (shown.text, shown.links) == ("adiscord.gg/abc discord.gg/abc", ())


def test_ordinary_prose_is_left_alone():
    prose = "At 10:30 (UTC), C++ was 3.5x faster - see note #12: why?"
    assert written(Text(prose))["content"] == prose


def test_a_heading_keeps_its_last_hash():
    assert render(Message((Heading("C#"),)))[0].body["content"] == "**C#**"


def test_more_buttons_than_one_message_holds_continue_in_the_next():
    buttons = tuple(Button("label " * 20, f"b{n}") for n in range(27))
    parts = render(Message((), buttons))
    assert [len(seen(each.body).buttons) for each in parts] == [25, 2]
    assert not any(message_breaches(each.body) for each in parts)
