import asyncio

import pytest

from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def page(site):
    site.serve("/page")


async def skipping_waits(clock, fetch):
    task = asyncio.create_task(fetch)
    await eventually(task.done, tick=lambda: clock._sleepers and clock.advance(seconds=5))
    return task.result()


async def test_two_go_at_once_a_few_wait_and_the_rest_are_refused(start, site):
    site.hold("/page")
    fetcher = start(origin_waiting=3, robots=False)
    fetches = [asyncio.create_task(fetcher.fetch(site.url("page"))) for _ in range(6)]

    assert (await fetches.pop()).code == "origin_throttled"
    await eventually(lambda: site.active == 2)
    site.release()

    assert [outcome.code for outcome in await asyncio.gather(*fetches)] == ["ok"] * 5
    assert site.most_active == 2


async def test_a_busy_origin_gives_up_its_waiters_and_holds_up_no_other(start, site):
    site.hold("/slow")
    fetcher = start(origin_at_once=1, origin_wait_seconds=0.1, robots=False)
    slow = asyncio.create_task(fetcher.fetch(site.url("slow")))
    await eventually(lambda: site.active)

    assert (await fetcher.fetch(site.url("page"))).code == "origin_throttled"
    assert (await fetcher.fetch(site.url("page", host="other.test"))).ok

    slow.cancel()
    await asyncio.wait([slow])
    assert (await fetcher.fetch(site.url("page"))).ok


async def test_a_short_retry_after_is_waited_for_and_told(start, site, clock):
    site.serve("/page", status=429, headers={"Retry-After": "20"}, times=1)

    outcome = await skipping_waits(clock, start().fetch(site.url("page")))

    assert [attempt.status for attempt in outcome.attempts] == [429, 200]
    assert 10 < outcome.attempts[1].waited_seconds <= 20


async def test_a_long_retry_after_binds_everybody_across_restarts(start, site, clock, either_db):
    site.serve("/page", status=503, headers={"Retry-After": "600"}, times=1)
    told = await start(database=either_db, robots=False).fetch(site.url("page"))
    restarted = start(database=either_db)

    assert (told.code, told.status) == ("origin_throttled", 503)
    for asked_for in (False, True):
        assert (await restarted.fetch(site.url("page"), asked_for=asked_for)).code == "origin_throttled"
    assert site.paths == ["/page"]

    clock.advance(seconds=600)
    assert (await restarted.fetch(site.url("page"))).ok


@pytest.mark.parametrize("older", [{"status": 200}, {"status": 429, "headers": {"Retry-After": "0"}}])
async def test_an_older_reply_does_not_shorten_a_pause(start, site, older):
    site.serve("/older", **older)
    site.serve("/newer", status=429, headers={"Retry-After": "600"})
    site.hold("/older")
    fetching = asyncio.create_task(start(robots=False).fetch(site.url("older")))
    await eventually(lambda: site.active)
    await start(robots=False).fetch(site.url("newer"))

    site.release()
    await fetching

    assert (await start().fetch(site.url("page"))).code == "origin_throttled"


async def test_one_overloaded_page_is_retried_twice_and_leaves_its_site_readable(start, site, clock):
    fetcher = start()

    outcome = await skipping_waits(clock, fetcher.fetch(site.url("bad/status?code=503")))

    assert (outcome.code, [attempt.status for attempt in outcome.attempts]) == ("http_error", [503] * 3)
    assert (await skipping_waits(clock, fetcher.fetch(site.url("page")))).ok


async def test_a_site_that_keeps_refusing_is_left_alone(start, site, clock):
    fetcher = start()

    for _ in range(5):
        outcome = await skipping_waits(clock, fetcher.fetch(site.url("bad/status?code=429")))

    assert [attempt.code for attempt in outcome.attempts] == ["origin_throttled"]
    assert len(site.pages) == 7
