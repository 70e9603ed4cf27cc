"""Server-sent events, and the feed behind them."""

import asyncio
import json
from contextlib import aclosing

from gateway.runs import feed
from gateway.runs.feed import Feed
from storage.database import Database
from storage.runs import events, life
from storage.runs.model import Finished
from tests.gateway.api.client import asking, frames
from tests.gateway.watching import QUICKLY
from tests.support.gateway import in_process
from tests.support.runs import running_run
from tests.support.waiting import eventually


async def streamed(api, run, after=None):
    headers = {} if after is None else {"Last-Event-ID": str(after)}
    response = await api.http.get(f"runs/{run['id']}/events", headers=headers)
    assert response.content_type == "text/event-stream"
    return [each async for each in frames(response)]


async def numbers_followed(followed, run_id, after=0):
    async with aclosing(followed.follow(run_id, after)) as batches:
        return [event.number async for batch in batches for event in batch]


async def test_a_stream_closes_at_a_gate_and_goes_on_to_the_end(api, site):
    run = await api.post("runs", asking(site, plan_gate=True))
    before = await streamed(api, run)
    await api.post(f"runs/{run['id']}/approve")
    after = await streamed(api, run, before[-1]["id"])

    assert (before[0]["event"], before[-1]["event"], after[-1]["event"]) == ("queued", "waiting", "completed")
    assert [int(each["id"]) for each in before + after] == list(range(1, len(before + after) + 1))
    assert any(json.loads(each["data"]).get("stage") for each in after)
    assert await streamed(api, run) == before + after
    assert await streamed(api, run, after[-1]["id"]) == await streamed(api, run, 10**8) == []
    assert await api.status("GET", f"runs/{run['id']}/events", headers={"Last-Event-ID": "9" * 30}) == 422


async def test_a_reader_misses_nothing_across_a_restart(tmp_path, clock, connect, site, on_either_database):
    site.hold("/tarn")
    async with in_process(tmp_path, clock, **QUICKLY, **on_either_database) as gateway:
        api = await connect(gateway)
        run = await api.post("runs", asking(site))
        stream = frames(await api.http.get(f"runs/{run['id']}/events"))
        before = [await anext(stream), await anext(stream)]
    before += [each async for each in stream]
    site.release()

    async with in_process(tmp_path, clock, **QUICKLY, **on_either_database) as gateway:
        after = await streamed(await connect(gateway), run, before[-1]["id"])
        stored = await gateway.app.database.read(events.after, run["id"])
    assert [(int(e["id"]), e["event"]) for e in before + after] == [(e.number, e.type) for e in stored]
    assert stored[-1].type == "completed"


async def test_a_quiet_stream_has_heartbeats_until_its_token_is_revoked(api, as_holder, site, monkeypatch):
    monkeypatch.setattr(feed, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(feed, "RECHECK_SECONDS", 0)
    member = await as_holder(api, "ci")
    site.hold("/tarn")
    run = await member.until(await member.post("runs", asking(site)), "running")
    stream = frames(await member.http.get(f"runs/{run['id']}/events"))
    while "" not in await anext(stream):
        pass

    await api.ok("DELETE", f"tokens/{member.token['id']}")
    assert "completed" not in [each.get("event") async for each in stream]
    assert (await api.get(f"runs/{run['id']}"))["status"] == "running"


async def test_streams_past_the_limit_are_refused(api, site, monkeypatch):
    monkeypatch.setattr("gateway.http.events.MOST_STREAMS", 1)
    site.hold("/tarn")
    path = f"runs/{(await api.post('runs', asking(site)))['id']}/events"
    async with api.http.get(path) as first:
        await first.content.readline()
        assert (await api.ask("GET", path)).said["code"] == "too_many_streams"


async def test_many_followers_share_their_queries_and_hear_another_processes_writes(
    either_db, database_location, clock, monkeypatch
):
    looks = []
    standing = events.standing
    monkeypatch.setattr(events, "standing", lambda *arguments: looks.append(1) or standing(*arguments))
    runs, followed = [await running_run(either_db) for _ in range(2)], Feed(either_db)
    following = asyncio.gather(*(numbers_followed(followed, runs[n % 2].id, n % 3) for n in range(500)))
    await eventually(lambda: looks)

    async with Database.open(database_location, clock) as elsewhere:
        for run in runs:
            await asyncio.gather(*(elsewhere.write(events.record, run.id, "progress") for _ in range(7)))
            await elsewhere.write(life.end, run, Finished(b"{}", "", 0))

    assert await following == [list(range(n % 3 + 1, 11)) for n in range(500)]
    assert len(looks) < 250
    await followed.close()


async def test_following_a_run_that_is_gone_ends(db):
    followed = Feed(db)
    assert await numbers_followed(followed, "r_deleted") == []
    await followed.close()
