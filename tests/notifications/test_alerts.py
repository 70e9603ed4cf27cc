from collections import deque
from dataclasses import replace
from datetime import timedelta

import pytest

from adapters.outbound import RetryLater
from config.addresses import Account, Address
from config.phrases import verbatim
from notifications.alerts import wording
from notifications.alerts.mishaps import is_failing
from storage import destinations
from storage.runs import gates, life, queries
from storage.runs.model import Failed, Finished, Gate, Shortfall
from tests.notifications.office import CHANNEL, FINISHED, NO_ENTRY, TIMED_OUT
from tests.support.runs import running_run
from tests.support.waiting import eventually

OPS = {"name": "ops", "to": "telegram:-1"}
SPARE = {"name": "spare", "to": "slack:C9", "events": "monitor.failed"}
ADMIN = {"admins": ["telegram:7"]}
SHORTFALL = Shortfall("no_results", verbatim("The search found nothing."))


async def test_a_run_s_outcome_reaches_every_matching_route_once(make_office):
    office = make_office(routes=[OPS, SPARE, {"name": "team", "to": "slack:C2", "events": "run.*"}])
    run = await office.end_run()
    await office.db.write(office.alerts.run_changed, run)
    await office.drain()
    told = (
        f"🔹 Run {run.id} completed.\n“How large can a SQLite database be?”\n"
        "Asked by member · 0 s · 3 sources · no cost recorded\nAbout 281 terabytes."
    )
    assert office.telegram.texts() == office.slack.texts() == [told]
    assert await office.outline(run=run.id) == [
        (name, "run.completed", "delivered") for name in ("ops", "team")
    ]
    assert await office.db.read(queries.awaiting_alert) == []


@pytest.mark.parametrize(
    ("ending", "event", "holds"),
    [
        (Finished(b"{}", "word " * 500, 1, SHORTFALL), "run.partial", "found nothing.\nword word"),
        (Failed(SHORTFALL), "run.failed", "The search found nothing."),
        (None, "run.cancelled", "was cancelled"),
    ],
)
async def test_each_way_to_end_is_an_alert_of_its_own(make_office, ending, event, holds):
    office = make_office(routes=[OPS])
    await office.end_run(ending, question="why " * 500)
    await office.drain()
    [told] = office.telegram.texts()
    assert holds in told
    assert len(told) < 1000
    assert await office.outline() == [("ops", event, "delivered")]


async def test_an_alert_is_in_the_language_of_its_chat(make_office):
    office = make_office(routes=[OPS], language="ar")
    await office.end_run()
    await office.drain()
    assert "3 مصادر" in office.telegram.texts()[0]


async def test_a_child_run_and_a_quiet_one_raise_nothing(make_office, db):
    office = make_office(routes=[OPS])
    await office.end_run(parent_id=(await running_run(db)).id)
    await office.end_run(snapshot={"quiet": True})
    assert await office.receipts() == await db.read(queries.awaiting_alert) == []


@pytest.mark.parametrize(
    ("options", "private", "in_full"),
    [
        ({}, True, False),
        ({"include_private": True}, True, True),
        ({"content": False}, False, False),
        ({"content": False, "include_private": True}, True, False),
    ],
)
async def test_a_private_run_or_a_route_without_content_gives_the_bare_fact(
    make_office, options, private, in_full
):
    office = make_office(routes=[OPS | options])
    run = await office.end_run(Failed(SHORTFALL), private=private)
    await office.drain()
    [told] = office.telegram.texts()
    assert "SQLite" in told if in_full else told == f"❌ Run {run.id} failed."


async def test_the_chat_that_got_the_reply_gets_no_second_copy_even_after_it_moved(make_office, db):
    office = make_office(routes=[OPS, {"name": "topic", "to": "telegram:-1/5"}])
    await db.write(destinations.move, Address("telegram", "-1"), moved := Address("telegram", "-1002"))
    await office.end_run(asked_in=moved)
    await office.drain()
    skipped, sent = await office.receipts()
    assert (skipped.state, sent.state, str(sent.to)) == ("silenced", "delivered", "telegram:-1002/5")
    assert "no second copy" in str(skipped.detail)


async def test_only_a_warning_that_no_route_takes_goes_to_the_admins(make_office):
    office = make_office(routes=[OPS | {"events": "run.partial"}], access=ADMIN)
    for ending in (FINISHED, Finished(b"{}", "Half.", 1, SHORTFALL), Failed(SHORTFALL)):
        await office.end_run(ending)
    await office.db.write(destinations.ensure_direct, Account("telegram", "7"), Address("telegram", "7"))
    await office.end_run(Failed(SHORTFALL), asked_in=Address("telegram", "7"))
    await office.drain()
    assert await office.outline() == [
        ("ops", "run.partial", "delivered"),
        ("admins", "run.failed", "delivered"),
        ("admins", "run.failed", "silenced"),
    ]


