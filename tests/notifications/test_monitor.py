import asyncio
from contextlib import asynccontextmanager

from sqlalchemy.exc import OperationalError

from adapters.port import Condition
from config.phrases import verbatim
from notifications.monitor import Usage
from storage.database import StorageFailed
from storage.runs import life, queries
from storage.runs.model import Child
from tests.fakes.site import Site
from tests.notifications.office import FINISHED
from tests.support.runs import new_run, running_run
from tests.support.waiting import eventually

OPS = {"name": "ops", "to": "telegram:-1"}
DOWN = Condition("down", verbatim("Slack refused the token."))


async def test_a_missed_outcome_is_raised_once(make_office, db):
    office = make_office(routes=[OPS])
    await db.write(life.end, await running_run(db), FINISHED)
    assert await office.events_after_check() == await office.events_after_check() == ["run.completed"]


async def test_a_stall_is_raised_once_and_progress_clears_it(make_office_on_either):
    office = make_office_on_either(routes=[OPS])
    db, run = office.db, await running_run(office.db)
    await db.write(life.create, new_run())
    await running_run(db, snapshot={"quiet": True})
    assert await office.events_after_check(seconds=120) == []
    await db.write(life.renew_lease, run)
    before = await db.read(queries.get, run.id)
    assert await office.events_after_check(seconds=60) == ["run.stalled"]
    assert await office.events_after_check(hours=1) == ["run.stalled"]
    assert await db.read(queries.get, run.id) == before

    await db.write(life.note_progress, run)
    assert await office.events_after_check() == ["run.stalled", "run.recovered"]
    assert await office.events_after_check(seconds=180) == ["run.stalled", "run.recovered", "run.stalled"]


async def test_a_run_that_a_duty_frees_has_not_stalled(make_office, db):
    run = await running_run(db)
    office = make_office(routes=[OPS], duties=[lambda: db.write(life.release, run, orderly=False)])
    assert await office.events_after_check(hours=1) == []


async def test_a_brief_reconnect_is_no_alert(make_office):
    office = make_office(routes=[OPS])
    for condition in (Condition("starting"), DOWN, Condition("up"), DOWN, Condition("up")):
        office.slack.condition = condition
        assert await office.events_after_check(seconds=60) == []


async def test_an_outage_is_told_once_across_a_restart_and_the_admins_hear_of_its_end(make_office):
    def started():
        return make_office(access={"admins": ["telegram:7"]})

    for office in (started(), started()):
        office.slack.condition = Condition("starting")
        await office.monitor.check()
        office.slack.condition = DOWN
        await office.monitor.check()
        assert await office.events_after_check(seconds=30) == ["adapter.down"]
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
    seen = [(len(await office.events_after_check()), office.monitor.healthy) for _ in range(4)]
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
    assert await office.events_after_check() == ["monitor.failed"]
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
    assert not office.monitor.healthy


async def test_the_dead_man_s_switch_hears_only_of_checks_that_went_well(make_office):
    checks = []

    async def fail_twice():
        checks.append(len(site.requests))
        return 1 / (len(checks) > 2)

    async with Site() as site:
        monitor = {"interval_seconds": 1, "ping_url": site.url("/alive")}
        office, others = make_office(duties=[fail_twice], monitor=monitor), asyncio.all_tasks()
        async with running(office.monitor):
            await eventually(lambda: site.paths == ["/alive"])
    assert checks[:3] == [0, 0, 0]
    await eventually(lambda: asyncio.all_tasks() <= others)  # nothing is left that could ping


async def test_a_swarm_stalls_as_one_and_only_when_a_worker_does(make_office, db):
    office, parent = make_office(routes=[OPS]), await running_run(db)
    await db.write(life.delegate, parent, [Child("One?", {}), Child("Two?", {})])
    assert await office.events_after_check(hours=1) == []
    workers = [
        await db.write(life.claim, each, "a-worker") for each in await db.read(queries.children, parent.id)
    ]
    assert await office.events_after_check(minutes=4) == ["run.stalled"]
    await db.write(life.note_progress, workers[0])
    assert await office.events_after_check() == ["run.stalled"]
    await db.write(life.note_progress, workers[1])
    assert await office.events_after_check() == ["run.stalled", "run.recovered"]
    assert {each.run for each in await office.receipts()} == {parent.id}


async def test_storage_that_hovers_near_its_allowance_is_one_alert(make_office):
    shares = iter([89, 90, 88, 99, 80, 95])

    async def usage():
        return [Usage("reports", next(shares) * 2**20, 100 * 2**20)]

    office = make_office(routes=[OPS], usage=usage)
    assert [len(await office.events_after_check()) for _ in range(6)] == [0, 1, 1, 1, 1, 2]
    await office.drain()
    assert "reports is nearly full: 90 of 100 MiB" in office.telegram.texts()[0]
