import asyncio
import io
import json
import os
import re
import signal
import tomllib

import pytest

from adapters.slack.manifest import manifest
from config.errors import FootnotesError
from config.loading import load
from config.secrets import Secrets
from gateway.chat.declarations import COMMANDS
from gateway.setup.dialogue import Dialogue
from gateway.setup.files import Files
from gateway.setup.walk import walk_through
from tests.fakes.discord.world import SERVER
from tests.fakes.platform import Fault
from tests.support.gateway import FOOTNOTES, environment, footnotes
from tests.support.waiting import eventually

ORDER = ("slack", "telegram", "discord")


def variables(folder, *fakes, **more):
    """Points at the fakes, and holds none of their tokens."""
    pointers = {name: value for fake in fakes for name, value in fake.environment().items()}
    return (
        environment(folder) | {name: v for name, v in pointers.items() if name not in Secrets.names()} | more
    )


def tokens(fake):
    return [value for name, value in fake.environment().items() if name in Secrets.names()]


def only(fake, *answers):
    """These answers for one platform's tokens, and no to the others."""
    return [each for name in ORDER for each in (answers if name == fake.platform else ["n"])]


def save_tokens(folder, fake):
    secrets = (f"{name}={value}\n" for name, value in fake.environment().items() if name in Secrets.names())
    (folder / ".env").write_text("".join(secrets))


class Init:
    """`footnotes init` in this process, with its answers piped in."""

    def __init__(self, folder, clock, environment, answers):
        async def lines():
            for answer in answers:
                yield answer

        self.screen, self.read_up_to = io.StringIO(), 0
        self.files = Files(environment, folder)
        self.ended = asyncio.create_task(walk_through(Dialogue(lines(), self.screen), self.files, clock))

    @property
    def said(self):
        return self.screen.getvalue()

    async def next_command(self):
        def shown():
            assert not self.ended.done(), self.said
            return re.compile(r"^    (/footnotes .*)", re.MULTILINE).search(self.said, self.read_up_to)

        found = await eventually(shown)
        self.read_up_to = found.end()
        return found[1]

    async def obey(self, fake, **how):
        command = await self.next_command()
        await fake.until_connected()
        await fake.command(command, **{"user": fake.admin} | how)


@pytest.fixture
async def init(fake, tmp_path, clock):
    begun = []

    def begin(fakes, answers, **more):
        begun.append(Init(tmp_path, clock, variables(tmp_path, *fakes, **more), answers))
        return begun[-1]

    yield begin
    for each in begun:
        each.ended.cancel()
    await asyncio.gather(*(each.ended for each in begun), return_exceptions=True)


async def test_a_team_is_set_up_on_all_three_platforms_in_one_go(init, fake, tmp_path):
    slack, telegram, discord = fakes = [await fake(name) for name in ORDER]
    run = init(fakes, [*(each for chat in fakes for each in ("y", *tokens(chat))), *["y"] * 9])
    for chat in fakes:
        await run.obey(chat)
    assert await run.ended, run.said

    assert '"socket_mode_enabled": true' in run.said
    assert "https://discord.com/oauth2/authorize?client_id=" in run.said
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600
    saved = load(variables(tmp_path), tmp_path)
    assert saved.settings.access.allow == (f"slack:{slack.team}", str(telegram.public), f"discord:{SERVER}")
    assert [route.to for route in saved.settings.routes] == [slack.public, telegram.public, discord.public]
    for chat in fakes:
        posted = await chat.message_with("Footnotes can write here", chat.public)
        assert re.search(rf"delivered to `{chat.public}`: receipt d_\w+, message {posted.id}\.", run.said)
        assert f"`{chat.admin}` is an admin." in run.said
        assert getattr(saved.secrets, f"{chat.platform}_bot_token") == chat.tokens[0]
        assert not any(token in run.said for token in chat.tokens)


async def test_a_wrong_token_is_asked_for_again_and_never_saved(init, chat, tmp_path):
    right, *others = tokens(chat)
    as_a_line = f'export {chat.platform.upper()}_BOT_TOKEN="{right}"'
    wrong = ["no token", "nonsense", chat.wrong_token]
    run = init([chat], [*only(chat, "Yes", *wrong, as_a_line, *others), "n"])
    assert await run.ended, run.said
    assert run.said.count("That token was not saved") == 2
    assert "refused" in run.said
    assert re.findall("=(.*)", (tmp_path / ".env").read_text()) == tokens(chat)
    assert "nowhere to send a test message" in run.said


