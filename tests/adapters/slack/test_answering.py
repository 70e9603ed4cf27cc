"""Acknowledgements, and what is asked of Slack on the way to one."""

import asyncio

import pytest

from adapters.inbound import Ack, Command, Press, Prompt, Said
from adapters.message import Button, File
from tests.adapters.rig import running, send, until_up, words
from tests.fakes.platform import Fault
from tests.fakes.slack import FakeSlack, error
from tests.support.waiting import eventually

QUESTION = "/research What is a checkpoint?"
ASK = Button("Ask more", "ask")
both_modes = pytest.mark.parametrize("mode", FakeSlack.modes)


async def report_in_a_thread(slack, adapter):
    root = (await send(adapter, words("A question"), slack.public)).message_id
    return slack.find((await send(adapter, words("A report", ASK), slack.public, thread=root)).message_id)


@both_modes
async def test_a_message_that_was_not_stored_is_left_for_slack_to_send_again(slack, listening, recorder):
    recorder.broken = True
    event = await slack.say("What is a checkpoint?")
    await eventually(lambda: recorder.offered)
    recorder.broken = False
    await (await slack.command(QUESTION)).acknowledgement()
    assert (event.acknowledgements, slack.whispers) == ([], [])

    await (await event.redeliver()).acknowledgement()
    assert recorder.stored[1].content == Said("What is a checkpoint?")


@both_modes
async def test_the_sender_of_a_command_that_was_not_stored_is_told(slack, listening, recorder):
    recorder.broken = True
    event = await slack.command(QUESTION, chat=slack.not_joined)
    [told] = await eventually(lambda: slack.whispers)
    assert ("could not be stored" in told.seen.text, event.acknowledgements) == (True, [])


@both_modes
async def test_only_the_fields_that_slack_promises_are_needed(slack, listening, recorder):
    fields = {"team_id": "T1", "user_id": "U1", "channel_id": "C9", "trigger_id": "1.2", "response_url": ""}
    payload = {"command": "/Research", "text": "Why?", **fields}
    await (
        await slack.event("slash_commands", payload, slack.member, slack.public).deliver()
    ).acknowledgement()
    [inbound] = recorder.stored
    assert (inbound.content, inbound.place.audience) == (Command("research", "Why?"), "private")


@both_modes
async def test_an_event_that_is_not_for_us_is_acknowledged_and_not_stored(slack, listening, recorder):
    payload = {"type": "event_callback", "event": {"type": "message", "subtype": "message_changed"}}
    await (await slack.event("events_api", payload, slack.member, slack.direct).deliver()).acknowledgement()
    assert recorder.offered == []


async def test_a_guest_in_a_shared_channel_has_their_own_workspace(slack, listening, recorder):
    slack.homes[slack.stranger] = "T0OTHER"
    report = await report_in_a_thread(slack, listening)
    await (await slack.say("Why?", user=slack.stranger)).acknowledgement()
    await (await slack.press(ASK.label, report, user=slack.stranger)).acknowledgement()
    await (await slack.say("Why?")).acknowledgement()
    assert [each.sender.groups for each in recorder.stored] == [("slack:T0OTHER",)] * 2 + [("slack:T0HOME",)]


async def test_a_command_after_a_mention_can_carry_files(slack, listening, recorder):
    await slack.command(QUESTION, files=[File("notes.txt", "text/plain", b"notes")])
    inbound = await recorder.inbound()
    assert (inbound.content, inbound.reply) == (Command("research", "What is a checkpoint?"), "none")
    assert [each.name for each in inbound.attachments] == ["notes.txt"]


async def test_a_channel_is_asked_about_once_and_again_after_a_while(slack, listening, recorder, clock):
    await (await slack.command(QUESTION)).acknowledgement()
    await asyncio.gather(*[(await slack.command(QUESTION)).acknowledgement() for _ in range(5)])
    assert (slack.attempts["conversations.info"], recorder.stored[-1].place.audience) == (1, "public")

    slack.channels[slack.public.chat]["is_private"] = True
    clock.advance(seconds=61)
    await (await slack.say("Why?")).acknowledgement()
    assert (slack.attempts["conversations.info"], recorder.stored[-1].place.audience) == (2, "private")


