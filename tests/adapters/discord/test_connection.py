import threading

import pytest
from aiohttp import web

from adapters.discord.logins import SESSIONS_AT_ONCE, LoginAllowance
from tests.adapters.rig import Recorder, running, until_up
from tests.fakes.discord import FakeDiscord
from tests.fakes.platform import Fault
from tests.support.waiting import eventually


async def trouble(adapter, tick=None):
    return str(await eventually(lambda: adapter.health().inbound.why, tick=tick))


@pytest.mark.parametrize("how", ["op 7", "op 9, resumable", "close 4000", "close 1000", "cut"])
async def test_a_dropped_session_is_resumed_with_what_it_missed(discord, listening, clock, recorder, how):
    await (await discord.command("/footnotes help")).acknowledgement()
    match how.split():
        case ["op", "7"]:
            discord.gateway.ask_to_reconnect()
        case ["op", *_]:
            discord.gateway.invalidate_session(resumable=True)
        case ["close", code]:
            await discord.gateway.close(int(code))
        case _:
            discord.gateway.cut()
    await discord.say("meanwhile")
    await until_up(discord, listening, clock)
    assert (await recorder.inbound(2)).content.text == "meanwhile"
    assert (len(recorder.offered), discord.gateway.identifies, discord.gateway.resumes) == (2, 1, 1)


@pytest.mark.parametrize("close_code", [None, 4009])
async def test_a_lost_session_is_replaced_at_the_same_host(discord, listening, clock, close_code):
    if close_code:
        await discord.gateway.close(close_code)
    else:
        discord.gateway.invalidate_session()
    await until_up(discord, listening, clock)
    await (await discord.command("/footnotes help")).acknowledgement()
    assert (discord.gateway.identifies, discord.gateway.resumes) == (2, 0)


async def test_a_socket_that_answers_no_heartbeat_is_replaced(discord, clock, recorder):
    discord.gateway.heartbeat_ms = 300
    async with running(discord, clock, recorder):
        discord.gateway.heartbeat_ms = 41_250
        discord.gateway.fall_silent()
        await discord.say("meanwhile")
        await eventually(lambda: recorder.stored, tick=lambda: clock.advance(seconds=1))
        assert discord.gateway.resumes >= 1


@pytest.mark.parametrize(
    ("code", "mend"), [(4004, "DISCORD_BOT_TOKEN"), (4014, "Bot page"), (4011, "sharding")]
)
async def test_a_fatal_close_is_reported_and_never_retried(discord, clock, recorder, code, mend):
    discord.gateway.refuse_with = code
    async with running(discord, clock, recorder, wait=False) as adapter:
        assert mend in await trouble(adapter)
        clock.advance(hours=1)
        await adapter.diagnose([discord.public], live=True)
        assert discord.gateway.identifies == 1


async def test_a_token_that_is_reset_ends_the_session_for_good(discord, listening):
    await discord.gateway.close(4004)
    assert "DISCORD_BOT_TOKEN" in await trouble(listening)
    assert discord.gateway.resumes == 0


async def test_connections_that_never_last_count_as_trouble(discord, listening, clock):
    def drop_and_wait():
        if discord.gateway.connected:
            discord.gateway.ask_to_reconnect()
        clock.advance(seconds=1)

    assert "keeps closing" in await trouble(listening, tick=drop_and_wait)
    assert discord.gateway.identifies == 1


async def test_a_wrong_token_is_reported_before_any_socket_is_opened(discord, clock, recorder):
    async with running(discord, clock, recorder, wait=False, token=discord.wrong_token) as adapter:
        assert "DISCORD_BOT_TOKEN" in await trouble(adapter)
        assert adapter.health().outbound.state == "down"
    assert discord.requests == ["GET /users/@me"]


async def test_an_outage_shows_and_passes(discord, listening, clock):
    await discord.stop()
    assert "discord.api_url" in await trouble(listening, tick=lambda: clock.advance(seconds=1))
    await discord.start()
    await until_up(discord, listening, clock)


async def test_an_interactions_endpoint_is_named_as_the_trouble(discord, clock, recorder):
    discord.application["interactions_endpoint_url"] = "https://old.example/hook"
    async with running(discord, clock, recorder, wait=False) as adapter:
        assert "Interactions Endpoint URL" in await trouble(adapter)


@pytest.mark.parametrize("fault", [lambda: web.Response(status=404), Fault.HTML])
async def test_an_api_that_names_no_socket_is_asked_for_one_on_its_own_host(discord, clock, recorder, fault):
    discord.fail("gateway", fault, times=99)
    async with running(discord, clock, recorder):
        await (await discord.command("/footnotes help")).acknowledgement()


async def test_two_adapters_in_one_process_each_keep_to_their_own_api(discord, listening, clock, recorder):
    async with FakeDiscord() as other, running(other, clock, others := Recorder()):
        await (await discord.command("/footnotes help")).acknowledgement()
        await (await other.command("/research deep why")).acknowledgement()
    assert [each.content.name for each in recorder.stored + others.stored] == ["footnotes", "research"]


async def test_stopping_ends_the_heartbeat(discord, listening):
    await listening.stop()
    await eventually(lambda: not any("keep-alive" in each.name for each in threading.enumerate()))


async def test_a_crash_loop_stays_under_a_thousand_logins_a_day(clock, recorder):
    end, waits = clock.monotonic() + 86_400, []
    while clock.monotonic() < end:
        allowance = LoginAllowance(recorder, clock)
        waits.append(await allowance.wait_needed())
        clock.advance(seconds=waits[-1])
        await allowance.spend()
    assert waits[:SESSIONS_AT_ONCE] == [0] * SESSIONS_AT_ONCE
    assert len(waits) < 800


async def test_a_clock_set_back_costs_one_wait_at_most(clock, recorder):
    await LoginAllowance(recorder, clock).spend()
    clock.advance(days=-365)
    assert await LoginAllowance(recorder, clock).wait_needed() <= 120


async def test_the_logins_of_earlier_processes_hold_back_the_next(discord, clock, recorder):
    for _ in range(SESSIONS_AT_ONCE - 1):
        await LoginAllowance(recorder, clock).spend()
    async with running(discord, clock, recorder, wait=False):
        await eventually(lambda: discord.connected)
    async with running(discord, clock, recorder, wait=False) as adapter:
        assert "1,000 logins" in await trouble(adapter)
        assert discord.gateway.identifies == 1
        await until_up(discord, adapter, clock)


async def test_the_last_sessions_that_discord_allows_are_not_spent(discord, clock, recorder):
    discord.sessions_left = 1
    async with running(discord, clock, recorder, wait=False) as adapter:
        assert "60 min" in await trouble(adapter)
        assert discord.gateway.identifies == 0
