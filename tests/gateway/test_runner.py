"""The life of a run, with jobs that do as the test says."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from config.settings.gateway import RunSettings
from gateway.access.people import Person
from gateway.runs.presence import Presence
from gateway.runs.runner import Runner
from gateway.runs.service import Runs, _why_interrupted
from storage.runs import life, queries
from storage.runs.model import Child, Delegated, Finished, Status
from storage.spending.ledger import DoubtfulCall
from storage.spending.model import Charge, Used
from tests.support.runs import new_run
from tests.support.waiting import eventually

ADMIN = Person.operator("cli", "admin")
DONE = Finished(b"{}", "An answer.", 1)
PAID = Charge("model", "openai", "writer on openai/large", usd=0.25)


class Bench:
    def __init__(self, db, clock, home):
        self.db, self.clock, self.home = db, clock, home
        self.announced = []
        self.settings = RunSettings()

    @property
    def service(self):
        return Runs(self.settings, [lambda _, run: self.announced.append((run.id, run.status))])

    def runner(self, job, presence):
        return Runner(self.db, self.service, {"research": job}, presence, self.settings, self.clock)

    @asynccontextmanager
    async def serving(self, job):
        with Presence.held(self.home) as presence:
            runner = self.runner(job, presence)
            await runner.reclaim()
            task = asyncio.create_task(runner.serve())
            try:
                yield runner
            finally:
                task.cancel()
                await asyncio.wait([task])

    async def start(self):
        return await self.db.write(self.service.start, new_run())

    async def until(self, run, status):
        async def probe():
            now = await self.db.read(queries.get, run.id)
            return now if now.status is status else None

        return await eventually(probe)


@pytest.fixture
def bench(either_db, clock, tmp_path):
    return Bench(either_db, clock, tmp_path)


async def finishing(_journal):
    return DONE


async def hanging(_journal):
    await asyncio.Event().wait()


def paying(sent, answered):
    async def call():
        sent.append(1)
        await answered.wait()
        return "text", Used(usd=0.1)

    async def job(journal):
        await journal.metered("write", str, PAID, call)
        return DONE

    return job


async def test_four_work_at_once_and_the_rest_know_their_place(bench):
    runs = [await bench.start() for _ in range(6)]
    async with bench.serving(hanging):
        await bench.until(runs[3], Status.RUNNING)
        assert await bench.db.read(bench.service.places) == {runs[4].id: 1, runs[5].id: 2}

        assert (await bench.db.write(bench.service.cancel, runs[0].id, ADMIN)).status is Status.CANCELLING
        await bench.until(runs[4], Status.RUNNING)
        assert bench.announced == [(runs[0].id, Status.CANCELLED)]


async def test_a_job_that_crashes_fails_its_run_and_no_other(bench):
    bad, good = await bench.start(), await bench.start()

    async def job(journal):
        return DONE if journal.run.id == good.id else 1 / 0

    async with bench.serving(job):
        assert (await bench.until(bad, Status.FAILED)).reason == "internal_error"
        await bench.until(good, Status.COMPLETED)


async def test_a_run_that_keeps_killing_its_process_fails_as_a_crash_loop(bench):
    run = await bench.start()
    for _ in range(8):
        await bench.db.write(
            lambda tx: life.release(tx, life.claim(tx, queries.get(tx, run.id), "dead"), orderly=False)
        )
    async with bench.serving(finishing):
        assert (await bench.until(run, Status.FAILED)).reason == "crash_loop"


async def test_another_machines_run_is_freed_only_when_its_lease_runs_out(bench, clock):
    run = await bench.db.write(life.claim, await bench.start(), "elsewhere")
    async with bench.serving(finishing) as runner:
        assert (await bench.db.read(queries.get, run.id)).owner == "elsewhere"
        clock.advance(seconds=41)
        await runner.reclaim()
        assert (await bench.until(run, Status.COMPLETED)).restarted


async def test_a_shutdown_lets_a_paid_call_finish_and_it_is_not_made_again(bench):
    run, sent, answered = await bench.start(), [], asyncio.Event()
    async with bench.serving(paying(sent, answered)):
        await eventually(lambda: sent)
        asyncio.get_running_loop().call_later(0.2, answered.set)
    await bench.until(run, Status.QUEUED)

    async with bench.serving(paying(sent, answered)):
        assert (await bench.until(run, Status.COMPLETED)).cost_usd == pytest.approx(0.1)
    assert sent == [1]


async def test_a_paid_call_left_unanswered_interrupts_the_run_and_keeps_its_reservation(bench):
    bench.settings = RunSettings(shutdown_seconds=0)
    run, sent = await bench.start(), []
    async with bench.serving(paying(sent, asyncio.Event())):
        await eventually(lambda: sent)

    interrupted = await bench.until(run, Status.INTERRUPTED)
    assert "writer on openai/large ($0.2500)" in interrupted.detail.render()
    assert interrupted.cost_usd == pytest.approx(0.25)
    assert bench.announced == [(run.id, Status.INTERRUPTED)]


async def test_cancelling_records_the_spend_under_way(bench):
    run, sent = await bench.start(), []
    async with bench.serving(paying(sent, asyncio.Event())):
        await eventually(lambda: sent)
        await bench.db.write(bench.service.cancel, run.id, ADMIN)
        assert (await bench.until(run, Status.CANCELLED)).cost_usd == pytest.approx(0.25)


def delegating(child_job):
    async def job(journal):
        if journal.run.parent_id:
            return await child_job(journal)
        if children := await journal.children():
            return Finished(b"{}", " ".join(child.question for child in children), 0)
        return Delegated((Child("one", {}), Child("two", {})))

    return job


async def test_a_parent_holds_no_slot_while_its_children_work(bench):
    bench.settings = RunSettings(at_once=1, waiting=0)
    run = await bench.start()
    async with bench.serving(delegating(finishing)):
        assert (await bench.until(run, Status.COMPLETED)).summary == "one two"


async def test_cancelling_a_parent_stops_its_children_first(bench):
    bench.settings = RunSettings(at_once=1)
    run = await bench.start()
    async with bench.serving(delegating(hanging)):
        first, _ = await eventually(lambda: bench.db.read(queries.children, run.id))
        await bench.until(first, Status.RUNNING)
        await bench.db.write(bench.service.cancel, run.id, ADMIN)
        await bench.until(run, Status.CANCELLED)
    assert [status for _, status in bench.announced] == [Status.CANCELLED] * 3
    assert bench.announced[-1][0] == run.id


def test_calls_in_doubt_that_are_alike_are_named_once_and_counted():
    search, writer = DoubtfulCall("search on tavily", None), DoubtfulCall("writer on fake/model", 0.25)
    why = _why_interrupted([search, writer, search, search])
    assert ": search on tavily \N{MULTIPLICATION SIGN}3; writer on fake/model ($0.2500). " in str(why.detail)
