"""The product's commands on simcord, a simulation of Discord that others wrote."""

from contextlib import asynccontextmanager
from dataclasses import replace

import simcord
from discord import PermissionOverwrite

from adapters.discord import DiscordAdapter
from adapters.discord.commands import publish
from adapters.inbound import Ack, Command, Press, Prompt, Said
from adapters.message import Button, File
from adapters.outbound import Target
from config.addresses import Address
from config.secrets import Secrets
from config.settings import Settings
from gateway.chat.declarations import COMMANDS
from tests.adapters.discord.sending import send
from tests.adapters.rig import words


@asynccontextmanager
async def simulated(clock, recorder):
    settings = Settings(discord={"api_url": "http://127.0.0.1:9/api/v10"})
    adapter, host = DiscordAdapter(settings, Secrets(), clock), replace(recorder.host, commands=COMMANDS)
    await adapter.attend(host)
    async with simcord.run(adapter.bot) as env:
        await publish(adapter.bot, host)
        server = env.create_guild()
        yield (
            adapter,
            server,
            server.create_text_channel("general"),
            server.add_member(env.create_user("member")),
        )


def sample(option):
    """A value as it is given to Discord, and as it should reach the gateway."""
    if option.kind == "switch":
        return True, "on"
    typed = option.choices[-1] if option.choices else "3"
    return int(typed) if option.kind == "integer" else typed, typed


async def test_every_command_arrives_with_every_option_and_is_answered_privately(clock, recorder):
    recorder.ack = Ack(words("Started"))
    async with simulated(clock, recorder) as (_, _, channel, member):
        for command in COMMANDS:
            for leaf in command.subcommands or [command]:
                path = [leaf.name] if command.subcommands else []
                options = [each for each in leaf.options if each.kind != "file"]
                given = {each.name: sample(each)[0] for each in reversed(options)}
                result = await member.slash(channel, " ".join([command.name, *path]), **given)
                text = " ".join(path + [sample(each)[1] for each in options if each.positional])
                named = {each.name: sample(each)[1] for each in options if not each.positional}
                assert recorder.stored[-1].content == Command(command.name, text, named)
                assert (result.response.content, result.ephemeral) == ("Started", True)


async def test_completion_buttons_and_forms_work(clock, recorder):
    recorder.suggestions, recorder.ack = ["r_1", "other"], Ack(words("word " * 500, Button("Ask more", "b1")))
    async with simulated(clock, recorder) as (_, _, channel, member):
        assert await member.autocomplete(channel, "footnotes show", "run", "r") == [
            {"name": "r_1", "value": "r_1"}
        ]
        [rest] = (await member.slash(channel, "footnotes runs")).followups
        assert rest.ephemeral
        recorder.ack = Ack(prompt=Prompt("b2", "Ask more", "Question"))
        form = await member.click(rest, label="Ask more")
        recorder.ack = Ack()
        assert (await member.submit_modal(form, {"text": "And then?"})).acknowledged
        assert (await member.slash(channel, "footnotes runs")).acknowledged
    assert [each.content for each in recorder.stored[1:3]] == [Press("b1"), Press("b2", "And then?")]


async def test_a_run_posts_edits_and_uploads_in_a_thread_and_hears_a_mention_there(clock, recorder):
    async with simulated(clock, recorder) as (adapter, _, channel, member):
        address = Address("discord", str(channel.id))
        root = (await send(adapter, "Question", address)).message_id
        progress = await send(adapter, "Searching", address, thread=root)
        assert await adapter.edit(progress, adapter.render(words("Done"))[0]) == progress
        await adapter.upload(File("report.html", "text/html", b"<p>"), Target(address, root), "k")
        [thread] = channel.threads
        done, report = thread.history()[-2:]
        assert (done.content, report.attachments[0].filename) == ("Done", "report.html")
        await member.send(thread, "among ourselves")
        await member.send(thread, f"{adapter.bot.user.mention} and then?")
    [inbound] = recorder.stored
    assert (inbound.content, inbound.place.address) == (
        Said("and then?", (root,)),
        replace(address, topic=root),
    )


async def test_the_audience_follows_the_servers_permissions(clock, recorder):
    async with simulated(clock, recorder) as (_, server, channel, member):
        overwrites = {
            server.default_role: PermissionOverwrite(view_channel=False),
            member: PermissionOverwrite(view_channel=True),
        }
        await member.slash(channel, "footnotes help")
        await member.slash(server.create_text_channel("staff", overwrites=overwrites), "footnotes help")
        await member.send_dm("hello")
    assert [each.place.audience for each in recorder.stored] == ["public", "private", "direct"]
