"""Any message, sent through the real SDK and read back as the platform would show it."""

import asyncio
import re
from dataclasses import replace

from hypothesis import given, settings

from adapters.layout import for_chat, spans_in
from adapters.message import Button, Code, CodeBlock, Heading, Link, Mention, Message, Paragraph, Text
from adapters.outbound import Delivered, Target
from adapters.text import plain_text
from config.ids import new_id
from tests.adapters.messages import MARKUP, messages, squeezed

SURELY_ONE_PART = 300
# Renderers add bullets and characters without width; Telegram itself drops some marks.
NOT_COMPARED = re.compile("[•\u200b\u2060\ufeff\u202a-\u202e\u030a\u0333\u033f]")


def visible(text):
    return NOT_COMPARED.sub("", squeezed(text))


def reading_of(span):
    """A pattern for how a span may read."""
    words = re.escape(visible(plain_text([span])))
    match span:
        case Mention(account):  # a platform may show its own name for the person
            return f"(?:{words}|@{account.user}|@member)"
        case Link(_, url):  # a label that a link cannot hold stands before the bare address
            return f"{words}(?:{re.escape(url)})?"
    return words


async def check(fake, sender, message):
    fake.posted.clear()
    for part in sender.render(replace(message, buttons=(Button("More", "more"),))):
        result = await sender.send(part, Target(fake.public), new_id("key"))
        assert fake.violations == []
        assert isinstance(result, Delivered), result
    seen, blocks = fake.messages(), for_chat(message.blocks)
    spans = list(spans_in(blocks))

    meant = "".join(map(reading_of, spans))
    assert re.fullmatch(meant or "…?", visible("".join(each.text for each in seen)))
    assert [len(each.buttons) for each in seen] == [0] * (len(seen) - 1) + [1]

    links = [span for span in spans if isinstance(span, Link)]
    shown_links = [link for each in seen for link in each.links]
    assert [link.url for link in shown_links] == [link.url for link in links]
    for shown, link in zip(shown_links, links, strict=True):
        assert visible(shown.label) in (visible(link.label), link.url)

    mentioned = {span.account.user for span in spans if isinstance(span, Mention)}
    assert {who for each in seen for who in each.mentions} == mentioned
    assert not any(each.previews for each in seen)

    code = [block.text for block in blocks if isinstance(block, CodeBlock)]
    shown_code = [visible(text) for each in seen for text in each.code_blocks]
    assert "".join(shown_code) == visible("".join(code))
    assert {visible(text) for text in code if len(text) < SURELY_ONE_PART} <= {"", *shown_code}


async def test_any_message_shows_all_that_its_author_meant_and_nothing_else(fake, sender):
    loop = asyncio.get_running_loop()

    @settings(max_examples=60)
    @given(messages([fake.member], longest=4500))
    def holds(message):
        asyncio.run_coroutine_threadsafe(check(fake, sender, message), loop).result()

    await asyncio.to_thread(holds)


async def test_every_piece_of_markup_stays_text_in_every_place(fake, sender):
    for markup in MARKUP:
        text = f"{markup}a{markup}"
        spans = (
            Text(text),
            Link(text, "https://docs.example/"),
            Text(text, "strong"),
            Code(text),
            Text(text),
        )
        await check(fake, sender, Message((Heading(text), Paragraph(spans), CodeBlock(text))))
