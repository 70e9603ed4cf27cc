import re

import pytest

from config.errors import Invalid
from config.validation import validated
from gateway.access.people import Person
from gateway.alerts.chat.words import read_words
from gateway.alerts.requests import SilenceRequest
from notifications import receipts
from tests.fakes.platform import Fault
from tests.gateway.talking import ANSWER, QUESTION, pressed, report, results, run_id, told
from tests.support.waiting import eventually


def as_admin(chat):
    async def says(text, **where):
        return (await told(chat, f"/footnotes {text}", user=chat.admin, **where)).text

    return says


async def a_run_fails(gateway, chat):
    """With no way to search, asked in private. Returns once all that it led to has been sent."""
    before = len(chat.messages(chat.direct))
    await chat.command(f"/research brief {QUESTION}", chat=chat.direct)
    await eventually(lambda: len(chat.messages(chat.direct)) >= before + 2)
    await gateway.outbox.settled(chat.platform)
    return next(
        each.run for each in (await gateway.app.database.read(receipts.page))[0] if each.event == "run.failed"
    )


async def test_from_a_telegram_group_alone_an_admin_routes_tests_silences_and_sees_why(
    start, telegram, clock
):
    gateway, says = await start(telegram), as_admin(telegram)
    assert "/footnotes route add failures" in await says("route")
    assert "No alert has been raised" in await says("receipts")
    added = await told(telegram, "/footnotes route add failures", user=telegram.admin)
    assert "failures sends this chat run.failed" in added.text
    assert "to this chat" in (await pressed(telegram, "Send a test", added, user=telegram.admin)).text
    await telegram.message_with("test of route failures", telegram.public)
    assert "test of route failures" in await says("route test")

    first = await a_run_fails(gateway, telegram)
    assert telegram.messages(telegram.public)[-1].text == f"❌ Run {first} failed."

    await says("silence 1d")  # the next takes its place
    assert "on failures until" in await says("silence it for two hours because of an upgrade")
    assert "under a silence" in await says("route list")
    assert "under a silence" in await says("route test")
    missed = await a_run_fails(gateway, telegram)
    assert not any(missed in each.text for each in telegram.messages(telegram.public))
    why = await says("receipts")
    assert f"{missed}, on failures: silenced" in why
    assert f"{first}, on failures: delivered" in why
    assert ("an upgrade" in why, QUESTION in why) == (True, False)
    assert (await says("receipts run.failed")).count("•") == 2

    clock.advance(hours=2)
    await telegram.message_with(await a_run_fails(gateway, telegram), telegram.public)
    assert "does that already" in await says("route failures here")
    assert "is removed" in await says("route remove")
    await says("audit")
    trail = await telegram.message_with("removed route failures", telegram.admin.direct)
    assert "added route failures" in trail.text
    assert "silenced every alert" in trail.text


async def test_receipts_and_explain_tell_why_an_alert_was_not_routed(start, telegram, site):
    await start(telegram)
    says = as_admin(telegram)
    await says("route add ops warnings")
    run = run_id(
        await telegram.message_with("r_", (await report(telegram, site, chat=telegram.private)).chat)
    )
    assert "not routed. ops: The route takes only alerts of severity warning" in await says(f"receipts {run}")
    assert "sent nowhere" in await says("route explain run.completed")
    assert "sent at once" in await says("route explain failures")
    silence = await told(telegram, "/footnotes silence 1h30m failures", user=telegram.admin)
    assert "silenced it until" in await says("route explain run.failed")
    assert "sent at once" in await says("route explain run.stalled")
    await pressed(telegram, "End silence", silence, user=telegram.admin)
    assert "Nothing is silenced" in await says("silence")


async def test_mistakes_get_their_mend_and_change_nothing(start, slack):
    await start(slack, file=f'[[routes]]\nname = "ops"\nto = "{slack.private}"')
    says = as_admin(slack)
    for typed, mend in {
        "route add failurs": "Did you mean failures?",
        "route add run.faild": "Did you mean run.failed?",
        "route add failures quiet:late": "24-hour clock",
        "route add failures fallback:opps": "Did you mean ops?",
        "route add ops failures": "named ops already",
        "route add to:webhook:https://example.org/x": "is a secret",
        "route ad": "Did you mean add?",
        "route test": "No route leads to this chat",
        "route remove OPS": "changed only there",
        "silence ops": "Say for how long",
        "silence 2h opps": "Did you mean ops?",
        "silence 900d": "at most 90 days",
        "silence off s_nothing": "There is no silence",
        "receipts refussed": "Did you mean refused?",
    }.items():
        assert mend in await says(typed), typed
    assert (await says("route list")).count("→") == 1
    await says("route add failures")
    await says("silence 2h ops")
    assert "lists the others" in await says("silence off")
    assert "admin" in (await told(slack, "/footnotes route add failures")).text


