"""A full disk, a locked database and a clock that jumps, on a whole gateway."""

import asyncio
import resource
import sys
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import aiohttp
import pytest
from sqlalchemy import text
from structlog.testing import capture_logs

from adapters.connection import Backoff
from gateway.chat import dispatch
from gateway.chat.attempts import Attempts
from storage import engines
from storage.runs import queries
from storage.runs.model import Status
from storage.spending.model import Charge, Used
from tests.fakes.models import FakeOpenAI
from tests.fakes.models.sensible import sensible
from tests.gateway.talking import ANSWER, QUESTION, held_run, report, results, run_id, told
from tests.support.clock import SkippingClock
from tests.support.gateway import ADMIN_TOKEN, as_a_process, environment
from tests.support.ports import free_port
from tests.support.runs import journal_of_new_run
from tests.support.waiting import eventually

pytestmark = pytest.mark.thorough

HOLD_THE_LOCK = (
    "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('BEGIN IMMEDIATE'); print(); input()"
)


class SettableClock(SkippingClock):
    """Its date can be set, as a machine's can, while its monotonic time runs on."""

    error = timedelta()

    def now(self):
        return super().now() + self.error


@pytest.fixture(autouse=True)
def plain_logs():
    """Unconfigured, structlog takes seconds to draw each traceback."""
    with capture_logs():
        yield


@pytest.fixture(autouse=True)
def quick_to_give_up(monkeypatch):
    monkeypatch.setattr(engines, "LOCK_WAIT_SECONDS", 0.1)


@pytest.fixture
def clock():
    return SettableClock()


@pytest.fixture
async def model(stack, tmp_path):
    model = await stack.enter_async_context(FakeOpenAI(sensible))
    (tmp_path / "footnotes.toml").write_text(f"""
        endpoints.fake = {{ kind = "openai", base_url = "{model.url}", context_window = 32000 }}
        models.default = "fake/model"
        prices."fake/model" = {{ input = 1, output = 2 }}
        monitor.interval_seconds = 1
    """)
    return model


async def is_ready(url):
    async with aiohttp.request("GET", f"{url}/readyz") as response:
        return response.status == 200


async def live_through(outage, url, slack, telegram, site, model):
    """Returns what the admin is told afterwards."""
    await held_run(slack, site)
    await eventually(lambda: "/tarn" in site.paths and is_ready(url))
    asking = f"/research brief {QUESTION} {site.url('/tarn')} web:off"

    async with outage:
        paid_before = len(model.requests)
        site.release()
        never_resent, kept_by_telegram = await slack.command(asking), await telegram.command(asking)
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
        async with aiohttp.request(
            "POST", f"{url}/api/v1/runs", json={"question": QUESTION}, headers=headers
        ) as refusal:
            assert (refusal.status, (await refusal.json())["code"]) == (503, "storage_failed")
        for _ in range(10):  # over several checks of the monitor, whose empty commits prove nothing
            assert not await is_ready(url)
            await asyncio.sleep(0.25)
        assert (never_resent.acknowledgements, kept_by_telegram.acknowledgements) == ([], [])
        assert len(model.requests) == paid_before

    await eventually(lambda: is_ready(url), within=90)
    for chat in (slack, telegram):
        [answer] = await eventually(lambda chat=chat: results(chat), within=90)
        assert ANSWER in answer.text
    async with aiohttp.request("GET", f"{url}/api/v1/runs", headers=headers) as listed:
        assert [run["origin"] for run in (await listed.json())["items"]] == ["telegram", "slack"]
    return (await slack.message_with("database", slack.admin.direct)).text


@asynccontextmanager
async def no_room_for(process):
    """No file of the process takes another byte, its log included."""
    limits = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    yield
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, limits)


@asynccontextmanager
async def locked(database):
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    holder = await asyncio.create_subprocess_exec(
        sys.executable, "-ISu", "-c", HOLD_THE_LOCK, database, **pipes
    )
    try:
        assert await holder.stdout.readline()
        yield
    finally:
        await holder.communicate(b"\n")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the files of another process")
async def test_a_full_disk_loses_nothing_pays_for_nothing_and_is_reported(
    tmp_path, slack, telegram, site, model
):
    listen = f"127.0.0.1:{free_port()}"
    async with as_a_process(
        tmp_path, environment(tmp_path, slack, telegram, FOOTNOTES_SERVER__LISTEN=listen)
    ) as gateway:
        await eventually(lambda: slack.connected and telegram.connected, within=90)
        told = await live_through(no_room_for(gateway), f"http://{listen}", slack, telegram, site, model)
    assert "disk" in told


