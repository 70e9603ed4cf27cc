"""The chat experience, on the real SDKs."""

import asyncio

from adapters.message import File
from storage.runs import queries
from storage.runs.model import ACTIVE
from tests.fakes.searxng import Searxng, result
from tests.gateway.talking import (
    ANSWER,
    QUESTION,
    files,
    held_run,
    next_result,
    pressed,
    report,
    results,
    run_id,
    told,
)
from tests.support.gateway import in_process
from tests.support.waiting import eventually

NOTES = File("notes.txt", "text/plain", b"The harbour at Tarn has twelve berths for fishing boats.\r\n")


async def all_runs(gateway):
    return await gateway.app.database.read(queries.oldest)


async def test_the_answer_stands_under_one_root_and_mentions_only_the_asker(start, chat, site):
    await start(chat)

    answer = await report(chat, site)

    root = chat.messages(chat.public)[0]
    assert QUESTION in root.text
    assert (answer.thread, answer.mentions, answer.previews) == (
        root.thread or root.id,
        (chat.member.user,),
        (),
    )
    assert ANSWER in answer.text
    assert {link.url.partition("#")[0] for link in answer.links} == {site.url("/tarn")}
    assert [button.label for button in answer.buttons] == ["Go deeper", "Ask more", "Export"]
    [file] = await eventually(lambda: files(chat))
    assert file.name.endswith(".html")
    assert ANSWER.encode() in file.content
    await eventually(lambda: "Done · 1 source" in root.text and not root.buttons)


async def test_a_redelivered_command_starts_nothing_twice_across_a_restart(tmp_path, clock, chat, site):
    async with in_process(tmp_path, clock, chat):
        command = await chat.command(f"/research brief {QUESTION} {site.url('/tarn')} web:off")
        await eventually(lambda: files(chat))
    await eventually(lambda: not chat.connected)

    async with in_process(tmp_path, clock, chat) as gateway:
        await command.redeliver()
        await told(chat, "/footnotes whoami")
        assert len(await all_runs(gateway)) == 1


async def test_cancel_stops_the_run_and_says_who_did(start, chat, site):
    await start(chat)
    root = await held_run(chat, site)

    await pressed(chat, "Cancel", root, user=chat.admin)

    await eventually(lambda: "Cancelled by" in root.text and not root.buttons)
    site.release()
    assert (await chat.message_with("was cancelled by")).thread == (root.thread or root.id)
    assert results(chat) == []


async def test_a_follow_up_is_answered_from_the_runs_sources(start, chat, site):
    await start(chat)
    first = await report(chat, site)
    asked = "What did its lamp burn before it was electric?"

    if chat.has_forms:
        second = await next_result(chat, chat.answer(await chat.press("Ask more", first), asked))
    else:
        assert "Reply to the report" in (await pressed(chat, "Ask more", first)).text
        second = await next_result(chat, chat.say(asked, replying_to=first))

    assert "paraffin until 1952" in second.text
    assert second.chat == first.chat
    assert site.paths.count("/tarn") == 1


async def test_a_reply_to_a_report_is_a_follow_up(start, chat, site):
    gateway = await start(chat)
    first = await report(chat, site)

    second = await next_result(
        chat, chat.say("How many keepers lived there?", replying_to=first, mention=True)
    )

    assert "Three keepers" in second.text
    assert (await all_runs(gateway))[1].snapshot["research"]["follows"] == run_id(first)


async def test_a_reply_in_a_slack_thread_follows_its_latest_report(start, slack, site):
    gateway = await start(slack)
    first = await report(slack, site)
    deeper = await next_result(slack, slack.press("Go deeper", first))

    await next_result(slack, slack.say("How many keepers lived there?", replying_to=deeper, mention=True))

    assert (await all_runs(gateway))[-1].snapshot["research"]["follows"] == run_id(deeper)


async def test_go_deeper_works_after_a_restart_and_only_once(tmp_path, clock, chat, site):
    async with in_process(tmp_path, clock, chat):
        first = await report(chat, site)
    await eventually(lambda: not chat.connected)

    async with in_process(tmp_path, clock, chat) as gateway:
        await next_result(chat, chat.press("Go deeper", first))
        assert "started already" in (await pressed(chat, "Go deeper", first)).text
        assert [run.snapshot["research"]["depth"] for run in await all_runs(gateway)] == ["brief", "balanced"]