@pytest.mark.parametrize("fault", [Fault.HANG, Fault.HTML, Fault.LONG_RATE_LIMIT, Fault.REVOKED_TOKEN])
async def test_a_channel_that_slack_says_nothing_about_is_private(slack, listening, recorder, fault):
    slack.fail("conversations.info", fault)
    await (await slack.command(QUESTION)).acknowledgement(within=20)
    assert recorder.stored[0].place.audience == "private"
    assert listening.health().outbound.state == "up"


async def test_commands_arrive_while_the_token_cannot_be_checked(slack, clock, recorder):
    slack.fail("auth.test", Fault.SERVER_ERROR, times=100)
    async with running(slack, clock, recorder, wait=False) as adapter:
        await until_up(slack, adapter, clock)
        await (await slack.say("Why?")).acknowledgement()
        assert (recorder.stored[0].content, adapter.health().outbound.state) == (Said("Why?"), "down")


@both_modes
async def test_a_long_acknowledgement_loses_nothing(slack, listening, recorder):
    text = " ".join(f"word{number}" for number in range(1200))
    recorder.ack = Ack(words(text, ASK))
    shown = await (await slack.command(QUESTION)).acknowledgement()
    await eventually(lambda: shown.buttons)
    assert (shown.text.split(), slack.messages()) == (text.split(), [])


async def test_an_acknowledgement_that_comes_late_still_belongs_to_one_event(slack, listening, recorder):
    recorder.may_commit.clear()
    event = await slack.say("Why?")
    await event.redeliver()
    await eventually(lambda: len(recorder.offered) == 2)
    recorder.may_commit.set()
    await eventually(lambda: len(event.acknowledgements) == 2)
    assert len(recorder.stored) == 1


async def test_a_press_with_expired_handles_is_still_answered_in_its_thread(slack, listening, recorder):
    report = await report_in_a_thread(slack, listening)
    recorder.ack = Ack(words("Reply to the report."), Prompt("answer", "Ask more", "Your question"))
    recorder.may_commit.clear()
    slack.expire(await slack.press(ASK.label, report))
    recorder.may_commit.set()
    [told] = await eventually(lambda: slack.whispers)
    assert (told.user, told.thread, told.seen.text) == (
        slack.member.user,
        report.thread,
        "Reply to the report.",
    )


async def test_a_press_is_acknowledged_though_its_answer_hangs(slack, listening, recorder):
    recorder.ack = Ack(words("Cancelled."))
    slack.fail("respond", Fault.HANG)
    press = await slack.press(ASK.label, await report_in_a_thread(slack, listening))
    assert (await press.acknowledgement(within=20)).text == ""


async def test_a_press_is_acknowledged_though_nothing_can_be_shown(slack, listening, recorder):
    recorder.ack = Ack(words("Cancelled."))
    slack.fail("respond", Fault.SERVER_ERROR)
    slack.fail("chat.postEphemeral", lambda: error("user_not_in_channel"))
    await (await slack.press(ASK.label, await report_in_a_thread(slack, listening))).acknowledgement()
    assert [each.content for each in recorder.stored] == [Press("ask")]


@both_modes
async def test_a_form_outlives_a_restart_and_is_taken_once(slack, clock, recorder):
    recorder.ack = Ack(prompt=Prompt("answer", "A title that is far too long for Slack", "Your question"))
    async with running(slack, clock, recorder) as adapter:
        report = await report_in_a_thread(slack, adapter)
        press = await slack.press(ASK.label, report)
        await eventually(lambda: press.acknowledgements and press.view)
    recorder.ack = Ack(words("Started."))
    async with running(slack, clock, recorder):
        for _ in range(2):
            await (await slack.answer(press, "And on NFS?")).acknowledgement()
        [told] = await eventually(lambda: slack.whispers)
    _, answered = recorder.stored
    assert (answered.content, answered.place.thread) == (Press("answer", "And on NFS?"), report.thread)
    assert (told.thread, told.seen.text) == (report.thread, "Started.")
