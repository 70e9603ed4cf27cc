"""Who can start, see and press what."""

import re

import pytest

from storage.runs import queries
from tests.fakes.chat import SeenButton
from tests.gateway.talking import (
    ANSWER,
    QUESTION,
    held_run,
    next_result,
    pressed,
    report,
    results,
    run_id,
    told,
)
from tests.support.waiting import eventually


def code_in(text):
    return re.search(r"\w{4}-\w{4}-\w{4}", text)[0]


async def count_runs(gateway):
    return await gateway.app.database.read(queries.count)


async def test_a_stranger_can_start_see_and_press_nothing(start, chat, site):
    gateway, stranger = await start(chat), {"user": chat.stranger}
    answer = await report(chat, site)

    for command in (f"/research brief {QUESTION}", "/footnotes runs", f"/footnotes show {run_id(answer)}"):
        assert "do not have access" in (await told(chat, command, **stranger)).text
    for button in answer.buttons:
        assert "Only the person who asked" in (await pressed(chat, button, answer, **stranger)).text
    await chat.say("How many keepers lived there?", replying_to=answer, mention=True, **stranger)

    await told(chat, "/footnotes whoami")
    assert await count_runs(gateway) == 1
    assert len([m for m in chat.messages(chat.admin.direct) if "asks for access" in m.text]) == 1


async def test_a_member_of_another_channel_cannot_see_or_steer_a_run(start, chat, site):
    await start(chat)
    hidden, other = run_id(await held_run(chat, site, chat=chat.private)), {"user": chat.person(1)}

    assert hidden not in (await told(chat, "/footnotes runs", **other)).text
    for verb in ("show", "cancel"):
        assert "There is no run" in (await told(chat, f"/footnotes {verb} {hidden}", **other)).text
    assert hidden in (await told(chat, "/footnotes runs", chat=chat.private, **other)).text
    assert (
        "Only the person who asked"
        in (await told(chat, f"/footnotes cancel {hidden}", chat=chat.private, **other)).text
    )


async def test_only_the_asker_or_an_admin_presses_a_runs_buttons(start, chat, site):
    gateway = await start(chat)
    answer = await report(chat, site)

    assert "Only the person who asked" in (await pressed(chat, "Go deeper", answer, user=chat.person(1))).text
    forged = SeenButton("Cancel", answer.buttons[0].id[:-1] + "!")
    assert "no longer does anything" in (await pressed(chat, forged, answer)).text
    assert await count_runs(gateway) == 1

    await next_result(chat, chat.press("Go deeper", answer, user=chat.admin))


async def test_a_private_run_is_never_shown_to_a_channel_even_at_its_askers_wish(start, chat, site):
    await start(chat)
    private = run_id(await report(chat, site, chat=chat.private))

    shown = await next_result(chat, chat.command(f"/footnotes show {private}"))
    await told(chat, "/footnotes runs")

    assert (shown.chat, ANSWER in shown.text) == (chat.direct, True)
    assert not any(QUESTION in message.text for message in chat.messages(chat.public))


@pytest.mark.parametrize(
    ("decision", "outcome"), [("Approve", "There are no runs"), ("Deny", "do not have access")]
)
async def test_a_strangers_request_reaches_the_admins_who_decide(start, chat, decision, outcome):
    await start(chat)
    await told(chat, "/footnotes runs", user=chat.stranger)
    request = await chat.message_with("asks for access", chat.admin.direct)

    await pressed(chat, decision, request, user=chat.admin)

    assert outcome in (await told(chat, "/footnotes runs", user=chat.stranger)).text
    assert "has been decided" in (await pressed(chat, "Approve", request, user=chat.admin)).text


async def test_a_request_expires_and_no_member_can_decide_one(start, slack, clock):
    await start(slack)
    await told(slack, "/footnotes runs", user=slack.stranger)
    request = await slack.message_with("asks for access")

    assert "Only an admin" in (await pressed(slack, "Approve", request)).text
    clock.advance(hours=25)
    assert "has expired" in (await pressed(slack, "Approve", request, user=slack.admin)).text


async def test_the_first_admin_pairs_with_the_printed_code_and_allows_a_channel(start, chat):
    gateway = await start(chat, FOOTNOTES_ACCESS__ADMINS="", FOOTNOTES_ACCESS__ALLOW="")
    [notice] = gateway.notices
    code = code_in(notice.render())
    assert "no admin yet" in (await told(chat, "/footnotes runs")).text
    assert "code is wrong" in (await told(chat, "/footnotes pair AAAA-BBBB-CCCC")).text

    assert (
        "You are now the admin" in (await told(chat, f"/footnotes pair {code.lower()}", user=chat.admin)).text
    )
    assert "already has an admin" in (await told(chat, f"/footnotes pair {code}", user=chat.stranger)).text
    await told(chat, "/footnotes access allow here", user=chat.admin)

    assert "There are no runs" in (await told(chat, "/footnotes runs")).text
    assert (
        "do not have access"
        in (await told(chat, "/footnotes runs", user=chat.stranger, chat=chat.private)).text
    )


async def test_revoking_outranks_a_wildcard_stops_their_runs_and_is_audited(start, slack, site):
    await start(slack, FOOTNOTES_ACCESS__ALLOW="slack:*")
    admin, root = {"user": slack.admin}, await held_run(slack, site)

    await told(slack, f"/footnotes access revoke {slack.member}", **admin)

    assert "do not have access" in (await told(slack, "/footnotes runs")).text
    await eventually(lambda: "Cancelled" in root.text)
    assert f"{slack.admin} revoked {slack.member}" in (await told(slack, "/footnotes audit", **admin)).text
    assert "settings file" in (await told(slack, f"/footnotes access revoke {slack.admin}", **admin)).text
    assert "one person" in (await told(slack, "/footnotes access admin everyone", **admin)).text


