"""Gateways and workers on one PostgreSQL, all in this process."""

import asyncio
from contextlib import AsyncExitStack

import aiohttp
import pytest
from sqlalchemy import text
from sqlalchemy.exc import SQLAlchemyError

from adapters.message import File
from adapters.terminal import TerminalAdapter
from config.errors import ConfigError
from config.loading import load
from gateway.cluster import roster
from gateway.runs.service import QueueFull
from gateway.serving import serving
from gateway.working import as_a_worker
from storage.database import StorageFailed
from storage.runs import life, queries
from storage.runs.model import Finished, Status
from storage.spending.model import Charge, Used
from tests.support.cluster import SECRET_KEY
from tests.support.gateway import ADMIN_TOKEN, environment, footnotes, in_process
from tests.support.ports import free_port
from tests.support.relay import relayed
from tests.support.runs import new_run
from tests.support.waiting import eventually

on_postgres = pytest.mark.parametrize("database_location", ["postgres"], indirect=True)
DONE = Finished(b"{}", "An answer.", 1)


class Machines:
    """Each process has a data folder of its own."""

    def __init__(self, folder, clock, url, stack):
        self._folder, self._clock, self._stack = folder, clock, stack
        self.variables = {"FOOTNOTES_DATABASE_URL": url, "FOOTNOTES_SECRET_KEY": SECRET_KEY}

    async def gateway(self, *fakes, **variables):
        starting = in_process(self.folder(), self._clock, *fakes, connect=False, **self.variables | variables)
        return await self._stack.enter_async_context(starting)

    async def worker(self, *fakes, job=None, **variables):
        app = await self._stack.enter_async_context(
            as_a_worker(self.configuration(*fakes, **variables), self._clock)
        )
        if job:
            app.runner._jobs = {"research": job}
        return app

    def configuration(self, *fakes, **variables):
        folder = self.folder()
        return load(environment(folder, *fakes, **self.variables | variables), folder)

    def folder(self):
        folder = self._folder / f"machine-{len(list(self._folder.iterdir()))}"
        folder.mkdir()
        return folder


@pytest.fixture
async def relay(database_location):
    async with relayed(database_location) as relay:
        yield relay


@pytest.fixture
async def machines(tmp_path, clock, database_location, relay, fake):
    async with AsyncExitStack() as stack:
        yield Machines(tmp_path, clock, database_location, stack)


async def get(gateway, path):
    headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
    async with aiohttp.request("GET", gateway.url + path, headers=headers) as response:
        return await (response.json() if path == "/readyz" else response.text())


async def until(database, run, status):
    async def probe():
        return (await database.read(queries.get, run.id)).status is status

    await eventually(probe)


async def hanging(_journal):
    await asyncio.Event().wait()


async def finishing(_journal):
    return DONE


async def test_a_worker_without_postgres_says_what_it_needs(tmp_path):
    ran = await footnotes(tmp_path, environment(tmp_path), "worker")
    assert (ran.status, "FOOTNOTES_DATABASE_URL" in ran.err) == (2, True)


@on_postgres
async def test_one_gateway_leads_and_the_standby_is_ready_and_shows_everyone(machines, slack):
    leader = await machines.gateway(slack, FOOTNOTES_RUNS__IN_GATEWAY="false")
    standby = await machines.gateway(slack, FOOTNOTES_RUNS__AT_ONCE="1")
    await machines.worker()
    await eventually(lambda: leader.monitor.healthy and slack.connected)
    await eventually(lambda: standby.app.services.adapters["slack"].health().inbound.state == "standby")

    states = [await get(each, "/readyz") for each in (leader, standby)]
    assert [(each["ready"], each["role"]) for each in states] == [(True, "leader"), (True, "standby")]
    assert slack.sockets.opened == 1
    assert {
        "footnotes_leader 0.0",
        'footnotes_processes{role="gateway"} 2.0',
        'footnotes_processes{role="worker"} 1.0',
        "footnotes_run_slots 5.0",
    } <= set((await get(standby, "/metrics")).splitlines())
    folder = machines.folder()
    shown = (await footnotes(folder, environment(folder, **machines.variables), "status")).out
    assert all(words in shown for words in ("leading gateway", "standby gateway", "0 of 4 slots in use"))


@on_postgres
async def test_a_leader_that_cannot_renew_steps_down_before_the_other_takes_over(machines, relay, slack):
    lease = {"FOOTNOTES_SERVER__LEASE_SECONDS": "3"}
    first = await machines.gateway(slack, FOOTNOTES_DATABASE_URL=relay.url, **lease)
    second = await machines.gateway(slack, **lease)
    await eventually(lambda: slack.connected and first.monitor.healthy)

    second.app.database.latest_outage = StorageFailed(SQLAlchemyError("while it stood by"))
    relay.go_down()
    await eventually(lambda: second.app.member.is_leading)

    assert not first.app.member.is_leading
    assert [(await get(each, "/readyz"))["ready"] for each in (first, second)] == [False, True]
    await eventually(lambda: (slack.sockets.opened, len(slack.sockets.open)) == (2, 1))
    relay.is_down = False
    await eventually(lambda: first.app.member.is_in_touch)
    assert not await first.app.database.read(first.app.member.still_leads)


