from dataclasses import replace

import pytest
from aiohttp import web

from adapters.discord.downloads import is_trusted
from adapters.discord.invitation import invitation_url
from adapters.message import File
from adapters.outbound import Delivered, Refused, RetryLater, Target, Uncertain
from tests.adapters.discord.sending import send
from tests.adapters.rig import running, words
from tests.fakes.discord import FakeDiscord
from tests.fakes.discord import world as w
from tests.fakes.discord.rest import NONCE_SECONDS
from tests.fakes.platform import Fault
from tests.support.waiting import eventually


def error(status, code):
    return lambda: w.ApiError(status, code, "No").response


@pytest.mark.parametrize(
    ("status", "code", "cause"),
    [
        (404, 10003, "destination"),
        *((403, code, "destination") for code in (50001, 50013, 50007, 50278, 160005, 99999)),
        (401, 0, "credentials"),
        (400, 50035, "content"),
        (413, 40005, "content"),
        (400, 200000, "content"),
    ],
)
async def test_a_refusal_is_told_by_its_code(discord, sender, status, code, cause):
    discord.fail("create", error(status, code))
    result = await send(sender, "hello", discord.public)
    assert (result.cause, discord.attempts["create"]) == (cause, 1)


@pytest.mark.parametrize(
    ("answer", "wait"),
    [
        (lambda: FakeDiscord.rate_limit(2.5, is_global=True), 2.5),
        (lambda: web.Response(status=429, text="error code: 1015", headers={"Retry-After": "900"}), 900),
        (lambda: web.Response(status=429), 60),
        (error(400, 20028), 60),
    ],
)
async def test_every_kind_of_rate_limit_comes_back_as_a_wait(discord, sender, answer, wait):
    discord.fail("create", answer)
    result = await send(sender, "hello", discord.public)
    assert (type(result), result.after, discord.attempts["create"]) == (RetryLater, wait, 1)


async def test_an_emptied_bucket_does_not_hold_up_the_answer(discord, sender):
    emptied = {"X-RateLimit-Remaining": "0", "X-RateLimit-Limit": "5", "X-RateLimit-Reset-After": "3600"}
    discord.fail("create", lambda: w.answer({"id": "5"}, headers=emptied))
    assert await send(sender, "hello", discord.public) == Delivered(w.PUBLIC, "5")


async def test_a_502_is_uncertain_and_never_hidden_behind_a_later_403(discord, sender):
    discord.fail("create", Fault.STORE_THEN_SERVER_ERROR)
    discord.fail("create", Fault.FORBIDDEN)
    assert isinstance(await send(sender, "hello", discord.public), Uncertain)
    assert discord.attempts["create"] == 1


@pytest.mark.parametrize(("seconds", "copies"), [(0, 1), (NONCE_SECONDS, 2)])
async def test_a_resend_is_merged_only_inside_the_window_of_its_nonce(
    discord, sender, clock, seconds, copies
):
    discord.fail("create", Fault.STORE_THEN_DROP)
    await send(sender, "hello", discord.public, key="k")
    clock.advance(seconds=seconds)
    resent = await send(sender, "hello", discord.public, key="k")
    assert (len(discord.messages()), discord.messages()[-1].id) == (copies, resent.message_id)


async def test_a_thread_is_started_once_and_named_after_its_root(discord, sender, clock, recorder):
    root = (await send(sender, "Why is *WAL* fast?", discord.public)).message_id
    first = await send(sender, "one", discord.public, thread=root)
    async with running(discord, clock, recorder) as restarted:
        second = await send(restarted, "two", discord.public, thread=root)
    assert (first.chat, second.chat, discord.attempts["start_thread"]) == (root, root, 1)
    assert discord.world.channels[root].name == "Why is *WAL* fast?"


@pytest.mark.parametrize("fault", [Fault.STORE_THEN_DROP, Fault.SERVER_ERROR, Fault.LONG_RATE_LIMIT])
async def test_trouble_in_starting_a_thread_is_safe_to_retry(discord, sender, fault):
    root = (await send(sender, "Question", discord.public)).message_id
    discord.fail("start_thread", fault)
    discord.fail("read", Fault.SERVER_ERROR, times=2)
    assert isinstance(await send(sender, "Report", discord.public, thread=root), RetryLater)
    assert (await send(sender, "Report", discord.public, thread=root)).chat == root


@pytest.mark.parametrize("denied", [w.CREATE_THREADS, w.SEND_IN_THREADS])
async def test_without_a_permission_for_threads_the_answer_is_a_reply(discord, sender, denied):
    discord.change(discord.public, denied=denied)
    root = (await send(sender, "Question", discord.public)).message_id
    posted = discord.find((await send(sender, "Report", discord.public, thread=root)).message_id)
    assert (posted.chat, posted.thread) == (discord.public, root)


async def test_in_a_direct_chat_or_a_thread_the_answer_is_a_reply(discord, sender):
    for chat in (discord.direct, discord.open_thread(discord.public)):
        root = await send(sender, "Question", chat)
        for address in (chat, replace(chat, chat=root.chat, topic=None)):
            posted = discord.find((await send(sender, "Report", address, thread=root.message_id)).message_id)
            assert (posted.chat, posted.thread) == (chat, root.message_id)


