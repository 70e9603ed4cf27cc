from dataclasses import replace

import pytest

from adapters.commands import CommandSpec, Option
from adapters.discord.commands import Invocation, definitions
from adapters.inbound import Ack, Command, Place, Press, Prompt, Said
from adapters.message import Button, File
from config.phrases import say, verbatim
from gateway.chat.declarations import COMMANDS
from tests.adapters.discord.sending import send
from tests.adapters.rig import running, words
from tests.fakes.discord import limits
from tests.fakes.discord import world as w
from tests.fakes.discord.gateway import GUILD_MESSAGES
from tests.fakes.platform import Fault
from tests.support.waiting import eventually

PUBLISHING = "PUT /applications/{application_id}/commands"


async def test_subcommand_and_question_become_the_text_and_the_rest_options(discord, listening, recorder):
    await discord.command(
        "/research deep in:manual sources:5 what is <https://a.example/x>", user=discord.admin
    )
    inbound = await recorder.inbound()
    options = {"in": "manual", "sources": "5"}
    assert inbound.content == Command("research", "deep what is https://a.example/x", options)
    assert inbound.sender.groups == (f"discord:{w.SERVER}", f"discord:{w.STAFF_ROLE}")
    assert inbound.place == Place(discord.public, "public")


def test_positional_values_keep_their_declared_order_however_they_were_filled_in():
    fields = [{"name": "who", "type": 3, "value": "<@42>"}, {"name": "change", "type": 3, "value": "allow"}]
    data = {"name": "footnotes", "options": [{"name": "access", "type": 1, "options": fields}]}
    assert Invocation.read(data).command(COMMANDS) == Command("footnotes", "access allow discord:42")


def test_a_switch_reads_as_on_or_off():
    fields = [{"name": "web", "type": 5, "value": True}, {"name": "thin", "type": 5, "value": False}]
    command = Invocation.read({"name": "gone", "options": fields}).command(COMMANDS)
    assert command.options == {"web": "on", "thin": "off"}


def test_the_products_commands_are_within_discords_limits_in_both_languages():
    defined = definitions(COMMANDS, ["ar"])
    assert limits.command_breaches(defined) == []
    assert limits.spec_breaches("PUT", PUBLISHING.split()[1], defined) == []
    assert defined[0]["description_localizations"] == {"ar": say("commands.research").render("ar")}


def test_a_declaration_that_discord_would_refuse_is_bent_into_shape():
    long = verbatim("long " * 40)
    options = (Option("many", long, choices=tuple(map(str, range(26)))), Option("must", long, required=True))
    defined = definitions([CommandSpec("top", long, options, (CommandSpec("sub", long),))], ["ar"])
    assert limits.command_breaches(defined) == []
    assert [each["name"] for each in defined[0]["options"][0]["options"]] == ["must", "many"]


async def test_commands_are_published_only_when_they_change(discord, clock, recorder):
    for commands, published in [(recorder.host.commands, 1)] * 2 + [(recorder.host.commands[1:], 2)]:
        recorder.host = replace(recorder.host, commands=commands)
        async with running(discord, clock, recorder):
            assert discord.requests.count(PUBLISHING) == published


async def test_commands_go_without_translations_if_those_are_refused(discord, clock, recorder):
    discord.fail("overwrite_commands", Fault.BAD_CONTENT)
    async with running(discord, clock, recorder):
        assert "description_localizations" not in discord.commands[0]


async def test_messages_arrive_while_the_commands_cannot_be_published(discord, clock, recorder):
    discord.fail("overwrite_commands", Fault.LONG_RATE_LIMIT)
    async with running(discord, clock, recorder, wait=False) as adapter:
        await eventually(lambda: discord.gateway.connected and adapter.health().inbound.state == "down")
        assert "could not be registered" in str(adapter.health().inbound.why)
        await discord.say("hello")
        await recorder.inbound()
        await eventually(
            lambda: adapter.health().inbound.state == "up", tick=lambda: clock.advance(minutes=5)
        )