async def test_a_locked_database_loses_nothing_pays_for_nothing_and_is_reported(
    tmp_path, start, slack, telegram, site, model
):
    gateway = await start(slack, telegram)
    told = await live_through(
        locked(tmp_path / "data" / "footnotes.db"), gateway.url, slack, telegram, site, model
    )
    assert "database is locked" in told


async def test_a_paid_answer_that_comes_during_an_outage_is_kept_until_it_can_be_stored(tmp_path, db):
    journal, is_sent, is_answered = await journal_of_new_run(db), asyncio.Event(), asyncio.Event()

    async def call():
        is_sent.set()
        await is_answered.wait()
        return "paid for", Used(usd=0.1)

    asking = asyncio.create_task(journal.metered("write", str, Charge("model", "fake", "writer"), call))
    await is_sent.wait()
    async with locked(tmp_path / "footnotes.db"):
        is_answered.set()
        await eventually(lambda: db.failure)
    assert (await asking, (await journal.spent("model")).usd) == ("paid for", 0.1)


async def test_an_outage_between_two_checks_is_reported_too(tmp_path, start, slack):
    gateway = await start(slack, file="monitor.interval_seconds = 300")
    await eventually(lambda: is_ready(gateway.url))
    async with locked(tmp_path / "data" / "footnotes.db"):
        await slack.command("/footnotes help")
        await eventually(lambda: gateway.app.database.failure)

    await gateway.monitor.check()
    await slack.message_with("took no writes: database is locked", slack.admin.direct)
    await gateway.monitor.check()
    assert await is_ready(gateway.url)


@pytest.mark.parametrize(("days", "told"), [(400, "jumped ahead by 400 d"), (-2, "jumped back by 2 d")])
async def test_a_clock_that_jumps_loses_nothing_and_is_reported(start, clock, slack, site, days, told):
    gateway = await start(
        slack, file="monitor.interval_seconds = 300\nstorage.keep_days = 30\ncrawl.delay_ms = 50"
    )
    old = run_id(await report(slack, site))
    await slack.command(
        f"/research brief {QUESTION} {site.url('/tarn')} web:off plan:on", user=slack.person(1)
    )
    gated = run_id(await slack.message_with("waits for your decision"))
    site.serve("/slow", f"<title>Slow</title><p>{ANSWER}, says the keeper of the Tarn lighthouse.</p>")
    site.hold("/slow")
    command = await slack.command(f"/crawl {site.url('/slow')}")
    await eventually(lambda: "/slow" in site.paths)

    clock.error = timedelta(days=days)
    await gateway.monitor.check()
    assert not await is_ready(gateway.url)
    await slack.message_with(told, slack.admin.direct)
    clock.advance(minutes=10)  # the time for tidying up
    await gateway.monitor.check()
    assert await is_ready(gateway.url)

    site.release()
    await command.redeliver()
    await slack.command(f"/crawl {site.url('/tarn')}")

    async def statuses():
        found = await gateway.app.database.read(queries.oldest)
        return len(found) == 4 and all(run.finished_at for run in found[2:]) and found

    found = await eventually(statuses)
    assert [(run.id, run.status) for run in found[:2]] == [(old, Status.COMPLETED), (gated, Status.WAITING)]
    assert [run.status for run in found[2:]] == [Status.COMPLETED] * 2


async def test_a_message_that_ends_every_transaction_fails_and_lets_the_next_one_through(
    monkeypatch, start, telegram
):
    attempts = []

    def poison(turn, _words):
        attempts.append(turn.inbound.key)
        turn.tx.value(text("SELECT abs(-9223372036854775808)"))  # an overflow, which SQLite calls operational

    monkeypatch.setitem(dispatch.SUBCOMMANDS, "runs", dispatch.Entry(poison))
    monkeypatch.setattr(Backoff, "next_wait", lambda _: 0)
    await start(telegram)

    await telegram.command("/footnotes runs")

    await telegram.message_with("crash_loop", telegram.public)
    assert len(attempts) == 8
    assert str(telegram.member) in (await told(telegram, "/footnotes whoami")).text


def test_an_attempt_that_never_ended_counts_in_the_next_process_until_it_is_old(tmp_path):
    Attempts(tmp_path).begin("ended")
    Attempts(tmp_path).end("ended")
    assert [Attempts(tmp_path).begin(key) for key in ("ended", "died", "died", "died")] == [0, 0, 1, 2]
    Attempts(tmp_path).forget_before(datetime.now(UTC) + timedelta(minutes=1))
    assert Attempts(tmp_path).begin("died") == 0