async def test_an_admin_who_asked_in_a_direct_chat_is_not_told_twice(make_office):
    office = make_office(access={"admins": ["slack:U1", "slack:U2"]})
    await office.db.write(destinations.ensure_direct, Account("slack", "U1"), Address("slack", "D1"))
    await office.end_run(Failed(SHORTFALL), asked_in=Address("slack", "D1"), private=True)
    await office.drain()
    assert [each.target.address.chat for each in office.slack.posted] == ["@U2"]


async def test_alerts_held_for_one_chat_are_not_told_by_the_terms_of_another(make_office):
    before = make_office(routes=[OPS | {"group_seconds": 60}])
    for _ in range(2):
        await before.end_run(private=True, question="A secret?")
    after = make_office(routes=[OPS | {"to": "telegram:@7", "include_private": True}])
    after.skip(seconds=60)
    await after.drain()
    [digest] = after.telegram.texts("-1")
    assert ("2 alerts" in digest, "secret" in digest) == (True, False)


async def test_a_burst_is_one_message_with_a_receipt_for_each_run(make_office_on_either):
    office = make_office_on_either(routes=[OPS | {"group_seconds": 600}])
    public, private = await office.end_run(), await office.end_run(private=True, question="A secret?")
    await office.post("a reply", Address("telegram", "-1"))
    await office.drain()
    assert office.telegram.texts() == ["a reply"]
    assert "holds it until" in str((await office.receipts(run=private.id))[0].detail)

    office.skip(seconds=600)
    later = await office.end_run()
    await office.drain()
    assert office.telegram.texts()[1:] == [
        f"2 alerts\n🔹 Run {public.id} completed. “{public.question}”\n🔹 Run {private.id} completed."
    ]
    states = [(each.run, each.state, each.message_ids) for each in await office.receipts() if each.run]
    assert states == [
        (public.id, "delivered", ("2",)),
        (private.id, "delivered", ("2",)),
        (later.id, "requested", ()),
    ]


async def test_quiet_hours_keep_alerts_until_they_end(make_office, clock):
    hours = f"{clock.now() - timedelta(hours=1):%H:%M}-{clock.now() + timedelta(hours=3):%H:%M}"
    office = make_office(routes=[OPS | {"quiet_hours": hours}])
    for _ in range(2):
        await office.end_run()
        office.skip(hours=1)
        await office.drain()
    assert office.telegram.texts() == []
    office.skip(hours=1)
    await office.drain()
    assert [told.splitlines()[0] for told in office.telegram.texts()] == ["2 alerts"]


async def test_a_refused_alert_takes_the_fallback_routes_each_on_its_own_terms(make_office):
    off = {"name": "off", "to": "discord:5", "events": "monitor.failed", "fallback": "spare"}
    office = make_office(routes=[OPS | {"include_private": True, "fallback": "off"}, off, SPARE])
    office.telegram.faults["-1"] += [NO_ENTRY] * 5
    run = await office.end_run(private=True)
    await office.drain()
    assert office.slack.texts("C9")[0] == f"🔹 Run {run.id} completed."
    outcomes = [(route, state) for route, event, state in await office.outline() if event == "run.completed"]
    assert outcomes == [("ops", "refused"), ("off", "refused"), ("spare", "delivered")]


async def test_a_fallback_that_has_the_alert_already_does_not_get_it_twice(make_office):
    office = make_office(routes=[OPS | {"fallback": "spare"}, SPARE | {"events": "run.*"}])
    office.telegram.faults["-1"].append(NO_ENTRY)
    await office.end_run()
    await office.drain()
    assert len(office.slack.texts("C9")) == 1


async def test_an_uncertain_reply_is_told_to_the_admins_and_the_asker_and_stays_private(make_office, db):
    office = make_office(routes=[OPS], access=ADMIN)
    run = await running_run(db, private=True)
    office.slack.faults["C1"].append(TIMED_OUT)
    delivery = await office.post("answer", run_id=run.id)
    await office.drain()
    [to_admin], [to_asker] = office.telegram.texts("@7"), office.slack.texts("@U1")
    assert to_admin == to_asker
    assert all(fact in to_admin for fact in (delivery, str(CHANNEL), str(TIMED_OUT.why), run.id))
    assert office.telegram.texts("-1") == to_admin.splitlines()[:1]