async def test_suggestions_are_cut_to_what_discord_shows(discord, listening, recorder):
    recorder.suggestions = ["other", "m" * 101, *(f"manual{n}" for n in range(30))]
    assert await discord.suggestions("/research deep in:m", "in") == [f"manual{n}" for n in range(25)]
    assert recorder.offered == []


async def test_a_commands_file_can_be_downloaded(discord, listening, recorder):
    await discord.command("/research brief why", files=[File("a.txt", "text/plain; charset=utf-8", b"abc")])
    inbound = await recorder.inbound()
    [attachment] = inbound.attachments
    assert (inbound.content.options, attachment.name, attachment.media_type) == ({}, "a.txt", "text/plain")
    assert await listening.download(attachment, 3) == b"abc"


async def test_a_long_acknowledgement_continues_privately_and_ends_with_its_buttons(
    discord, listening, recorder
):
    recorder.ack = Ack(words("word " * 1000, Button("Cancel", "b1")))
    shown = await (await discord.command("/footnotes help")).acknowledgement()
    await eventually(lambda: shown.buttons)
    assert shown.text.split() == ["word"] * 1000
    assert len(shown.native["follow_ups"]) == 2
    assert discord.messages() == []


async def test_a_redelivery_does_not_overtake_the_first_acknowledgement(discord, listening, recorder):
    recorder.ack = Ack(words("Started"))
    discord.fail("respond", Fault.STORE_LATE)
    event = await (await discord.command("/footnotes help")).redeliver()
    await eventually(lambda: discord.attempts["respond"])
    await (await discord.command("/footnotes help")).acknowledgement()
    discord.release()
    assert (await event.acknowledgement()).text == "Started"


async def test_an_empty_acknowledgement_leaves_no_placeholder(discord, listening):
    event = await discord.command("/footnotes help")
    await event.acknowledgement()
    await eventually(lambda: not discord.interaction_of(event).is_thinking)


@pytest.mark.parametrize("fault", [Fault.DROP, Fault.STORE_THEN_DROP, Fault.SERVER_ERROR])
async def test_an_acknowledgement_that_may_be_lost_is_tried_again(discord, listening, recorder, fault):
    recorder.ack = Ack(words("Started"))
    discord.fail("respond", fault)
    event = await discord.command("/footnotes help")
    await eventually(lambda: discord.attempts["respond"] == 2)
    assert [each.text for each in event.acknowledgements] == ["Started"]


async def test_a_late_acknowledgement_loses_neither_the_command_nor_the_connection(
    discord, listening, recorder
):
    recorder.may_commit.clear()
    late = await discord.command("/footnotes help")
    discord.interaction_of(late).expired = True
    recorder.may_commit.set()
    await (await discord.command("/footnotes help")).acknowledgement()
    assert (len(recorder.stored), late.acknowledgements) == (2, [])


async def test_an_expired_reply_handle_says_nothing_about_the_token(discord, listening, recorder):
    recorder.ack = Ack(words("word " * 1000))
    discord.fail("follow_up", lambda: w.ApiError(401, 50027, "Invalid Webhook Token").response)
    await discord.command("/footnotes help")
    await eventually(lambda: discord.attempts["follow_up"])
    await listening.stop()
    assert (discord.attempts["follow_up"], listening.health().outbound.state) == (1, "up")


async def test_a_button_from_before_a_restart_opens_a_form(discord, sender, clock, recorder):
    await send(sender, "Report", discord.public, buttons=[Button("Ask more", "b1")])
    recorder.ack = Ack(prompt=Prompt("b2", "A title " * 10, "Question"))
    async with running(discord, clock, recorder):
        press = await discord.press("Ask more", discord.messages()[0])
        await (await discord.answer(press, "And then?")).acknowledgement()
    assert [each.content for each in recorder.stored] == [Press("b1"), Press("b2", "And then?")]


