"""Limits on PostgreSQL. Each `Database` stands for a process, as it shares no memory with the others."""

import asyncio
import signal
import sys
from contextlib import AsyncExitStack, aclosing
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import select

from acquisition import turnstiles
from acquisition.fetching.remote import RemotePage
from acquisition.fetching.tables import origin_pauses
from acquisition.providers.rests import rests
from acquisition.search import Searcher
from acquisition.search.providers import arxiv
from config.secrets import Secrets
from config.settings import Settings
from storage import engines, turns
from storage.database import Database
from storage.spending.ledger import calls
from storage.spending.meter import LooseMeter
from storage.spending.model import Cap, Charge, OverBudget, Used
from storage.transactions import Transaction
from tests.acquisition.browser.rig import needs_chromium
from tests.conftest import empty_postgres_database
from tests.fakes.arxiv import Arxiv, paper
from tests.fakes.paid import KEY, Brave
from tests.fakes.proxy import FakeProxy, everything_is_public
from tests.fakes.searxng import result
from tests.fakes.site import SENTENCE, shell
from tests.support.extraction import InProcess
from tests.support.postgres import own_postgres
from tests.support.waiting import eventually

SHORT_LEASE = 3.0
# Takes a turn, and says so. It uses the turn once it is told to, unless the turn was lost by then.
HOLDER = f"""
import asyncio, sys
from acquisition import turnstiles
from config.clock import SystemClock
from storage.database import Database

async def hold(url, origin):
    turnstiles.LEASE_SECONDS = {SHORT_LEASE}
    async with Database.open(url, SystemClock()) as database:
        try:
            async with turnstiles.Turnstile.to(origin, 1, database, SystemClock()).turn():
                print("held", flush=True)
                await asyncio.to_thread(input)
                print("used", flush=True)
        except turnstiles.TurnLost:
            print("lost", flush=True)

asyncio.run(hold(*sys.argv[1:]))
"""


@pytest.fixture(scope="module")
def url():
    with empty_postgres_database() as url:
        yield url


@pytest.fixture
async def processes(url, clock):
    async with AsyncExitStack() as stack:
        processes = [await stack.enter_async_context(Database.open(url, clock)) for _ in range(3)]
        for left_over in (turns.tickets, turns.paces, origin_pauses, rests, calls):
            await processes[0].write(Transaction.execute, left_over.delete())
        yield processes


@pytest.fixture
def start(processes, start, site):
    site.serve("/page")
    return lambda number, **settings: start(**{"database": processes[number], "robots": False} | settings)


@pytest.fixture
def in_line(processes):
    async def in_line(count):
        return len(await processes[0].read(lambda reader: reader.all(select(turns.tickets)))) == count

    return lambda count: eventually(lambda: in_line(count))


@pytest.fixture
async def searchers(processes, clock):
    async with AsyncExitStack() as stack:

        def searchers(fake, **sections):
            name = type(fake).__name__.lower()
            search = {"providers": name, f"{name}_url": fake.url(), "brave_per_second": 100}
            settings, secrets = Settings(search=search, **sections), Secrets(brave_api_key=KEY)
            made = [Searcher(settings, secrets, database, clock) for database in processes]
            for each in made:
                stack.push_async_exit(aclosing(each))
            return made

        yield searchers


async def test_a_site_sees_two_at_once_from_all_and_nobody_polls_for_a_turn(
    start, site, in_line, monkeypatch
):
    monkeypatch.setattr(turnstiles, "LOOK_SECONDS", 600)
    site.hold("/page")
    site.delay = 0.02
    fetches = asyncio.gather(*(each.fetch(site.url("page")) for each in [start(0), start(1), start(2)] * 5))
    await in_line(6)
    await eventually(lambda: site.active == 2)

    site.release()

    assert [outcome.code for outcome in await fetches] == ["ok"] * 15
    assert site.most_active == 2
    await in_line(0)


async def test_a_busy_process_does_not_keep_another_from_its_turn(start, site, in_line):
    site.hold("/page")
    busy, other = start(0, origin_at_once=1), start(1, origin_at_once=1)
    many = asyncio.gather(*(busy.fetch(site.url("page")) for _ in range(4)))
    await in_line(1)
    one = asyncio.create_task(other.fetch(site.url("other")))
    await in_line(2)

    site.release()
    await asyncio.gather(many, one)

    assert site.paths[:2] == ["/page", "/other"]