async def test_export_sends_the_other_formats(start, chat, site):
    await start(chat)
    await chat.press("Export", await report(chat, site))
    await eventually(
        lambda: {".html", ".md", ".json"} <= {file.name[file.name.rindex(".") :] for file in files(chat)}
    )


async def test_attached_files_are_the_only_sources(start, stack, chat, site):
    searxng = await stack.enter_async_context(Searxng(site))
    await start(chat, searxng=searxng)

    answer = await next_result(
        chat, chat.say("How many berths has the harbour?", chat=chat.direct, files=[NOTES])
    )

    assert "twelve berths" in answer.text
    assert "notes.txt" in answer.text
    assert searxng.queries == []


async def test_a_link_in_a_direct_message_is_summarised_without_an_alert(start, chat, site):
    gateway = await start(chat, file=f'[[routes]]\nname = "ops"\nto = "{chat.public}"')

    answer = await next_result(chat, chat.say(site.url("/tarn"), chat=chat.direct))

    assert ANSWER in answer.text
    await gateway.outbox.settled(chat.platform)
    assert chat.messages(chat.public) == []


async def test_asking_for_thorough_research_starts_one_deep_run(start, stack, slack, site):
    searxng = await stack.enter_async_context(Searxng(site))
    searxng.results = [result(site.url("/tarn"), "The Tarn lighthouse", "history and height")]
    gateway = await start(slack, searxng=searxng, FOOTNOTES_RESEARCH__ALLOW_THIN="true")

    await next_result(slack, slack.say("Please research the height of the Tarn lighthouse thoroughly."))

    [run] = await all_runs(gateway)
    assert (run.question, run.snapshot["research"]["depth"]) == ("the height of the Tarn lighthouse.", "deep")


async def test_where_the_bot_may_not_post_the_asker_gets_the_result_directly(start, slack, site):
    await start(slack)
    answer = await report(slack, site, chat=slack.not_joined)
    assert answer.chat == slack.direct
    assert "/invite" in answer.text
    assert ANSWER in answer.text


async def test_a_failure_names_its_cause_and_mentions_the_asker(start, chat):
    await start(chat)
    await chat.command("/research brief Why is the sky blue, @everyone?")
    failure = await chat.message_with("search.searxng_url", chat.public)
    assert failure.mentions == (chat.member.user,)
    assert "@everyone" not in {name for message in chat.posted for name in message.mentions}


async def test_a_third_run_is_refused_with_the_two_and_their_cancel_buttons(start, chat, site):
    await start(chat)
    ids = [run_id(await held_run(chat, site)) for _ in range(2)]

    refusal = await told(chat, f"/research brief {QUESTION}")

    assert "as many active runs" in refusal.text
    assert sorted(button.label for button in refusal.buttons) == sorted(f"Cancel {each}" for each in ids)


async def test_the_hourly_limit_says_when_it_lifts(start, slack, clock):
    await start(slack, FOOTNOTES_CHAT__RUNS_PER_HOUR="1")
    await slack.command(f"/research {QUESTION}")
    await slack.message_with("failed")

    clock.advance(minutes=45)
    assert "Try again in 15 min" in (await told(slack, f"/research {QUESTION}")).text
    clock.advance(minutes=15)
    assert f"Research, balanced: “{QUESTION}”" in (await told(slack, f"/research {QUESTION}")).text


async def test_waiting_runs_are_told_their_place_and_a_full_queue_refuses(start, slack, site):
    await start(slack, FOOTNOTES_RUNS__AT_ONCE="1", FOOTNOTES_RUNS__WAITING="2")
    running = await held_run(slack, site)
    await held_run(slack, site)
    last = await held_run(slack, site, user=slack.admin)
    assert "Queued, place 2" in last.text

    assert "The queue is full" in (await told(slack, f"/research {QUESTION}", user=slack.admin)).text

    await slack.press("Cancel", running)
    await eventually(lambda: "Queued, place 1" in last.text)


async def test_a_mistyped_command_gets_the_nearest_right_form(start, telegram):
    await start(telegram)
    assert "Did you mean /research?" in (await told(telegram, "/reserch why", chat=telegram.direct)).text
    assert "Did you mean /footnotes status?" in (await told(telegram, "/footnotes stauts")).text


async def test_a_channel_speaks_its_own_language_and_time_zone(start, chat, site):
    await start(chat)
    assert "لغة هذه المحادثة ar" in (await told(chat, "/footnotes set language ar", user=chat.admin)).text

    assert "لا مهام" in (await told(chat, "/footnotes runs")).text
    assert "There are no runs" in (await told(chat, "/footnotes runs", chat=chat.private)).text
    assert "Asia/Riyadh" in (await told(chat, "/footnotes set timezone asia/riyadh", user=chat.admin)).text


