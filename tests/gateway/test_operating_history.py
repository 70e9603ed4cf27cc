"""Archive, delete, retention and the allowance."""

import random
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import aiohttp
import pytest
import tomlkit

from config.errors import Conflict
from config.settings.storage import StorageSettings
from gateway.access.people import Person
from gateway.operating import history
from gateway.watches.tables import watches
from storage import audit
from storage.runs import life, queries
from storage.runs.model import Child, Finished
from storage.runs.tables import runs
from tests.fakes.models import FakeOpenAI
from tests.fakes.models.script import Error
from tests.fakes.searxng import Searxng
from tests.gateway.talking import ANSWER, QUESTION, held_run, next_result, pressed, report, run_id, told
from tests.gateway.watching import Bot
from tests.support.gateway import ADMIN_TOKEN
from tests.support.runs import new_run
from tests.support.waiting import eventually

ADMIN = Person.operator("cli", "admin")


def ended(tx, result=b"{}", **values):
    return life.end(tx, life.create(tx, new_run(**values)), Finished(result, "An answer.", 1))


async def ids(db):
    return [run.id for run in await db.read(queries.oldest)]


async def call(gateway, method, path, **body):
    headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
    async with aiohttp.request(
        method, f"{gateway.url}/api/v1/{path}", json=body or None, headers=headers
    ) as reply:
        return reply.status, await reply.json()


def on_disk(folder):
    """Read by another process, since closing one of the files here would drop the locks that SQLite holds."""
    return subprocess.run(
        ["cat", *filter(Path.is_file, folder.rglob("*"))], capture_output=True, check=True
    ).stdout


