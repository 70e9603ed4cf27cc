import asyncio
import json
from dataclasses import asdict, replace

import pytest

from adapters.inbound import Ack, Command, Press, Prompt, Said
from adapters.message import Button, File
from adapters.port import DownloadFailed
from tests.adapters.rig import running, send, words
from tests.support.waiting import eventually

QUESTION = "/research deep What is a checkpoint?"
CANCEL = Button("Cancel", "b_0123456789abcdefghjkmnpqrstvwx")
NOTES = File("ملاحظات 1.txt", "text/plain", "A checkpoint — نقطة تفتيش\n".encode() * 40)
A_MOMENT = 0.1
"""Long enough for something that must not happen to show, as a rule. A slow machine cannot fail by it."""


async def posted(fake, adapter, message):
    return fake.find((await send(adapter, message, fake.public)).message_id)


async def test_a_command_is_acknowledged_once_and_only_after_it_is_stored(fake, listening, recorder):
    recorder.may_commit.clear()
    event = await fake.command(QUESTION)
    await eventually(lambda: recorder.offered)
    await asyncio.sleep(A_MOMENT)
    assert event.acknowledgements == []

    recorder.may_commit.set()
    await event.acknowledgement()
    [inbound] = recorder.stored
    assert inbound.content == Command("research", "deep What is a checkpoint?")
    assert (inbound.sender.account, inbound.place.address) == (fake.member, fake.public)
    assert len(event.acknowledgements) == 1


async def test_a_command_that_cannot_be_stored_never_looks_accepted(fake, listening, recorder, clock):
    recorder.broken, recorder.ack = True, Ack(words("Started"))
    event = await fake.command(QUESTION)
    await eventually(lambda: recorder.offered)
    await asyncio.sleep(A_MOMENT)
    assert all("could not be stored" in each.text for each in event.acknowledgements)

    recorder.broken = False
    await fake.command("/research deep And the next?")
    await eventually(
        lambda: any(each.content.text == "deep And the next?" for each in recorder.stored),
        tick=lambda: clock.advance(seconds=2),
    )


async def test_the_sender_alone_is_shown_the_acknowledgement_as_text(fake, listening, recorder):
    recorder.ack = Ack(words("Started <!channel> @everyone", CANCEL))
    event = await fake.command(QUESTION)
    shown = await event.acknowledgement()
    assert (shown.mentions, fake.messages()) == ((), [])
    if recorder.stored[0].reply == "message":
        assert "Started <!channel>" in shown.text
        await fake.press("Cancel", event)
        assert (await recorder.inbound(2)).content == Press(CANCEL.id)
    else:
        assert shown.buttons == ()


async def test_a_redelivery_has_the_same_key_across_a_restart_too(fake, clock, recorder):
    async with running(fake, clock, recorder):
        event = await fake.command(QUESTION)
        await event.acknowledgement()
    async with running(fake, clock, recorder):
        await event.redeliver()
        await eventually(lambda: len(recorder.offered) >= 2)
        assert len(recorder.stored) == 1
        await (await fake.command(QUESTION)).acknowledgement()
    assert len(recorder.stored) == 2
    assert all(fake.platform in each.key for each in recorder.stored)


async def test_a_burst_is_stored_and_acknowledged_exactly_once(fake, listening, recorder):
    people = [fake.person(number) for number in range(20)]
    events = [await fake.command(QUESTION, user=person) for person in people]
    await asyncio.gather(*(event.acknowledgement() for event in events))
    assert sorted(str(each.sender.account) for each in recorder.stored) == sorted(map(str, people))
    assert {len(event.acknowledgements) for event in events} == {1}


async def test_text_arrives_as_it_was_typed(fake, listening, recorder):
    typed = "Is 👩‍👧 a<b && c>d, or &amp; *x_y* في السجل? See https://sqlite.example/wal.html?a=1&b=2 now"
    await fake.command(f"/research deep {typed}")
    assert (await recorder.inbound()).content == Command("research", f"deep {typed}")
    await fake.say(typed)
    assert (await recorder.inbound(2)).content == Said(typed)


async def test_a_private_chat_is_never_taken_for_a_public_one(fake, listening, recorder):
    await fake.command(QUESTION, user=fake.admin, chat=fake.private)
    inbound = await recorder.inbound()
    assert inbound.sender.account == fake.admin
    assert (inbound.place.address, inbound.place.audience) == (fake.private, "private")


