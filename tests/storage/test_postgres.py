"""What only a server that is shared, and that can go away, has to get right."""

import asyncio
import time
from contextlib import AsyncExitStack

import psycopg
import pytest
from sqlalchemy import text

from config.addresses import Address
from storage import destinations, engines, providers
from storage.database import Database, StorageFailed
from storage.runs import life
from storage.runs.journal import Journal, finished_steps
from storage.transactions import Reader, Transaction
from tests.support.relay import relayed
from tests.support.runs import running_run
from tests.support.waiting import eventually

pytestmark = pytest.mark.parametrize("database_location", ["postgres"], indirect=True)

CHAT = Address("telegram", "1")
COMMITS = text("SELECT sum(number) FROM last_commits")
JOBS = text("SELECT count(*) FROM footnotes_dispatch.procrastinate_jobs")


@pytest.fixture
async def relay(database_location):
    async with relayed(database_location) as relay:
        yield relay


@pytest.fixture
async def far_db(relay, clock):
    async with Database.open(relay.url, clock) as database:
        yield database


async def test_a_commit_whose_answer_is_lost_is_found_to_have_gone_through(far_db, relay):
    relay.loses = "answer"

    stored = await far_db.write(destinations.ensure, CHAT)

    assert (relay.loses, await far_db.read(destinations.find, CHAT)) == (None, stored)


async def test_a_commit_that_never_arrived_fails_and_has_stored_nothing(far_db, relay):
    await far_db.write(destinations.ensure, Address("telegram", "2"))
    relay.loses = "commit"

    with pytest.raises(StorageFailed, match="Nothing of this request was stored"):
        await far_db.write(destinations.ensure, CHAT)
    assert await far_db.read(destinations.find, CHAT) is None


async def test_a_commit_that_cannot_be_asked_about_is_said_to_be_in_doubt(far_db, relay, monkeypatch):
    monkeypatch.setattr("storage.postgres.backend.DOUBT_SECONDS", 0.1)
    relay.loses, relay.is_down = "answer", True

    with pytest.raises(StorageFailed, match="may or may not have been stored"):
        await far_db.write(destinations.ensure, CHAT)


async def test_connections_from_before_a_restart_fail_nothing(far_db, relay):
    relay.cut()
    stored = await far_db.write(destinations.ensure, CHAT)
    relay.cut()
    assert await far_db.read(destinations.find, CHAT) == stored


async def test_another_process_hears_what_is_announced_also_after_a_restart(either_db, far_db, relay):
    topic = "turn:https://o'brien.example/%s \\ ü"
    for _ in range(2):
        await eventually(lambda: _is_heard(either_db, far_db, topic))
        relay.cut()


async def _is_heard(speaker, hearer, topic):
    await asyncio.sleep(0.05)
    with hearer.wakeups.listen(topic) as wanted, hearer.wakeups.listen("another") as unwanted:
        await speaker.write(Transaction.announce, topic)
        await asyncio.sleep(0.1)
        return wanted._woken.is_set() and not unwanted._woken.is_set()


async def test_a_process_that_freezes_in_a_write_loses_its_turn_and_that_write(either_db, monkeypatch):
    monkeypatch.setattr(engines, "FROZEN_AFTER_SECONDS", 0.05)

    def freeze(tx):
        destinations.ensure(tx, CHAT)
        time.sleep(0.5)

    with pytest.raises(StorageFailed):
        await either_db.write(freeze)
    assert await either_db.read(destinations.find, CHAT) is None


async def test_a_step_waits_for_no_writer_but_one_that_is_taking_its_run(either_db, database_location):
    run = await running_run(either_db)
    journal = await Journal.open(either_db, run)
    is_waiting = text("SELECT count(*) FROM pg_stat_activity WHERE :other = ANY(pg_blocking_pids(pid))")

    async with await psycopg.AsyncConnection.connect(database_location) as other:
        await other.execute("SELECT pg_advisory_xact_lock(%s)", [engines._WRITERS_LOCK])
        await journal.step("in time", int, lambda: asyncio.sleep(0, 1))
        await other.execute("UPDATE runs SET epoch = epoch + 1")
        late = asyncio.create_task(journal.step("late", int, lambda: asyncio.sleep(0, 2)))
        await eventually(lambda: either_db.read(Reader.value, is_waiting, other=other.info.backend_pid))

    with pytest.raises(life.Superseded):
        await late
    assert list(await either_db.read(finished_steps, run.id)) == ["in time"]


async def test_a_providers_success_is_written_only_when_it_ends_a_trouble(either_db):
    await either_db.write(providers.observe, "brave", "unavailable")
    before = await either_db.read(Reader.value, COMMITS)

    for _ in range(3):
        await providers.note_success(either_db, "brave")

    [state] = await either_db.read(providers.all_known)
    assert (state.trouble, await either_db.read(Reader.value, COMMITS)) == (None, before + 1)


@pytest.mark.parametrize(("found", "jobs_left"), [("1, Procrastinate 3.4.0", 0), ("99, Procrastinate 9", 1)])
async def test_an_older_dispatch_schema_is_made_anew_and_a_newer_one_is_left(
    either_db, database_location, clock, found, jobs_left
):
    await running_run(either_db)
    await either_db.write(Transaction.execute, text(f"COMMENT ON SCHEMA footnotes_dispatch IS '{found}'"))

    async with AsyncExitStack() as stack:
        opening = (stack.enter_async_context(Database.open(database_location, clock)) for _ in range(3))
        await asyncio.gather(*opening)

    assert await either_db.read(Reader.value, JOBS) == jobs_left
    await running_run(either_db)
    assert await either_db.read(Reader.value, JOBS) == jobs_left + 1