def tables_that_name(database, word):
    with closing(sqlite3.connect(database)) as db:
        names = [name for [name] in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        return {name for name in names if word in repr(db.execute(f"SELECT * FROM {name}").fetchall())}


async def test_an_archived_run_leaves_the_lists_and_memory_and_comes_back(start, slack, site):
    gateway = await start(slack)
    run = run_id(await report(slack, site))

    status, shown = await call(gateway, "POST", f"runs/{run}/archive")
    assert (status, shown["archived"], bool(shown["report"])) == (200, True, True)
    assert (await call(gateway, "GET", "runs"))[1]["items"] == []
    assert [each["id"] for each in (await call(gateway, "GET", "runs?archived=true"))[1]["items"]] == [run]
    assert run not in (await told(slack, "/footnotes runs")).text
    again = run_id(await report(slack, site))
    assert (await gateway.app.database.read(queries.get, again)).snapshot["recalled"] is None

    await call(gateway, "POST", f"runs/{run}/archive", archived=False)
    assert [each["id"] for each in (await call(gateway, "GET", "runs"))[1]["items"]] == [again, run]


async def test_a_deleted_run_leaves_no_word_in_the_file_and_no_button_that_works(
    tmp_path, start, telegram, site
):
    route = f'[[routes]]\nname = "ops"\nto = "{telegram.admin.direct}"\ninclude_private = true'
    gateway = await start(telegram, file=route)
    await telegram.command(f"/research brief {QUESTION} quillwort {site.url('/tarn')} web:off plan:on")
    await pressed(telegram, "Start", await telegram.message_with("waits for your decision"))
    answer = await telegram.message_with("Report r_")
    assert "quillwort" in (await told(telegram, "/footnotes runs")).text
    await gateway.outbox.settled("telegram")
    assert b"quillwort" in on_disk(tmp_path / "data")

    status, body = await call(gateway, "DELETE", f"runs/{run_id(answer)}")

    assert (status, "remain there, and backups" in body["detail"]) == (200, True)
    assert b"quillwort" not in on_disk(tmp_path / "data")
    assert tables_that_name(tmp_path / "data" / "footnotes.db", run_id(answer)) == {"audit"}
    assert (await call(gateway, "DELETE", f"runs/{run_id(answer)}"))[0] == 404
    assert "button" in (await pressed(telegram, "Export", answer)).text


async def test_providers_that_repeated_a_deleted_runs_words_leave_none_of_them(tmp_path, stack, start, slack):
    searxng = await stack.enter_async_context(Searxng())
    searxng.serve("/search", '{"error": "No engine could search for quillwort"}', status=500)
    model = await stack.enter_async_context(FakeOpenAI(Error("no_credit", "No credit for: quillwort")))
    route = {"routes": [{"name": "ops", "to": str(slack.private), "include_private": True}]}
    gateway = await start(slack, searxng=searxng, file=tomlkit.dumps(model.settings() | route))
    await slack.command("/research brief Where does quillwort grow?")
    failure = await slack.message_with("No engine could search for quillwort", slack.public)
    await gateway.monitor.check()
    await gateway.outbox.settled("slack")
    raised = {each["event"] for each in (await call(gateway, "GET", "alerts"))[1]["items"]}
    assert raised >= {"provider.unavailable", "provider.payment_required"}
    _, later = await call(gateway, "POST", "runs", question=QUESTION)
    await eventually(lambda: [m for m in slack.messages() if later["id"] in m.text])
    assert "quillwort" not in (await call(gateway, "GET", f"runs/{later['id']}"))[1]["detail"]

    await call(gateway, "DELETE", f"runs/{later['id']}")  # which the model answered with the same error
    await call(gateway, "DELETE", f"runs/{run_id(failure)}")

    assert b"quillwort" not in on_disk(tmp_path / "data")


@pytest.mark.parametrize("by_hand", [True, False])
async def test_a_topic_watch_forgets_the_words_of_a_deleted_report_and_does_not_post_them_again(
    tmp_path, start, clock, slack, site, by_hand
):
    gateway = await start(slack)
    watching = slack.command(f"/watch research brief {QUESTION} {site.url('/tarn')} web:off every week")
    answer = await next_result(slack, watching)
    database = tmp_path / "data" / "footnotes.db"
    assert "watch_findings" in tables_that_name(database, ANSWER)

    if by_hand:
        await call(gateway, "DELETE", f"runs/{run_id(answer)}")
    else:
        clock.advance(days=2)
        await history.apply_retention(gateway.app.database, StorageSettings(keep_days=1))

    assert tables_that_name(database, ANSWER) <= {"cached_bodies"}
    assert await Bot(gateway, clock).posts_after(slack, days=7) == []
    assert "watch_findings" not in tables_that_name(database, ANSWER)


async def test_a_run_that_waits_is_told_its_place_by_the_api(start, slack, site):
    gateway = await start(slack, FOOTNOTES_RUNS__AT_ONCE="1")
    first = run_id(await held_run(slack, site))
    _, second = await call(gateway, "POST", "runs", question=f"{QUESTION} {site.url('/tarn')}", web=False)
    assert second["place"] == (await call(gateway, "GET", f"runs/{second['id']}"))[1]["place"] == 1
    assert "place" not in (await call(gateway, "GET", f"runs/{first}"))[1]


async def test_an_active_run_is_neither_deleted_nor_archived(start, slack, site):
    gateway = await start(slack)
    run = run_id(await held_run(slack, site))
    for method, path in (("DELETE", f"runs/{run}"), ("POST", f"runs/{run}/archive")):
        status, problem = await call(gateway, method, path)
        assert (status, problem["code"]) == (409, "run_active")


async def test_rows_that_were_moved_about_leave_no_copy_behind(db, tmp_path):
    chance = random.Random(1)

    def grow(tx):
        made = []
        for number in range(400):
            made.append(ended(tx, question=f"secret{number:03}"))
            longer = runs.update().where(runs.c.id == chance.choice(made[-6:]).id)
            tx.execute(longer.values(summary="s" * chance.randint(100, 1500)))
        return chance.sample(made, 200)

    *doomed, last = await db.write(grow)
    await db.write(lambda tx: tx.execute(runs.delete().where(runs.c.id.in_([run.id for run in doomed]))))
    await history.delete(db, last.id, ADMIN)

    held = on_disk(tmp_path)
    assert [run.question for run in (*doomed, last) if run.question.encode() in held] == []


async def test_a_database_too_large_to_rewrite_at_once_says_so(db, monkeypatch):
    monkeypatch.setattr("storage.sqlite.QUICKLY_REWRITTEN_BYTES", 0)
    run = await db.write(ended)
    assert "footnotes compact" in (await history.delete(db, run.id, ADMIN)).render()
    assert await db.scrub(at_any_size=True)


@pytest.mark.parametrize(
    "leaning", [lambda run: {"research": {"follows": run}}, lambda run: {"continues": run}]
)
async def test_a_run_is_kept_until_the_one_that_follows_it_has_ended(db, leaning):
    earlier = await db.write(ended)
    follower = await db.write(life.create, new_run(snapshot=leaning(earlier.id)))
    with pytest.raises(Conflict, match=follower.id):
        await history.delete(db, earlier.id, ADMIN)

    await db.write(life.end, follower, None)
    await history.delete(db, earlier.id, ADMIN)
    assert await ids(db) == [follower.id]


async def test_workers_go_with_their_parent_and_never_alone(either_db):
    def swarm(tx):
        parent = life.create(tx, new_run())
        life.delegate(tx, parent, [Child("one", {})])
        return life.end(tx, queries.children(tx, parent.id)[0], None), life.end(tx, parent, None)

    worker, parent = await either_db.write(swarm)
    with pytest.raises(Conflict, match=parent.id):
        await history.delete(either_db, worker.id, ADMIN)
    await history.delete(either_db, parent.id, ADMIN)
    assert await ids(either_db) == []


async def test_only_a_rule_deletes_old_runs_and_it_spares_what_is_needed(either_db, clock):
    old = [await either_db.write(ended) for _ in range(history.EXPIRED_AT_ONCE + 3)]
    follower = await either_db.write(life.create, new_run(snapshot={"continues": old[0].id}))
    clock.advance(days=31)
    young = await either_db.write(ended)

    await history.apply_retention(either_db, StorageSettings())
    assert len(await ids(either_db)) == len(old) + 2

    await history.apply_retention(either_db, StorageSettings(keep_days=30))
    assert await ids(either_db) == [old[0].id, follower.id, young.id]
    assert "deleted 12 runs" in (await either_db.read(audit.latest, 1))[0].what.render()


async def test_a_watchs_baseline_outlives_deletion_and_retention(start, clock, slack, site):
    database = (await start(slack)).app.database
    await slack.command(f"/watch {site.url('/tarn')} every week")
    baseline = await eventually(
        lambda: database.read(lambda r: r.first(watches.select().where(watches.c.baseline_id > "")))
    )
    clock.advance(days=2)

    await history.apply_retention(database, StorageSettings(keep_days=1))
    with pytest.raises(Conflict, match=baseline.id):
        await history.delete(database, baseline.baseline_id, ADMIN)


async def test_near_the_allowance_admins_are_warned_and_at_it_work_is_refused(start, slack, site):
    gateway = await start(slack, file="storage.reports_mib = 1")
    database, noise = gateway.app.database, random.Random(1).randbytes
    large = await database.write(ended, noise(960_000), snapshot={"quiet": True})
    assert large.size > 960_000
    await gateway.monitor.check()
    await slack.message_with("Storage for reports is nearly full", slack.admin.direct)

    await database.write(ended, noise(100_000), snapshot={"quiet": True})
    assert "storage.reports_mib" in (await told(slack, f"/research brief {QUESTION}")).text
    status, problem = await call(gateway, "POST", "runs", question=QUESTION)
    assert (status, problem["code"], len(await ids(database))) == (507, "storage_full", 2)

    await call(gateway, "DELETE", f"runs/{large.id}")
    await report(slack, site)