@pytest.mark.parametrize("command", ["set language ar", "pair", "access", "audit", "doctor"])
async def test_a_member_cannot_use_an_admins_command(start, slack, command):
    await start(slack)
    assert (await told(slack, f"/footnotes {command}")).text == "Only an admin can do that."


async def test_linked_accounts_share_runs_and_access_and_a_code_works_once(start, slack, telegram, site):
    await start(slack, telegram)
    mine = run_id(await report(slack, site, chat=slack.direct))
    code = code_in((await told(slack, "/footnotes link")).text)
    there = {"user": telegram.stranger, "chat": telegram.stranger.direct}

    assert "now joined" in (await told(telegram, f"/footnotes link {code}", **there)).text

    assert mine in (await told(telegram, "/footnotes runs", **there)).text
    assert "wrong, used or expired" in (await told(telegram, f"/footnotes link {code}")).text
    await told(telegram, "/footnotes link off", **there)
    assert "do not have access" in (await told(telegram, "/footnotes runs", **there)).text


async def test_a_members_code_cannot_borrow_an_admins_role(start, slack, telegram):
    await start(slack, telegram)
    code = code_in((await told(slack, "/footnotes link")).text)
    assert (
        "cannot be used from this account"
        in (await told(telegram, f"/footnotes link {code}", user=telegram.admin)).text
    )
    assert "a member" in (await told(slack, "/footnotes whoami")).text


async def test_a_link_code_is_never_posted_in_a_group(start, telegram):
    await start(telegram)
    assert "directly" in (await told(telegram, "/footnotes link")).text
    assert (await telegram.message_with("Within 10 minutes")).chat == telegram.direct


async def test_an_anonymous_admin_of_an_allowed_group_is_nobody(start, telegram):
    gateway = await start(telegram, FOOTNOTES_ACCESS__ALLOW="telegram:*")
    await telegram.write(f"/research@{telegram.username} {QUESTION}", anonymous=True)
    await telegram.message_with("under your own name")
    assert await count_runs(gateway) == 0


async def test_a_stranger_cannot_fill_a_group_with_refusals(start, telegram):
    gateway = await start(telegram)
    for _ in range(8):
        await (await telegram.command("/footnotes runs", user=telegram.stranger)).acknowledgement()
    await gateway.outbox.settled("telegram")
    assert len(telegram.messages(telegram.public)) == 3
    assert results(telegram) == []


async def test_a_link_code_that_a_group_has_seen_admits_none_of_them(start, telegram):
    await start(telegram)
    code = code_in(
        (await told(telegram, "/footnotes link", user=telegram.admin, chat=telegram.admin.direct)).text
    )

    assert "void now" in (await told(telegram, f"/footnotes link {code} please", user=telegram.admin)).text

    assert "wrong, used" in (await told(telegram, f"/footnotes link {code}", user=telegram.stranger)).text


async def test_a_request_made_before_linking_cannot_demote_an_admin(start, slack, telegram):
    await start(slack, telegram)
    there = {"user": telegram.stranger, "chat": telegram.stranger.direct}
    await told(slack, f"/footnotes access admin {slack.member}", user=slack.admin)
    await told(telegram, "/footnotes runs", **there)
    request = await slack.message_with("asks for access", slack.admin.direct)
    await told(telegram, f"/footnotes link {code_in((await told(slack, '/footnotes link')).text)}", **there)

    await pressed(slack, "Approve", request, user=slack.admin)

    assert "an admin" in (await told(slack, "/footnotes whoami")).text


async def test_linking_says_that_a_workspaces_access_stays_there(start, slack, telegram):
    await start(slack, telegram, FOOTNOTES_ACCESS__ALLOW=f"slack:{slack.team}")
    code = code_in((await told(slack, "/footnotes link")).text)

    assert "does not pass" in (await told(telegram, f"/footnotes link {code}", chat=telegram.direct)).text
    assert "do not have access" in (await told(telegram, "/footnotes runs", chat=telegram.direct)).text


@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [("allow", "forget", "do not have access"), ("revoke", "allow", "There are no runs")],
)
async def test_a_groups_access_can_be_changed_after_it_became_a_supergroup(
    start, telegram, before, after, outcome
):
    await start(telegram)
    await told(telegram, f"/footnotes access {before} here", user=telegram.admin, chat=telegram.basic_group)
    group = await telegram.migrate()

    await told(telegram, f"/footnotes access {after} here", user=telegram.admin, chat=group)

    assert outcome in (await told(telegram, "/footnotes runs", user=telegram.stranger, chat=group)).text


async def test_access_is_never_changed_for_a_name_or_for_more_than_was_meant(start, slack, telegram):
    await start(slack, telegram)
    assert "I need an id" in (await told(slack, "/footnotes access revoke @BOB", user=slack.admin)).text

    in_a_topic = {"user": telegram.admin, "chat": telegram.topic}
    assert "a thread or topic" in (await told(telegram, "/footnotes access allow here", **in_a_topic)).text
    assert "now allowed" in (await told(telegram, "/footnotes access allow Here.", user=telegram.admin)).text