async def test_get_report_shows_a_private_run_only_to_those_who_may_see_it(start, chat, site):
    await start(chat)
    await as_admin(chat)("route add reports")
    await report(chat, site, chat=chat.direct)
    alert = await chat.message_with("completed.", chat.public)
    assert QUESTION not in alert.text
    assert "Only its asker" in (await pressed(chat, "Get report", alert, user=chat.person(1))).text
    await pressed(chat, "Get report", alert, user=chat.admin)
    assert ANSWER in (await eventually(lambda: results(chat, chat.admin.direct)))[0].text
    assert results(chat, chat.public) == chat.messages(chat.person(1).direct) == []


async def test_notify_me_tells_a_member_of_their_own_runs_in_full_and_of_no_others(start, slack, site):
    gateway = await start(slack)
    assert "your own runs" in (await told(slack, "/footnotes notify me")).text
    await report(slack, site, chat=slack.private)
    await report(slack, site, user=slack.admin)
    await told(slack, "/footnotes notify off")
    await report(slack, site)
    await gateway.outbox.settled("slack")
    [alert] = slack.messages(slack.direct)
    assert QUESTION in alert.text


async def test_an_uncertain_alert_is_settled_by_its_buttons(start, telegram):
    gateway = await start(
        telegram, file=f'[[routes]]\nname = "ops"\nto = "{telegram.private}"\nevents = "run.*"'
    )
    app, admin = gateway.app, telegram.admin

    async def unsettled(fault):
        telegram.fail("create", fault)
        delivery = await app.database.write(
            app.services.alerting.test_route, "ops", Person.operator("cli", "admin")
        )
        return delivery, await telegram.message_with(delivery, admin.direct)

    _, alert = await unsettled(Fault.DROP)
    await pressed(telegram, "Resend", alert, user=admin)
    assert "already settled" in (await pressed(telegram, "Resend", alert, user=admin)).text
    await telegram.message_with("may be a repeat", telegram.private)

    delivery, alert = await unsettled(Fault.STORE_THEN_DROP)
    shown = await told(telegram, "/footnotes receipts", user=admin, chat=telegram.private)
    assert "Only" in (await pressed(telegram, "Mark delivered", shown)).text
    await pressed(telegram, "Mark delivered", alert, user=admin)
    assert (await app.database.read(receipts.get, delivery)).state == "delivered"

    delivery, alert = await unsettled(Fault.FORBIDDEN)
    await pressed(telegram, "Dismiss", alert, user=admin)
    receipt = await app.database.read(receipts.get, delivery)
    assert (receipt.state, receipt.needs_a_person) == ("refused", False)


async def test_the_summary_of_a_crawl_or_a_library_is_in_the_language_of_the_route(start, slack, site):
    await start(slack, FOOTNOTES_CRAWL__DELAY_MS="0")
    says = as_admin(slack)
    await says("route add reports", chat=slack.private)
    await says("set language ar", chat=slack.private)

    for command in (f"/crawl {site.url('/tarn')}", f"/footnotes library add lights {site.url('/tarn')}"):
        before = len(slack.messages(slack.private))
        await slack.command(command)
        alert = (await eventually(lambda before=before: slack.messages(slack.private)[before:]))[0]
        _headline, _question, _facts, summary = filter(None, alert.text.splitlines())
        assert re.findall("[A-Za-z]+", summary) in ([], ["lights"]), summary


@pytest.mark.parametrize(
    ("typed", "fields"),
    [
        ("Warnings here.", {"severity": "warning"}),
        ("everything to this channel", {"severity": "info"}),
        ("stalled runs, and `watch.changed`", {"events": ["run.stalled", "run.recovered", "watch.changed"]}),
        (
            "reports project:legal Quiet=22:00-07:00",
            {"events": ["run.completed", "run.partial"], "projects": "legal", "quiet_hours": "22:00-07:00"},
        ),
        (
            "events:run.failed,adapter.* telegram:-100",
            {"events": ["run.failed", "adapter.*"], "to": "telegram:-100"},
        ),
    ],
)
def test_everyday_words_name_alerts(typed, fields):
    reading = read_words(typed)
    assert (reading.fields, reading.others) == (fields, [])


def test_a_time_may_be_written_in_many_ways_but_needs_its_unit():
    for typed in ("2h", "2 Hours", "two hours", "120m", "1h60min", "1.5h 30 minutes", "٢ ساعة"):
        assert validated(SilenceRequest, {"duration": typed}).duration.total_seconds() == 7200, typed
    for typed in ("2", "", "0h", "-2h", "2 months", "soon"):
        with pytest.raises(Invalid):
            validated(SilenceRequest, {"duration": typed})