async def test_a_group_that_becomes_a_supergroup_keeps_its_access_and_gets_its_answer(start, telegram, site):
    group = telegram.basic_group
    await start(telegram, FOOTNOTES_ACCESS__ALLOW=str(group))
    await held_run(telegram, site, chat=group)

    supergroup = await telegram.migrate()
    site.release()

    [answer] = await eventually(lambda: results(telegram, supergroup))
    assert run_id(answer) in (await told(telegram, "/footnotes runs", chat=supergroup)).text


async def test_one_gateway_serves_two_platforms_while_the_third_is_down_or_refused(start, fake, site):
    slack, telegram, discord = [await fake(name) for name in ("slack", "telegram", "discord")]
    await start(slack, telegram, discord)
    answers = await asyncio.gather(*(report(each, site) for each in (slack, telegram, discord)))
    assert all(ANSWER in answer.text for answer in answers)

    await telegram.stop()

    await asyncio.gather(report(slack, site), report(discord, site))
    status = await told(slack, "/footnotes status")
    assert "telegram: receiving is down" in status.text
    assert "discord: receiving is up; sending is up" in status.text


async def test_a_wrong_token_leaves_the_others_running_and_tells_admins_the_mend(
    start, slack, telegram, site
):
    await start(slack, telegram, connect=False, TELEGRAM_BOT_TOKEN=telegram.wrong_token)
    await slack.until_connected()

    assert ANSWER in (await report(slack, site)).text
    status = await told(slack, "/footnotes status", user=slack.admin)
    assert "TELEGRAM_BOT_TOKEN" in status.text
    assert telegram.wrong_token not in status.text


async def test_words_that_are_no_question_start_no_run(start, telegram, site):
    gateway = await start(telegram)
    answer = await report(telegram, site, chat=telegram.direct)
    await eventually(lambda: files(telegram))

    for words, replying_to, expected in (
        ("Thanks a lot!", answer, "whenever you have a question"),
        ("شكرًا جزيلًا لك", answer, "whenever you have a question"),
        ("👍", None, "whenever you have a question"),
        ("السلام عليكم", None, "Options go anywhere"),
        ("What can you do?", None, "Options go anywhere"),
        ("set language ar", None, "Did you mean /footnotes set language ar?"),
        ("And when was it lit? lang:ar", answer, "cannot take lang:"),
    ):
        before = len(telegram.posted)
        await telegram.say(words, chat=telegram.direct, replying_to=replying_to)
        [reply] = await eventually(lambda before=before: telegram.posted[before:])
        assert expected in reply.text
    assert len(await all_runs(gateway)) == 1


async def test_cancel_in_a_reply_stops_the_run_that_it_answers(start, chat, site):
    gateway = await start(chat)
    first, _ = [await held_run(chat, site) for _ in range(2)]

    await chat.say("Cancel", replying_to=first, mention=True)

    assert run_id(await chat.message_with("was cancelled by")) == run_id(first)
    assert (await all_runs(gateway))[1].status in ACTIVE


async def test_cancel_under_a_finished_report_leaves_an_unrelated_run_alone(start, slack, site):
    await start(slack, FOOTNOTES_ACQUISITION__CACHE_MEGABYTES="0")
    finished = await report(slack, site)
    await held_run(slack, site)

    await slack.say("cancel", replying_to=finished, mention=True)

    await slack.message_with("You have no such run")


async def test_a_phones_full_stop_does_not_spoil_a_command(start, slack, site):
    await start(slack)
    held = run_id(await held_run(slack, site))

    assert "Runs at work" in (await told(slack, "/footnotes Status.")).text
    assert "joined to no other" in (await told(slack, "/footnotes link Off.")).text
    assert QUESTION in (await told(slack, f"/footnotes show «{held.upper()}»؟")).text
    assert (await told(slack, "/research Why?")).text.startswith("That question is too short.")


async def test_a_subcommand_works_without_footnotes_in_front(start, telegram):
    await start(telegram)
    assert "Runs at work: 0 of 4" in (await told(telegram, "/status", chat=telegram.direct)).text


async def test_a_reply_to_a_run_at_work_is_told_to_wait(start, slack, site):
    await start(slack)
    await slack.say("How many keepers lived there?", replying_to=await held_run(slack, site), mention=True)
    assert "once its report is here" in (await slack.message_with("still at work")).text