async def test_a_request_that_gives_up_or_is_cancelled_leaves_the_line(start, site, in_line):
    site.hold("/slow")
    slow = asyncio.create_task(start(0, origin_at_once=1).fetch(site.url("slow")))
    await eventually(lambda: site.active)

    hasty = start(1, origin_at_once=1, origin_wait_seconds=0.2)
    assert (await hasty.fetch(site.url("page"))).code == "origin_throttled"
    assert (await start(1, origin_at_once=1).fetch(site.url("page", host="other.test"))).ok
    slow.cancel()

    await in_line(0)


async def test_turns_and_paces_go_on_while_a_writer_is_stuck(processes, url, clock):
    async with await psycopg.AsyncConnection.connect(url) as stuck:
        await stuck.execute("SELECT pg_advisory_xact_lock(%s)", [engines._WRITERS_LOCK])
        one, other = (turnstiles.Turnstile.to("a site", 1, each, clock) for each in processes[:2])
        for turnstile, is_first in ((one, True), (other, False)):
            async with turnstile.turn():
                assert (await turnstile.book_start(600) == 0) is is_first


async def test_a_ticket_that_is_slow_to_be_stored_is_neither_lost_nor_left_behind(
    processes, url, clock, in_line, monkeypatch
):
    monkeypatch.setattr(turnstiles, "_RENEWED_AFTER", 0.001)

    async def take_a_turn():
        async with turnstiles.Turnstile.to("a site", 1, processes[0], clock).turn():
            return "had it"

    async with await psycopg.AsyncConnection.connect(url) as slow:
        await slow.execute("SELECT pg_advisory_xact_lock(%s, hashtext('a site'))", [turns._LINES])
        patient, cancelled = (asyncio.create_task(take_a_turn()) for _ in range(2))
        await asyncio.sleep(0.3)  # many renewals' worth
        await in_line(0)
        cancelled.cancel()

    await asyncio.wait([patient, cancelled])
    assert (patient.result(), cancelled.cancelled()) == ("had it", True)
    await in_line(0)


async def test_a_crawl_delay_parts_the_starts_of_all(start, site):
    site.robots("User-agent: *\nCrawl-delay: 0.4")
    fetchers = [start(number, robots=True) for number in range(3)]
    assert await fetchers[0].sitemaps_of(site.url()) == ()
    began = asyncio.get_running_loop().time()

    await asyncio.gather(*(each.fetch(site.url("page")) for each in fetchers))

    starts = [seen.at - began for seen in site.requests if seen.path == "/page"]
    assert [start >= 0.4 * number for number, start in enumerate(starts)] == [True] * 3


async def test_a_pause_binds_those_who_were_already_in_line(start, site, in_line):
    site.serve("/page", status=429, headers={"Retry-After": "600"}, times=1)
    site.hold("/page")
    fetches = asyncio.gather(*(start(n, origin_at_once=1).fetch(site.url("page")) for n in range(3)))
    await in_line(3)

    site.release()

    assert [outcome.code for outcome in await fetches] == ["origin_throttled"] * 3
    assert site.paths == ["/page"]


async def test_a_hosted_reader_takes_a_turn_like_any_request(start, site, in_line):
    is_reading, may_answer = asyncio.Event(), asyncio.Event()

    class Reader:
        name = "jina"

        async def read(self, url, meter):
            is_reading.set()
            await may_answer.wait()
            return RemotePage(f"# Tides\n\n{SENTENCE}")

    site.serve("/app", shell())
    async with FakeProxy(site) as proxy:
        outside = {"proxy": proxy.url(), "resolver": everything_is_public, "origin_at_once": 1}
        remote = {"mode": "local_first_with_remote_fallback", "readers": [Reader()], "extractor": InProcess()}
        hosted = asyncio.create_task(start(0, **outside | remote).fetch(site.url("app", host="news.test")))
        await is_reading.wait()
        plain = asyncio.create_task(start(1, **outside).fetch(site.url("page", host="news.test")))
        await in_line(2)
        assert site.paths == ["/app"]

        may_answer.set()

        assert [outcome.backend for outcome in await asyncio.gather(hosted, plain)] == ["jina", "http"]


@pytest.mark.thorough
@needs_chromium()
async def test_a_browsers_navigation_takes_a_turn_like_any_request(start, site, in_line):
    site.serve("/app", shell("location = '/later'"))
    site.serve("/later", shell())
    site.hold("/later")
    browsing = start(0, origin_at_once=1, browser=True, extractor=InProcess())
    rendered = asyncio.create_task(browsing.fetch(site.url("app")))
    await eventually(lambda: "/later" in site.paths, within=90)
    plain = asyncio.create_task(start(1, origin_at_once=1).fetch(site.url("page")))
    await in_line(2)
    assert "/page" not in site.paths

    site.release()

    assert [outcome.backend for outcome in await asyncio.gather(rendered, plain)] == ["browser", "http"]