async def test_another_services_secret_is_not_sent_to_discord(init, fake):
    discord = await fake("discord")
    assert await init([discord], only(discord, "y", "xoxb-1111-2222-fakebottoken", "")).ended
    assert discord.requests == []


async def test_the_end_of_input_keeps_what_was_saved_and_a_second_run_goes_on(init, slack, tmp_path):
    bot, app = tokens(slack)
    first = init([slack], ["y", bot])
    with pytest.raises(FootnotesError, match="input ended"):
        await first.ended
    assert first.said.endswith(f"== Summary ==\nSaved `SLACK_BOT_TOKEN` in {tmp_path / '.env'}.\n")

    second = init([slack], only(slack, "", "", app))
    with pytest.raises(FootnotesError, match="input ended"):  # now with the gateway running
        await second.ended
    assert (tmp_path / ".env").read_text() == f"SLACK_BOT_TOKEN={bot}\nSLACK_APP_TOKEN={app}\n"


async def test_only_the_admins_message_says_where_the_team_is(init, telegram, tmp_path):
    save_tokens(tmp_path, telegram)
    run = init([telegram], [*only(telegram, "n"), "y", "y", "y", "n"])
    pair = await run.next_command()
    await telegram.command("/footnotes pair AAAA-BBBB-CCCC", user=telegram.stranger)
    await telegram.command(pair, user=telegram.admin, chat=telegram.admin.direct)
    whoami = await run.next_command()
    await telegram.command(whoami, user=telegram.stranger)
    await telegram.command(whoami, user=telegram.admin, chat=telegram.topic)
    assert await run.ended, run.said
    assert tomllib.loads((tmp_path / "footnotes.toml").read_text()) == {
        "access": {"allow": [str(telegram.topic.whole_chat)]}
    }
    assert (await telegram.message_with("Footnotes can write here")).chat == telegram.topic


async def test_a_second_run_changes_nothing_and_a_refused_test_message_can_be_sent_again(
    init, slack, tmp_path
):
    save_tokens(tmp_path, slack)
    first = init([slack], [*only(slack, "n"), "y", "y", "y", "n"])
    slack.fail("create", Fault.FORBIDDEN, times=2)
    await first.obey(slack)
    assert not await first.ended
    assert re.search(r"was refused: receipt d_\w+\. The workspace does not let the bot post", first.said)
    assert "Not working yet: Slack." in first.said

    before = (tmp_path / "footnotes.toml").read_bytes()
    slack.fail("create", Fault.FORBIDDEN)
    second = init([slack], [*only(slack, "n"), "y", "y", "y"])
    await second.obey(slack)
    assert await second.ended, second.said
    assert "Nothing was changed." in second.said
    assert (tmp_path / "footnotes.toml").read_bytes() == before


async def test_beside_a_running_gateway_it_pairs_and_sends_through_that_gateway(init, start, slack, tmp_path):
    save_tokens(tmp_path, slack)
    await start(slack, FOOTNOTES_ACCESS__ADMINS="")
    ids = ["telegram:1", f"`{slack.private}`", slack.team]
    run = init([slack], [*only(slack, "n"), "y", "y", *ids, "y", "y"])
    await run.obey(slack)
    assert await run.ended, run.said
    assert run.files.configuration.settings.access.allow == (f"slack:{slack.team}",)
    assert await slack.message_with("Footnotes can write here", slack.private)
    assert "Restart the running gateway" in run.said
    assert len(slack.sockets.open) == 1


async def test_a_running_gateway_must_be_restarted_for_new_tokens(init, start, telegram):
    await start()
    run = init([telegram], only(telegram, "y", *tokens(telegram)))
    assert await run.ended
    assert "does not know the new tokens for Telegram" in run.said