async def test_nothing_is_posted_under_a_message_that_only_one_person_sees(discord, listening, recorder):
    recorder.ack = Ack(words("Busy", Button("Cancel", "b1")))
    await discord.press("Cancel", await discord.command("/footnotes help"))
    assert (await recorder.inbound(2)).place.thread is None


async def test_only_words_meant_for_the_bot_arrive(discord, listening, recorder):
    await send(listening, "our own", discord.direct)
    await discord.say("talk among people", mention=False)
    from_a_bot = {"id": "1", "channel_id": w.PUBLIC, "author": {"id": "2", "bot": True}, "content": "hello"}
    discord.gateway.dispatch("MESSAGE_CREATE", from_a_bot, GUILD_MESSAGES)
    said = await discord.say("for the bot")
    inbound = await recorder.inbound()
    assert (inbound.content, inbound.place.thread) == (Said("for the bot"), said.message_id)


async def test_a_pasted_command_is_a_command(discord, listening, recorder):
    await discord.say("/Research deep why\nand how", chat=discord.direct)
    await discord.say("/etc/hosts explained", chat=discord.direct)
    await recorder.inbound(2)
    expected = [Command("research", "deep why\nand how"), Said("/etc/hosts explained")]
    assert [each.content for each in recorder.stored] == expected


async def test_a_reply_in_a_thread_names_the_message_and_the_root(discord, listening, recorder):
    root = await send(listening, "Question", discord.public)
    report = await send(listening, "Report", discord.public, thread=root.message_id)
    await discord.say("And then?", replying_to=discord.find(report.message_id))
    inbound = await recorder.inbound()
    assert inbound.content.replies_to == (report.message_id, root.message_id)
    assert inbound.place == Place(replace(discord.public, topic=root.message_id), "public")


async def test_a_thread_that_was_never_announced_is_looked_up(discord, listening, recorder):
    thread = discord.world.add_thread(discord.world.at(discord.public), "77", "old").address
    await discord.say("hello", chat=thread)
    assert (await recorder.inbound()).place == Place(thread, "public")


async def test_a_channel_that_discord_never_described_is_private(discord, listening, recorder):
    discord.gateway.dispatch("GUILD_DELETE", {"id": w.SERVER})
    await discord.command("/footnotes help")
    assert (await recorder.inbound()).place == Place(discord.public, "private")


async def test_a_place_is_public_only_while_everyone_can_view_it(discord, listening, recorder):
    async def audience(chat):
        await (await discord.command("/footnotes help", chat=chat)).acknowledgement()
        return recorder.stored[-1].place.audience

    assert await audience(discord.direct) == "direct"
    assert await audience(discord.private) == "private"
    assert await audience(discord.open_thread(discord.private)) == "private"
    assert await audience(discord.open_thread(discord.public, private=True)) == "private"
    assert await audience(thread := discord.open_thread(discord.public)) == "public"
    discord.change(discord.public, hidden=True)
    assert await audience(thread) == "private"
    discord.change(discord.public, hidden=False)
    assert await audience(discord.public) == "public"
    role = {"id": w.SERVER, "permissions": "0"}
    discord.gateway.dispatch("GUILD_ROLE_UPDATE", {"guild_id": w.SERVER, "role": role})
    assert await audience(discord.public) == "private"


async def test_a_message_is_offered_again_when_it_could_not_be_stored(discord, listening, recorder, clock):
    recorder.broken = True
    await discord.say("hello")
    await eventually(lambda: recorder.offered)
    recorder.broken = False
    await eventually(lambda: recorder.stored, tick=lambda: clock.advance(seconds=1))


@pytest.mark.parametrize("event", ["INTERACTION_CREATE", "MESSAGE_CREATE", "GUILD_CREATE", "CHANNEL_UPDATE"])
async def test_an_unreadable_event_does_not_cost_the_connection(discord, listening, recorder, event):
    discord.gateway.dispatch(event, {"type": 0, "guild_id": w.SERVER, "roles": [{}], "mentions": [{}]})
    await (await discord.command("/footnotes help")).acknowledgement()
    assert (len(recorder.stored), discord.gateway.resumes) == (1, 0)
