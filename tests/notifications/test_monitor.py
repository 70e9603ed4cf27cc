import asyncio
from contextlib import asynccontextmanager

from sqlalchemy.exc import OperationalError

from adapters.port import Condition
from config.phrases import verbatim
from storage.database import StorageFailed
from storage.runs import life, queries
from tests.notifications.office import FINISHED
from tests.support.runs import new_run, running_run
from tests.support.waiting import eventually

OPS = {"name": "ops", "to": "telegram:-1"}
DOWN = Condition("down", verbatim("Slack refused the token."))


async def events_after_check(office, **skipped):
    office.clock.advance(**skipped)
    await office.monitor.check()
    return [each.event for each in await office.receipts()]


async def test_a_missed_outcome_is_raised_once(make_office, db):
    office = make_office(routes=[OPS])
    await db.write(life.end, await running_run(db), FINISHED)
    assert await events_after_check(office) == await events_after_check(office) == ["run.completed"]


async def test_a_stall_is_raised_once_and_progress_clears_it(make_office_on_either):
    office = make_office_on_either(routes=[OPS])
    db, run = office.db, await running_run(office.db)
    await db.write(life.create, new_run())
    await running_run(db, snapshot={"quiet": True})
    assert await events_after_check(office, seconds=120) == []
    await db.write(life.renew_lease, run)
    before = await db.read(queries.get, run.id)
    assert await events_after_check(office, seconds=60) == ["run.stalled"]
    assert await events_after_check(office, hours=1) == ["run.stalled"]
    assert await db.read(queries.get, run.id) == before

    await db.write(life.note_progress, run)
    assert await events_after_check(office) == ["run.stalled", "run.recovered"]
    assert await events_after_check(office, seconds=180) == ["run.stalled", "run.recovered", "run.stalled"]


async def test_a_run_that_a_duty_frees_has_not_stalled(make_office, db):
    run = await running_run(db)
    office = make_office(routes=[OPS], duties=[lambda: db.write(life.release, run, orderly=False)])
    assert await events_after_check(office, hours=1) == []


async def test_a_brief_reconnect_is_no_alert(make_office):
    office = make_office(routes=[OPS])
    for condition in (Condition("starting"), DOWN, Condition("up"), DOWN, Condition("up")):
        office.slack.condition = condition
        assert await events_after_check(office, seconds=60) == []


async def test_an_outage_is_told_once_across_a_restart_and_the_admins_hear_of_its_end(make_office):
    def started():
        return make_office(access={"admins": ["telegram:7"]})

    for office in (started(), started()):
        office.slack.condition = Condition("starting")
        await office.monitor.check()
        office.slack.condition = DOWN
        await office.monitor.check()
        assert await events_after_check(office, seconds=30) == ["adapter.down"]
    office.slack.condition = Condition("up")
    await office.monitor.check()
    await office.monitor.check()
    await office.drain()
    assert office.telegram.texts("@7") == [
        "⚠️ The connection to Slack is down.\nSlack refused the token.",
        "🔹 The connection to Slack works again.",
    ]


async def test_a_failing_duty_stops_no_other_and_is_one_alert_for_as_long_as_it_fails(make_office):
    divisors, done = iter([0, 0, 1, 0]), []

    async def divide():
        return 1 / next(divisors)

    async def count():
        done.append(True)

    office = make_office(routes=[OPS], duties=[divide, count])
    seen = [(len(await events_after_check(office)), office.monitor.healthy) for _ in range(4)]
    assert seen == [(1, False), (1, False), (1, True), (2, False)]
    assert len(done) == 4


async def test_a_failure_of_the_database_is_told_once_it_works_again(make_office, db, monkeypatch):
    async def fail(*_):
        raise StorageFailed(OperationalError("", None, Exception("disk full")))

    office = make_office(routes=[OPS])
    with monkeypatch.context() as broken:
        broken.setattr(db, "read", fail)
        await office.monitor.check()
    assert not office.monitor.healthy
    assert await events_after_check(office) == ["monitor.failed"]
    await office.drain()
    assert "disk full" in office.telegram.texts()[0]
    assert office.monitor.healthy


@asynccontextmanager
async def running(monitor):
    task = asyncio.create_task(monitor.run())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def test_it_checks_by_itself_and_notices_when_it_did_not(make_office, clock):
    office = make_office(routes=[OPS], monitor={"interval_seconds": 1})
    assert not office.monitor.healthy
    async with running(office.monitor):
        await eventually(lambda: office.monitor.healthy)
        clock.advance(minutes=10)
        assert not office.monitor.healthy
        [receipt] = await eventually(office.receipts)
        assert receipt.event == "monitor.failed"
        await eventually(lambda: office.monitor.healthy)
    clock.advance(minutes=1)
    assert not office.monitor.healthy
