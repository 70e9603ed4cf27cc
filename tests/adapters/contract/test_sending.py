import asyncio
import json

import pytest

from adapters.message import Button, Code, CodeBlock, File, Link, Mention, Message, Paragraph, Text
from adapters.outbound import Delivered, Part, Refused, RetryLater, Target, Uncertain
from adapters.port import CanFindSent
from config.addresses import Account
from tests.adapters.rig import send, words
from tests.fakes.platform import LONG_WAIT, SHORT_WAIT, Fault
from tests.support.waiting import eventually

PAGE = "https://sqlite.example/wal.html?a=1&b=2"
CANCEL = Button("Cancel", "cancel", "danger")
REPORT = File("report.html", "text/html", "<p>تقرير</p>".encode())
UNCLEAR = [Fault.DROP, Fault.SERVER_ERROR, Fault.HTML]
STORED_BUT_UNCLEAR = [Fault.STORE_THEN_DROP, Fault.STORE_THEN_SERVER_ERROR, Fault.STORE_THEN_HTML]
WAITS = [(Fault.SHORT_RATE_LIMIT, SHORT_WAIT), (Fault.LONG_RATE_LIMIT, LONG_WAIT)]
REFUSALS = [
    (Fault.NO_SUCH_CHAT, "destination"),
    (Fault.FORBIDDEN, "destination"),
    (Fault.REVOKED_TOKEN, "credentials"),
    (Fault.BAD_CONTENT, "content"),
]


@pytest.fixture
async def impatient(fake, clock):
    adapter = fake.adapter(clock, timeout=0.5)
    yield adapter
    await adapter.stop()


async def until_attempted(fake, kind, attempt):
    """On a slow machine, a short timeout can strike before the request under test has left."""
    while True:
        result = await attempt()
        if fake.attempts[kind]:
            return result


def texts(fake):
    return [each.text for each in fake.messages()]


async def edit(adapter, sent, message):
    [part] = adapter.render(message)
    return await adapter.edit(sent, part)


async def test_a_message_shows_its_link_mention_code_and_buttons(fake, sender):
    spans = (Mention(fake.member, "member"), Text(" see "), Link("[1]", PAGE), Text(" and "), Code("a<b"))
    [part] = sender.render(Message((Paragraph(spans), CodeBlock("x = *p & 1;")), (CANCEL,)))
    sent = await sender.send(Part(json.loads(json.dumps(part.body))), Target(fake.public), "k" * 25)

    [seen] = fake.messages(fake.public)
    assert sent.message_id == seen.id
    assert "see [1] and a<b" in seen.text
    assert (seen.links, seen.mentions, seen.previews) == ((("[1]", PAGE),), (fake.member.user,), ())
    assert [code.strip() for code in seen.code_blocks] == ["x = *p & 1;"]
    assert [button.label for button in seen.buttons] == ["Cancel"]


async def test_someone_from_another_platform_is_only_named(fake, sender):
    elsewhere = Account("elsewhere", fake.member.user)
    await send(sender, Message((Paragraph((Mention(elsewhere, "member"),)),)), fake.public)
    assert [(each.text, each.mentions) for each in fake.messages()] == [("member", ())]


async def test_buttons_need_no_text_and_any_label_will_do(fake, sender):
    buttons = tuple(Button("👩‍👧 <b>\x00" * 40, f"b{number}") for number in range(10))
    assert isinstance(await send(sender, Message((), buttons), fake.public), Delivered)
    assert len(fake.messages()[0].buttons) == len(buttons)


async def test_a_direct_message_reaches_its_person_and_can_be_edited(fake, sender):
    sent = await send(sender, words("Working"), fake.direct)
    await edit(sender, sent, words("Done"))
    assert [each.text for each in fake.messages(fake.direct)] == ["Done"]


async def test_messages_and_files_go_under_their_root(fake, sender):
    root = (await send(sender, words("A question"), fake.public)).message_id
    progress = await send(sender, words("Working"), fake.public, thread=root)
    await edit(sender, progress, words("Done"))
    assert isinstance(await sender.upload(REPORT, Target(fake.public, root), "file"), Delivered)

    _, done, shared = fake.messages(fake.public)
    assert (done.text, done.thread, shared.thread) == ("Done", root, root)
    assert [(each.name, each.content) for each in shared.files] == [(REPORT.name, REPORT.content)]


async def test_a_failed_part_can_be_sent_again_and_the_order_holds(fake, sender):
    paragraphs = [f"Paragraph {number}: " + "word " * 200 for number in range(30)]
    parts = sender.render(Message(tuple(Paragraph((Text(text),)) for text in paragraphs), (CANCEL,)))
    fake.fail("create", Fault.SHORT_RATE_LIMIT, after=1)
    for number, part in enumerate(parts):
        while isinstance(await sender.send(part, Target(fake.public), f"part{number}"), RetryLater):
            await asyncio.sleep(0.05)
    assert " ".join(texts(fake)).split() == " ".join(paragraphs).split()
    assert [len(each.buttons) for each in fake.messages()] == [0] * (len(parts) - 1) + [1]
    assert fake.attempts["create"] == len(parts) + 1


@pytest.mark.parametrize("fault", UNCLEAR + STORED_BUT_UNCLEAR)
async def test_an_unclear_answer_is_uncertain_and_nothing_is_resent(fake, sender, fault):
    await send(sender, words("The connection is open now"), fake.public)
    fake.fail("create", fault)
    assert isinstance(await send(sender, words("An alert"), fake.public), Uncertain)
    assert (fake.attempts["create"], texts(fake).count("An alert")) == (2, fault in STORED_BUT_UNCLEAR)


