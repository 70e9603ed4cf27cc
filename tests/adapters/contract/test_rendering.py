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


def visible(text):
    """Renderers may add bullets, and break up markup with characters that have no width."""
    return re.sub("[\u200b\u2060\ufeff]", "", squeezed(text))


def is_in_order_within(meant, shown):
    letters = iter(shown)
    return all(letter in letters for letter in meant)


async def check(fake, sender, message):
    fake.posted.clear()
    for part in sender.render(replace(message, buttons=(Button("More", "more"),))):
        result = await sender.send(part, Target(fake.public), new_id("key"))
        assert fake.violations == []
        assert isinstance(result, Delivered), result
    seen, spans = fake.messages(), list(spans_in(for_chat(message.blocks)))

    # A platform shows a mention by its own name for the person.
    meant = visible(plain_text(span for span in spans if not isinstance(span, Mention)))
    assert is_in_order_within(meant, visible("".join(each.text for each in seen)))
    assert [len(each.buttons) for each in seen] == [0] * (len(seen) - 1) + [1]

    # A label that the platform cannot hold in a link may stand beside the bare address.
    links, meant_links = (
        [link for each in seen for link in each.links],
        [s for s in spans if isinstance(s, Link)],
    )
    assert [link.url for link in links] == [link.url for link in meant_links]
    for link, meant_link in zip(links, meant_links, strict=True):
        assert visible(link.label) in (visible(meant_link.label), link.url)

    mentioned = {span.account.user for span in spans if isinstance(span, Mention)}
    assert {who for each in seen for who in each.mentions} == mentioned
    assert not any(each.previews for each in seen)

    code = [visible(block.text) for block in for_chat(message.blocks) if isinstance(block, CodeBlock)]
    shown_code = [visible(text) for each in seen for text in each.code_blocks]
    assert "".join(shown_code) == "".join(code)
    for block in for_chat(message.blocks):
        if isinstance(block, CodeBlock) and len(block.text) < SURELY_ONE_PART:
            assert visible(block.text) in shown_code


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