async def test_a_direct_message_can_be_answered_where_it_was_written(fake, listening, recorder):
    await fake.say("What is a checkpoint?", chat=fake.direct)
    inbound = await recorder.inbound()
    assert (inbound.content, inbound.place.audience) == (Said("What is a checkpoint?"), "direct")
    await send(listening, words("An answer"), inbound.place.address, thread=inbound.place.thread)
    assert [each.text for each in fake.messages(fake.direct)] == ["An answer"]


async def test_a_mention_is_answered_under_it_and_other_talk_is_ignored(fake, listening, recorder):
    await fake.say("Lunch, anyone?", mention=False)
    mention = await fake.say("What is a checkpoint?")
    inbound = await recorder.inbound()
    await send(listening, words("An answer"), inbound.place.address, thread=inbound.place.thread)
    assert [each.content for each in recorder.stored] == [Said("What is a checkpoint?")]
    assert [each.thread for each in fake.messages(fake.public)] == [mention.message_id]


async def test_a_reply_names_the_message_that_it_answers(fake, listening, recorder):
    report = await posted(fake, listening, words("A report"))
    await fake.say("And on NFS?", replying_to=report, mention=True)
    said = (await recorder.inbound()).content
    assert said.text == "And on NFS?"
    assert report.id in said.replies_to


async def test_a_button_outlives_a_restart_and_each_press_names_its_presser(fake, clock, recorder):
    async with running(fake, clock, recorder) as adapter:
        progress = await posted(fake, adapter, words("Working", CANCEL))
    people = [fake.member, fake.member, fake.stranger]
    async with running(fake, clock, recorder):
        for person in people:
            await (await fake.press("Cancel", progress, user=person)).acknowledgement()
    presses = [(each.content, each.sender.account, each.place.address) for each in recorder.stored]
    assert presses == [(Press(CANCEL.id), person, fake.public) for person in people]
    assert (progress.text, progress.edits) == ("Working", [])


async def test_a_press_is_answered_to_the_presser_alone(fake, listening, recorder):
    progress = await posted(fake, listening, words("Working", CANCEL))
    recorder.ack = Ack(words("Only the asker may do that."))
    press = await fake.press("Cancel", progress, user=fake.stranger)
    await eventually(lambda: any("Only the asker" in each.text for each in press.acknowledgements))
    assert [each.text for each in fake.messages()] == ["Working"]


async def test_a_press_opens_a_form_or_else_says_what_to_do(fake, listening, recorder):
    report = await posted(fake, listening, words("A report", Button("Ask more", "ask")))
    recorder.ack = Ack(words("Reply to the report."), Prompt("answer", "Ask more", "Your question"))
    press = await fake.press("Ask more", report)
    shown = await press.acknowledgement()
    if not fake.has_forms:
        assert shown.text == "Reply to the report."
        return
    assert (shown.prompt.title, shown.prompt.label) == ("Ask more", "Your question")
    recorder.ack = Ack()
    await (await fake.answer(press, "Is a<b & c?")).acknowledgement()
    opened, answered = recorder.stored
    assert (answered.content, answered.place) == (Press("answer", "Is a<b & c?"), opened.place)


async def test_an_attachment_downloads_after_a_restart_and_only_within_the_limit(fake, clock, recorder):
    async with running(fake, clock, recorder):
        await fake.say("Summarise this", chat=fake.direct, files=[NOTES])
        inbound = await recorder.inbound()
    [attachment] = inbound.attachments
    assert (inbound.content.text, attachment.name) == ("Summarise this", NOTES.name)
    assert not any(token in json.dumps(asdict(attachment)) for token in fake.tokens)

    async with running(fake, clock, recorder) as adapter:
        assert await adapter.download(attachment, len(NOTES.content)) == NOTES.content
        for claimed in attachment.size, None, 1:
            with pytest.raises(DownloadFailed, match="larger than"):
                await adapter.download(replace(attachment, size=claimed), len(NOTES.content) - 1)
        await fake.stop()
        with pytest.raises(DownloadFailed) as failure:
            await adapter.download(attachment, len(NOTES.content))
    assert not any(token in str(failure.value) for token in fake.tokens)