@pytest.mark.parametrize("fault", [NO_ENTRY, TIMED_OUT])
async def test_when_every_send_fails_the_alerts_about_it_come_to_an_end(make_office, fault):
    routes = [OPS | {"fallback": "spare"}, SPARE, {"name": "team", "to": "slack:C2"}]
    office = make_office(routes=routes, access=ADMIN)
    for platform in (office.slack, office.telegram):
        platform.faults.default_factory = lambda: deque([fault] * 100)
    await office.end_run()
    await office.drain()
    receipts = await office.receipts()
    assert {each.state for each in receipts} == {"refused" if fault is NO_ENTRY else "uncertain"}
    assert len(receipts) < 20


async def test_a_dead_route_is_reported_once_until_it_has_worked_again(make_office):
    office = make_office(routes=[OPS], access=ADMIN)
    office.telegram.faults["-1"] += [NO_ENTRY, NO_ENTRY, None, NO_ENTRY]
    reports = []
    for _ in range(4):
        await office.end_run()
        await office.drain()
        reports.append(len(office.telegram.texts("@7")))
    assert reports == [1, 1, 1, 2]
    assert "Invite it." in office.telegram.texts("@7")[0]


async def test_each_wait_for_a_person_is_raised_once(make_office_on_either):
    office = make_office_on_either(routes=[OPS])
    db, run = office.db, await running_run(office.db)

    def wait_twice_and_break_off(tx):
        for gate in (Gate("plan", "plan/1", b"{}"), Gate("review", "review/1", b"{}")):
            office.alerts.run_changed(tx, life.wait_at(tx, run, gate))
            office.alerts.run_changed(tx, run)
            gates.decide(tx, gates.undecided(tx, run.id), "approve", None, "admin")
            life.requeue(tx, run)
        office.alerts.run_changed(tx, life.interrupt(tx, run, SHORTFALL))

    await db.write(wait_twice_and_break_off)
    assert await office.events_after_check() == ["run.waiting", "run.waiting", "run.interrupted"]
    await db.write(lambda tx: life.interrupt(tx, life.requeue(tx, run), SHORTFALL))
    assert (await office.events_after_check())[3:] == ["run.interrupted"]
    await office.drain()
    assert "its plan" in office.telegram.texts()[0]
    assert "reviewed" in office.telegram.texts()[1]


async def test_a_watch_s_change_is_as_private_as_its_check(make_office, db):
    office = make_office(routes=[OPS | {"events": "watch.*"}])
    for private in (False, True):
        run = await running_run(db, private=private)
        await db.write(office.alerts.watch_changed, run, "w_1", verbatim("2 pages changed."))
    await office.drain()
    assert office.telegram.texts() == [
        "🔹 Watch w_1 found a change.\n2 pages changed.",
        "🔹 Watch w_1 found a change.",
    ]


async def test_three_failures_in_a_row_are_told_once_on_the_other_routes(make_office_on_either):
    office = make_office_on_either(routes=[OPS, SPARE | {"events": "route.failing"}])
    office.telegram.faults["-1"] += [NO_ENTRY, NO_ENTRY, None, *[NO_ENTRY] * 4]
    reports = []
    for _ in range(7):
        await office.end_run()
        await office.drain()
        reports.append(len(office.slack.texts("C9")))
    assert reports == [0, 0, 0, 0, 0, 1, 1]
    assert "Route ops keeps failing" in office.slack.texts("C9")[0]


async def test_an_unreachable_route_falls_back_after_minutes_and_still_gets_its_alerts(make_office_on_either):
    office = make_office_on_either(routes=[OPS | {"fallback": "spare"}, SPARE], access=ADMIN)
    office.telegram.faults["-1"].append(RetryLater(verbatim("No connection."), after=3600))
    await office.end_run()
    office.open()
    await eventually(lambda: office.telegram.requests)
    await office.close()
    assert await office.events_after_check(minutes=4) == ["run.completed"]
    await office.end_run()
    for _ in range(2):
        await office.events_after_check(minutes=1)
    assert (await office.outline())[2:] == [
        ("admins", "route.failing", "requested"),
        *[("spare", "run.completed", "requested")] * 2,
    ]
    await office.drain(skipping=600)
    assert len(office.telegram.texts("-1")) == len(office.slack.texts("C9")) == 2
    assert not await office.db.read(is_failing, "ops")


@pytest.mark.parametrize(("usd", "told"), [(0.0, "$0.00"), (0.003, "under $0.01"), (0.256, "$0.26")])
async def test_a_small_cost_is_not_told_as_nothing(make_office, clock, usd, told):
    run = replace(await make_office().end_run(), cost_usd=usd)
    assert str(wording.outcome(run, None, clock.now()).details[1]).endswith(f"· {told}")
