import pytest

from config.errors import Conflict
from config.phrases import say
from storage.runs import events, files, life, queries
from storage.runs.journal import Journal
from storage.runs.model import Failed, Finished, Shortfall, Status
from tests.support.runs import new_run, running_run


def counting(calls, result):
    async def work():
        calls.append(result)
        return result

    return work


async def reclaimed(db, run):
    return await db.write(lambda tx: life.claim(tx, life.release(tx, run, orderly=False), "another-worker"))


async def test_a_resumed_run_skips_its_finished_steps(either_db):
    run, calls = await running_run(either_db), []
    await (await Journal.open(either_db, run)).step("plan", list[str], counting(calls, ["first"]))

    resumed = await Journal.open(either_db, await reclaimed(either_db, run))

    assert await resumed.step("plan", list[str], counting(calls, ["second"])) == ["first"]
    assert calls == [["first"]]


async def test_a_worker_thought_dead_cannot_write_over_its_successor(either_db):
    run = await running_run(either_db)
    stale = await Journal.open(either_db, run)
    successor = await reclaimed(either_db, run)

    for write in (
        stale.step("plan", int, counting([], 1)),
        stale.keep("a", b""),
        stale.progress("writing", 1),
    ):
        with pytest.raises(life.Superseded):
            await write

    assert await (await Journal.open(either_db, successor)).step("plan", int, counting([], 2)) == 2


async def test_only_a_new_step_clears_the_count_of_fruitless_claims(either_db):
    run = await reclaimed(either_db, await running_run(either_db))
    journal = await Journal.open(either_db, run)

    await journal.progress("planning", 0)
    assert (await either_db.read(queries.get, run.id)).fruitless_claims == 2
    await journal.step("plan", int, counting([], 1))
    assert (await either_db.read(queries.get, run.id)).fruitless_claims == 0


async def test_a_late_result_does_not_revive_a_cancelled_run(either_db):
    run = await either_db.write(life.request_cancel, await running_run(either_db), "an admin")

    ended = await either_db.write(life.end, run, Finished(b"{}", "An answer.", 3))

    assert (ended.status, ended.cancelled_by, ended.summary) == (Status.CANCELLED, "an admin", None)
    assert await either_db.read(files.read, run.id, files.RESULT) is None
    with pytest.raises(Conflict, match="already ended: cancelled"):
        await either_db.write(life.request_cancel, ended, "an admin")


async def test_a_failure_keeps_its_code_and_its_phrase(either_db):
    why = Shortfall("lost", say("storage.already_ended", run="r_1", status=say("status.failed")))
    run = await either_db.write(life.end, await running_run(either_db), Failed(why, b"tried"))

    stored = await either_db.read(queries.get, run.id)

    assert (stored.status, stored.reason, stored.detail) == (Status.FAILED, "lost", why.detail)
    assert await either_db.read(files.read, run.id, files.RESULT) == b"tried"
    assert await either_db.read(queries.awaiting_alert) == [stored]


async def test_events_are_numbered_in_order_for_each_run(either_db):
    await running_run(either_db)
    run = await running_run(either_db)
    await (await Journal.open(either_db, run)).progress("reading", 2)

    later = await either_db.read(events.after, run.id, 1)

    assert [(e.number, e.type, e.data) for e in later] == [
        (2, "running", {}),
        (3, "progress", {"stage": "reading", "sources": 2}),
    ]


async def test_a_released_run_keeps_its_place_in_the_queue(either_db):
    first = await running_run(either_db)
    second = await either_db.write(life.create, new_run())

    await either_db.write(life.release, first, orderly=True)

    assert await either_db.read(queries.statuses_of_active) == [(first.id, "queued"), (second.id, "queued")]


async def test_a_child_shares_its_parents_budget(either_db):
    parent = await running_run(either_db)
    child = await either_db.write(life.create, new_run(parent_id=parent.id))
    assert child.budget_scope == parent.budget_scope == parent.id