async def test_a_result_still_arrives_when_neither_thread_nor_reply_is_possible(discord, sender):
    root = (await send(sender, "Question", discord.public)).message_id
    discord.delete(discord.find(root))
    assert (await send(sender, "Report", discord.public, thread=root)).chat == w.PUBLIC
    discord.change(discord.public, denied=w.HISTORY)
    assert (await send(sender, "Report", discord.public, thread=root)).chat == w.PUBLIC


async def test_a_person_who_takes_no_direct_messages_is_told_apart(discord, sender):
    discord.world.closed_to_direct_messages.add(w.MEMBER)
    assert "privacy settings" in str((await send(sender, "hello", discord.direct)).why)


async def test_an_edit_in_an_archived_thread_is_gone_and_one_too_many_waits(discord, sender):
    sent = await send(sender, "one", thread := discord.open_thread(discord.public))
    [part] = sender.render(words("two"))
    discord.fail("edit", error(400, 30046))
    assert isinstance(await sender.edit(sent, part), RetryLater)
    discord.change(thread, archived=True)
    assert (await sender.edit(sent, part)).cause == "gone"


async def test_a_file_over_the_limit_is_refused_before_it_is_sent(discord, sender):
    result = await sender.upload(
        File("a.html", "text/html", bytes(10 * 2**20 + 1)), Target(discord.public), "k"
    )
    assert (type(result), result.cause, discord.requests) == (Refused, "content", [])


async def test_a_files_name_stays_a_name(discord, sender):
    await sender.upload(File('تقرير"\r\n../a.html', "text/html", b"x"), Target(discord.public), "k")
    assert discord.messages()[0].files == (File("تقرير___.._a.html", "text/html", b"x"),)


async def test_a_lost_send_is_found_after_a_restart_and_behind_a_page_of_talk(discord, clock, recorder):
    since = clock.now()
    async with running(discord, clock, recorder) as adapter:
        root = (await send(adapter, "Question", discord.public)).message_id
        thread = discord.open_thread(discord.public, root=root)
        for _ in range(120):
            await discord.say("talk", chat=thread, mention=False)
        discord.gateway.fall_silent()
        discord.fail("create", Fault.STORE_THEN_DROP)
        await send(adapter, "Report", discord.public, thread=root, key="k")
    async with running(discord, clock, recorder) as adapter:
        found = await adapter.find_sent(Target(discord.public, root), "k", since)
    assert found == Delivered(root, discord.messages()[-1].id)


@pytest.mark.parametrize("twin", [None, Fault.STORE_THEN_DROP])
async def test_another_send_of_the_same_words_is_no_proof(discord, sender, clock, twin):
    since = clock.now()
    discord.fail("create", Fault.DROP)
    discord.fail("create", twin)
    await send(sender, "Run failed", discord.public, key="lost")
    await send(sender, "Run failed", discord.public, key="twin")
    assert await sender.find_sent(Target(discord.public), "lost", since) is None


async def test_without_history_only_the_sockets_echo_finds_a_send(discord, sender, listening, clock):
    discord.change(discord.public, denied=w.HISTORY)
    discord.fail("create", Fault.STORE_THEN_DROP, times=2)
    target, since = Target(discord.public), clock.now()
    await send(sender, "one", discord.public, key="unheard")
    await send(listening, "two", discord.public, key="heard")
    found = await eventually(lambda: listening.find_sent(target, "heard", since))
    assert found.message_id == discord.messages()[1].id
    assert await sender.find_sent(target, "unheard", since) is None


@pytest.mark.parametrize(
    ("api", "address", "trusted"),
    [
        ("https://discord.com/api/v10", "https://cdn.discordapp.com/attachments/1/2/a.pdf?hm=3", True),
        ("https://discord.com/api/v10", "http://cdn.discordapp.com/a", False),
        ("https://discord.com/api/v10", "https://cdn.discordapp.com.other.example/a", False),
        ("https://discord.com/api/v10", "https://cdn.discordapp.com@other.example/a", False),
        ("https://discord.com/api/v10", "https://[", False),
        ("http://127.0.0.1:81/api/v10", "http://127.0.0.1:81/attachments/1", True),
        ("http://127.0.0.1:81/api/v10", "http://127.0.0.1:82/attachments/1", False),
        ("http://127.0.0.1:81/api/v10", "https://cdn.discordapp.com/a", False),
    ],
)
def test_files_come_only_from_the_cdn_or_the_configured_host(api, address, trusted):
    assert is_trusted(address, api) == trusted


def test_the_invitation_names_the_application_and_the_least_permissions():
    asked = f"client_id={w.BOT}&scope=bot+applications.commands&permissions={274878008320 | 1 << 35}"
    assert invitation_url(w.TOKEN) == f"https://discord.com/oauth2/authorize?{asked}"


@pytest.mark.parametrize("token", ["", "secret", "a.b.c", "aGVsbG8.b.c", "رمز.b.c", f"Bot {w.TOKEN}"])
def test_there_is_no_invitation_for_what_is_no_bot_token(token):
    assert invitation_url(token) is None


async def test_the_doctor_names_what_each_destination_lacks(discord, sender):
    discord.change(discord.private, denied=w.ATTACH | w.CREATE_THREADS)
    places = [discord.public, discord.direct, discord.open_thread(discord.private), discord.not_joined]
    findings = await sender.diagnose(places, live=True)
    assert [each.verdict for each in findings] == ["ok", "ok", "ok", "warning", "failed"]
    assert "Attach Files, Create Public Threads." in str(findings[3].detail)
    assert all(each.startswith("GET") for each in discord.requests)