@pytest.mark.parametrize("fault", [Fault.HANG, Fault.STORE_THEN_HANG, Fault.STORE_LATE])
async def test_no_answer_is_uncertain_and_nothing_is_resent(fake, impatient, fault):
    fake.fail("create", fault)
    result = await until_attempted(fake, "create", lambda: send(impatient, words("An alert"), fake.public))
    assert isinstance(result, Uncertain)
    fake.release()
    await eventually(lambda: len(fake.messages()) == (fault is not Fault.HANG))
    assert fake.attempts["create"] == 1


@pytest.mark.parametrize(("fault", "wait"), WAITS)
async def test_a_rate_limit_comes_back_with_its_wait(fake, sender, fault, wait):
    fake.fail("create", fault)
    result = await send(sender, words("An alert"), fake.public)
    assert result == RetryLater(result.why, pytest.approx(wait, abs=0.5))
    assert (fake.attempts["create"], fake.messages()) == (1, [])


@pytest.mark.parametrize(("fault", "cause"), REFUSALS)
async def test_a_refusal_is_told_by_its_cause(fake, sender, fault, cause):
    fake.fail("create", fault)
    result = await send(sender, words("An alert"), fake.public)
    assert result == Refused(cause, result.why)
    assert (fake.attempts["create"], fake.messages()) == (1, [])
    assert (sender.health().outbound.state == "down") == (cause == "credentials")


async def test_a_chat_that_the_bot_has_not_joined_refuses(fake, sender):
    result = await send(sender, words("An alert"), fake.not_joined)
    assert (result, fake.messages()) == (Refused("destination", result.why), [])


@pytest.mark.parametrize(
    ("fault", "outcome", "shared"),
    [
        (Fault.STORE_THEN_DROP, Uncertain, 1),
        (Fault.LONG_RATE_LIMIT, RetryLater, 0),
        (Fault.FORBIDDEN, Refused, 0),
    ],
)
async def test_an_upload_is_attempted_once_too(fake, sender, fault, outcome, shared):
    fake.fail("upload", fault)
    assert isinstance(await sender.upload(REPORT, Target(fake.public), "file"), outcome)
    assert (fake.attempts["upload"], len(fake.messages())) == (1, shared)


async def test_an_uncertain_message_is_found_only_if_it_arrived(fake, sender, clock):
    if not isinstance(sender, CanFindSent):
        pytest.skip(f"{fake.platform} lets no bot read back what it sent")
    since = clock.now()

    async def found_after(fault, key):
        fake.fail("create", fault)
        await send(sender, words("An alert"), fake.direct, key=key)
        return await sender.find_sent(Target(fake.direct), key, since)

    assert (await found_after(Fault.STORE_THEN_DROP, "arrived")).message_id == fake.messages()[0].id
    assert await found_after(Fault.DROP, "lost") is None


async def test_an_edit_replaces_text_and_buttons_and_is_safe_to_repeat(fake, sender):
    sent = await send(sender, words("Searching", CANCEL), fake.public)
    [seen] = fake.messages()
    assert await edit(sender, sent, words("Reading", CANCEL)) == sent
    assert (seen.text, len(seen.buttons)) == ("Reading", 1)
    for _ in range(2):
        assert await edit(sender, sent, words("Done")) == sent
    assert (texts(fake), seen.buttons) == (["Done"], ())


async def test_an_edit_can_neither_mention_nor_unfurl(fake, sender):
    sent = await send(sender, words("Searching"), fake.public)
    hostile = Text(f"@everyone <!channel> <@{fake.admin.user}> @somebody </b> {PAGE} ")
    await edit(sender, sent, Message((Paragraph((hostile, Link("[1]", PAGE))),)))
    [seen] = fake.messages()
    assert "</b>" in seen.text
    assert (seen.mentions, seen.previews) == ((), ())


async def test_the_fullest_part_can_be_an_edit(fake, sender):
    sent = await send(sender, words("Searching"), fake.public)
    assert await sender.edit(sent, sender.render(words("𝒜 & b " * 3000))[0]) == sent


async def test_an_edit_of_a_deleted_message_says_that_it_is_gone(fake, sender):
    sent = await send(sender, words("Searching"), fake.public)
    fake.delete(fake.find(sent.message_id))
    result = await edit(sender, sent, words("Done"))
    assert (result, fake.messages()) == (Refused("gone", result.why), [])


@pytest.mark.parametrize("fault", [*UNCLEAR, *STORED_BUT_UNCLEAR, Fault.LONG_RATE_LIMIT])
async def test_a_failed_edit_is_never_uncertain(fake, sender, fault):
    sent = await send(sender, words("Searching"), fake.public)
    fake.fail("edit", fault)
    assert isinstance(await edit(sender, sent, words("Done")), RetryLater)
    assert (fake.attempts["edit"], len(fake.messages())) == (1, 1)


@pytest.mark.parametrize(("fault", "cause"), REFUSALS[1:])
async def test_a_refused_edit_is_told_by_its_cause(fake, sender, fault, cause):
    sent = await send(sender, words("Searching"), fake.public)
    fake.fail("edit", fault)
    result = await edit(sender, sent, words("Done"))
    assert (result, texts(fake)) == (Refused(cause, result.why), ["Searching"])


async def test_an_edit_that_lands_late_is_mended_by_repeating_the_newest(fake, sender, impatient):
    sent = await send(sender, words("Searching"), fake.public)
    fake.fail("edit", Fault.STORE_LATE)
    result = await until_attempted(fake, "edit", lambda: edit(impatient, sent, words("Reading")))
    assert isinstance(result, RetryLater)
    await edit(sender, sent, words("Done"))
    fake.release()
    await fake.message_with("Reading")
    assert (await edit(sender, sent, words("Done")), texts(fake)) == (sent, ["Done"])