@on_postgres
@pytest.mark.parametrize(("platform", "mode"), [("slack", "http"), ("telegram", "webhook")])
async def test_the_standby_takes_a_platforms_call_and_a_worker_fetches_the_attachment(
    machines, fake, platform, mode
):
    chat, listen = await fake(platform, mode), f"127.0.0.1:{free_port()}"
    chat.gateway_url = f"http://{listen}"
    idle = {"FOOTNOTES_RUNS__IN_GATEWAY": "false"}
    await machines.gateway(chat, **idle)
    standby = await machines.gateway(chat, FOOTNOTES_SERVER__LISTEN=listen, **idle)
    await machines.worker(chat)
    await eventually(lambda: standby.app.services.adapters[platform].health().inbound.state == "up")

    notes = File("notes.txt", "text/plain", b"The Tarn lighthouse is 41 metres tall, and was lit in 1874.")
    await chat.say("How tall is the Tarn lighthouse?", chat=chat.direct, files=[notes])

    await chat.message_with("41 metres")


@on_postgres
async def test_a_chat_in_the_terminal_refuses_to_be_a_standby(machines, clock):
    await machines.gateway()
    with pytest.raises(ConfigError, match="already runs on this database: process"):
        async with serving(
            machines.configuration(), clock, TerminalAdapter(reads_input=False), needs_http=False
        ):
            pass


@on_postgres
async def test_the_queue_and_its_places_count_the_slots_of_all_workers(machines):
    limits = {"FOOTNOTES_RUNS__AT_ONCE": "2", "FOOTNOTES_RUNS__WAITING": "1"}
    one, _ = [await machines.worker(job=hanging, **limits) for _ in range(2)]
    database, service = one.database, one.services.runs

    runs = [await database.write(service.start, new_run()) for _ in range(5)]
    await until(database, runs[3], Status.RUNNING)

    assert [each.working for each in await database.read(roster.alive)] == [2, 2]
    assert await database.read(service.places) == {runs[4].id: 1}
    with pytest.raises(QueueFull):
        await database.write(service.start, new_run())


@on_postgres
async def test_procrastinate_starts_a_run_also_after_losing_the_database(machines, relay, either_db):
    never_swept = {"FOOTNOTES_SERVER__LEASE_SECONDS": "300", "FOOTNOTES_DATABASE_URL": relay.url}
    await machines.worker(job=finishing, **never_swept)
    for _ in range(3):
        await until(either_db, await either_db.write(life.create, new_run()), Status.COMPLETED)
        relay.cut()


@on_postgres
async def test_a_run_whose_job_was_lost_is_found_and_one_for_another_disk_is_left(machines, tmp_path):
    worker = await machines.worker(job=finishing, FOOTNOTES_SERVER__LEASE_SECONDS="2")

    def queue_without_jobs(tx):
        runs = [
            life.create(tx, new_run(snapshot={"research": {"scope": {"corpus": str(folder)}}}))
            for folder in (tmp_path / "on-another-machine", tmp_path)
        ]
        tx.execute(text("SET LOCAL search_path = footnotes_dispatch, public"))
        assert tx.execute(text("DELETE FROM procrastinate_jobs")) == 2
        return runs

    far, near = await worker.database.write(queue_without_jobs)

    await until(worker.database, near, Status.COMPLETED)
    assert (await worker.database.read(queries.get, far.id)).status is Status.QUEUED


@on_postgres
async def test_a_paid_answer_outlasts_an_outage_that_stops_its_job(machines, relay, either_db):
    sent, answered, failed = [], asyncio.Event(), []

    async def call():
        sent.append(1)
        await answered.wait()
        return "text", Used(usd=0.1)

    async def fail_during_the_outage(journal):
        await eventually(lambda: relay.is_down or failed)
        try:
            await journal.still_working()
        finally:
            failed.append(1)

    async def job(journal):
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(journal.metered("write", str, Charge("model", "a", "b", usd=0.25), call))
            tasks.create_task(fail_during_the_outage(journal))
        return DONE

    await machines.worker(job=job, FOOTNOTES_DATABASE_URL=relay.url)
    run = await either_db.write(life.create, new_run())
    await eventually(lambda: sent)

    relay.go_down()
    await eventually(lambda: failed)
    await asyncio.sleep(0.1)  # in which a job that is dropped would take its call with it
    answered.set()
    await asyncio.sleep(0.1)
    relay.is_down = False

    await until(either_db, run, Status.COMPLETED)
    assert sent == [1]