async def test_a_token_that_the_environment_overrides_is_not_asked_for(init, telegram, tmp_path):
    run = init([telegram], only(telegram, "y"), TELEGRAM_BOT_TOKEN=telegram.wrong_token)
    assert not await run.ended
    assert "`TELEGRAM_BOT_TOKEN` comes from the environment" in run.said
    assert not (tmp_path / ".env").exists()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("A=1", "A=1\nSLACK_BOT_TOKEN=new\n"),
        (
            "# ours\n\nexport slack_bot_token='old' # why\nB=2\n",
            "# ours\n\nexport slack_bot_token='new' # why\nB=2\n",
        ),
        ("\ufeffSLACK_BOT_TOKEN=\r\nB=2\r\n", "SLACK_BOT_TOKEN=new\r\nB=2\r\n"),
        ('SLACK_BOT_TOKEN="" # later\n', "SLACK_BOT_TOKEN=new # later\n"),
        ("# SLACK_BOT_TOKEN=old\n", "# SLACK_BOT_TOKEN=old\nSLACK_BOT_TOKEN=new\n"),
        ("SLACK_BOT_TOKEN=a\nSLACK_BOT_TOKEN=b\n", "SLACK_BOT_TOKEN=new\nSLACK_BOT_TOKEN=new\n"),
    ],
)
def test_saving_a_secret_keeps_the_rest_of_the_file(tmp_path, before, after):
    (tmp_path / "linked").write_bytes(before.encode())
    (tmp_path / ".env").symlink_to("linked")
    files = Files(variables(tmp_path), tmp_path)
    files.save_secret("SLACK_BOT_TOKEN", "new")
    assert (tmp_path / "linked").read_bytes() == after.encode()
    assert files.configuration.secrets.slack_bot_token == "new"


@pytest.mark.parametrize(
    "before",
    [
        "# only a comment",
        '[access] # who\nallow = [\n  "slack:U1", # first\n]\n\n# logs\n[logs]\nformat = "json"\n',
        '[access]\nallow = "slack:U1, slack:U2" # two\n',
        'access.admins = ["slack:U1"]\nchat.language = "ar"\n',
        'access = { admins = ["slack:U1"] }\nroutes = [{ name = "a", to = "terminal" }]\n',
        '[[routes]]\r\nname = "slack-alerts"\r\nto = "terminal"\r\n\r\n[logs]\r\nformat = "json"\r\n',
        '[[routes]]\nname = "a"\nto = "terminal"\n[access]\n[[routes]]\nname = "b"\nto = "terminal"\n',
    ],
)
def test_changing_the_settings_only_adds_to_them(tmp_path, slack, before):
    (file := tmp_path / "footnotes.toml").write_bytes(before.encode())
    files = Files(variables(tmp_path), tmp_path)
    old = files.configuration.settings
    files.allow("slack:T1")
    files.route_troubles(slack.public)

    new, written = files.configuration.settings, iter(file.read_bytes().decode())
    assert all(character in written for character in before)  # all of it, and in its order
    assert new.access.allow == (*old.access.allow, "slack:T1")
    assert [route.to for route in new.routes] == [*(route.to for route in old.routes), slack.public]
    assert new.model_copy(update={"access": old.access, "routes": old.routes}) == old


def test_a_setting_that_a_variable_overrides_is_not_called_saved(tmp_path):
    files = Files(variables(tmp_path, FOOTNOTES_ACCESS__ALLOW="slack:U1"), tmp_path)
    with pytest.raises(FootnotesError, match="`FOOTNOTES_ACCESS__ALLOW` overrides it"):
        files.allow("slack:T1")


async def test_the_manifest_can_be_printed_alone(tmp_path):
    ran = await footnotes(tmp_path, variables(tmp_path), "init", "--manifest")
    assert (ran.status, json.loads(ran.out)) == (0, manifest(COMMANDS, None))


@pytest.mark.thorough
async def test_at_a_terminal_a_token_is_not_echoed_and_ctrl_c_says_what_was_saved(telegram, tmp_path):
    termios = pytest.importorskip("termios")
    ours, theirs = os.openpty()
    shown = bytearray()
    asyncio.get_running_loop().add_reader(ours, lambda: shown.extend(os.read(ours, 4096)))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    env = os.environ | variables(tmp_path, telegram)
    process = await asyncio.create_subprocess_exec(FOOTNOTES, "init", cwd=tmp_path, env=env, **streams)
    try:
        questions = ["Slack? [y/N] ", "Telegram? [y/N] ", "skip: ", "Discord? [y/N] "]
        for question, answer in zip(questions, ["", "y", telegram.token, "y"], strict=True):
            await eventually(lambda question=question: shown.endswith(question.encode()), within=90)
            os.write(ours, f"{answer}\n".encode())
        await eventually(lambda: shown.endswith(b"skip: "))
        process.send_signal(signal.SIGINT)
        assert await process.wait() == 130
        await eventually(lambda: b"Saved `TELEGRAM_BOT_TOKEN`" in shown.partition(b"Summary")[2])
        assert telegram.token.encode() not in shown
        assert termios.tcgetattr(theirs)[3] & termios.ECHO
    finally:
        if process.returncode is None:
            process.kill()
        asyncio.get_running_loop().remove_reader(ours)
        os.close(ours)
        os.close(theirs)