@pytest.mark.thorough
@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
async def test_the_turn_of_a_dead_or_frozen_process_goes_to_another(start, site, url, fate):
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    root = Path(__file__).parents[3]
    holder = await asyncio.create_subprocess_exec(
        sys.executable, "-c", HOLDER, url, site.url(), cwd=root, **pipes
    )
    try:
        assert await holder.stdout.readline() == b"held\n"
        holder.send_signal(fate)

        assert (await start(0, origin_at_once=1).fetch(site.url("page"))).ok

        if fate == signal.SIGSTOP:
            holder.stdin.write(b"go\n")
            holder.send_signal(signal.SIGCONT)
            assert await holder.stdout.readline() == b"lost\n"
    finally:
        if holder.returncode is None:
            holder.kill()
        await holder.wait()


async def test_a_request_is_cut_off_and_made_once_more_if_its_turn_is_lost(
    start, site, processes, monkeypatch
):
    monkeypatch.setattr(turnstiles, "LEASE_SECONDS", SHORT_LEASE)
    site.hold("/page")
    fetching = asyncio.create_task(start(0).fetch(site.url("page")))

    for made in (1, 2):
        await eventually(lambda made=made: site.paths.count("/page") == made)
        await processes[1].write(Transaction.execute, turns.tickets.delete())

    assert "lost its turn" in str((await fetching).detail)
    await eventually(lambda: not site.active)


@pytest.mark.thorough
async def test_a_restart_of_the_database_lets_no_third_request_through(start, site, clock):
    site.hold("/page")
    async with own_postgres() as server, Database.open(server.url, clock) as one:
        holder = start(0, database=one)
        held = asyncio.gather(*(holder.fetch(site.url("page")) for _ in range(2)))
        await eventually(lambda: site.active == 2)
        await server.stop()
        await server.start()

        async with Database.open(server.url, clock) as other:
            hasty = start(0, database=other, origin_wait_seconds=0.5)
            assert (await hasty.fetch(site.url("page"))).code == "origin_throttled"
            site.release()
            await held
            assert (await start(0, database=other).fetch(site.url("page"))).ok

    assert site.most_active == 2


async def test_arxiv_gets_one_query_at_a_time_from_all_and_at_its_pace(searchers, monkeypatch):
    monkeypatch.setattr(arxiv.Arxiv, "gap_seconds", 0.3)
    async with Arxiv([paper("Neap tides")], delay=0.05) as fake:
        began = asyncio.get_running_loop().time()
        outcomes = await asyncio.gather(*(each.search("neap tide") for each in searchers(fake)))

    assert all(outcome.hits for outcome in outcomes)
    assert [seen.at - began >= 0.3 * number for number, seen in enumerate(fake.requests)] == [True] * 3
    assert fake.most_active == 1


async def test_a_provider_that_failed_one_process_rests_for_all(searchers, clock):
    async with Arxiv([paper("Neap tides")]) as fake:
        fake.serve(fake.path, status=503, times=1)
        first, second, _ = searchers(fake)
        await first.search("neap tide")

        [attempt] = (await second.search("neap tide")).attempts

    assert "rests" in str(attempt.detail)
    assert "503" in str(attempt.detail)
    assert len(fake.requests) == 1


async def test_the_days_paid_requests_are_counted_for_all(searchers):
    async with Brave([result("https://sea.example/neap", "Neap tide", "A weak tide")]) as fake:
        everybody = searchers(fake, providers={"requests_per_day": 4}) * 3
        outcomes = await asyncio.gather(*(each.search(f"neap {n}") for n, each in enumerate(everybody)))

    assert sum(bool(outcome.hits) for outcome in outcomes) == len(fake.requests) == 4


async def test_calls_from_all_at_once_do_not_overshoot_the_days_money(processes):
    charge, made = Charge("model", "openai", "a call", usd=0.3, caps=(Cap("usd", "day", 1),)), []

    async def call():
        made.append(charge)
        await asyncio.sleep(0.05)
        return "answer", Used(usd=0.3)

    asked = [LooseMeter(database).metered("key", str, charge, call) for database in processes * 3]
    ends = await asyncio.gather(*asked, return_exceptions=True)

    assert (len(made), sum(isinstance(end, OverBudget) for end in ends)) == (3, 6)
