import pytest

from adapters.slack.connection import SocketMode
from tests.adapters.rig import running, send, until_up, words
from tests.fakes.platform import LONG_WAIT, Fault
from tests.fakes.slack.workspace import APP_TOKEN, BOT_TOKEN
from tests.support.waiting import eventually

QUESTION = "/research What is a checkpoint?"


async def why_down(adapter):
    await eventually(lambda: adapter.health().inbound.state == "down")
    return str(adapter.health().inbound.why)


async def test_a_disconnect_frame_loses_no_acknowledgement(slack, listening, recorder):
    recorder.may_commit.clear()
    under_way = await slack.command(QUESTION)
    await eventually(lambda: recorder.offered)
    await slack.sockets.ask_to_reconnect()
    following = await slack.command(QUESTION)
    recorder.may_commit.set()
    await under_way.acknowledgement()
    await following.acknowledgement()
    assert (slack.sockets.opened, len(recorder.stored), listening.health().inbound.state) == (2, 2, "up")


async def test_a_silent_socket_is_replaced(slack, clock, recorder):
    async with running(slack, clock, recorder, timeout=3):
        slack.sockets.fall_silent()
        await (await slack.command(QUESTION)).acknowledgement()
    assert slack.sockets.opened > 1


async def test_a_socket_that_keeps_closing_is_reported_and_not_hammered(slack, listening, clock):
    for _ in range(3):
        await slack.until_connected()
        await slack.sockets.ask_to_reconnect()
    assert "keeps closing" in await why_down(listening)
    await until_up(slack, listening, clock)


async def test_a_rate_limit_on_connecting_is_waited_out(slack, clock, recorder):
    slack.fail("apps.connections.open", Fault.LONG_RATE_LIMIT)
    async with running(slack, clock, recorder, wait=False) as adapter:
        await why_down(adapter)
        clock.advance(seconds=LONG_WAIT / 2)
        await send(adapter, words("Time passes"), slack.public)
        assert slack.attempts["apps.connections.open"] == 1
        clock.advance(seconds=LONG_WAIT / 2)
        await slack.until_connected()


async def test_an_app_token_that_is_revoked_later_shows_at_the_next_connection(slack, listening):
    slack.fail("apps.connections.open", Fault.REVOKED_TOKEN)
    await slack.sockets.ask_to_reconnect()
    assert "SLACK_APP_TOKEN" in await why_down(listening)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"SLACK_APP_TOKEN": "xapp-1-A0APP-3333-wrong"}, "refused the app-level token (invalid_auth)"),
        ({"SLACK_APP_TOKEN": BOT_TOKEN}, "`SLACK_APP_TOKEN` holds no app-level token"),
        ({"SLACK_APP_TOKEN": ""}, "Set `SLACK_APP_TOKEN` for Socket Mode, or `SLACK_SIGNING_SECRET`"),
        ({"SLACK_APP_TOKEN": "", "SLACK_SIGNING_SECRET": APP_TOKEN}, "belongs in `SLACK_APP_TOKEN`"),
    ],
)
async def test_with_no_way_in_the_cause_is_told_and_alerts_still_go_out(
    slack, clock, recorder, variables, cause
):
    async with running(slack, clock, recorder, wait=False, **variables) as adapter:
        assert cause in await why_down(adapter)
        await send(adapter, words("An alert"), slack.public)
        assert (len(slack.messages()), adapter.health().outbound.state) == (1, "up")
        assert any(cause in str(each.detail) for each in await adapter.diagnose([], live=True))


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"SLACK_BOT_TOKEN": APP_TOKEN, "SLACK_APP_TOKEN": BOT_TOKEN}, "are swapped"),
        ({"SLACK_BOT_TOKEN": "xoxp-1-2-ausertoken"}, "holds no bot token"),
    ],
)
async def test_a_token_of_the_wrong_kind_is_told_and_never_sent(slack, clock, recorder, variables, cause):
    async with running(slack, clock, recorder, wait=False, **variables) as adapter:
        assert cause in str(adapter.health().inbound.why)
        assert cause in str(adapter.health().outbound.why)
        assert (await send(adapter, words("An alert"), slack.public)).cause == "credentials"
        [finding] = await adapter.diagnose([slack.public], live=True)
    assert (finding.verdict, slack.calls) == ("failed", [])


async def test_a_token_that_comes_back_to_life_needs_no_restart(slack, clock, recorder):
    slack.fail("auth.test", Fault.REVOKED_TOKEN)
    async with running(slack, clock, recorder, wait=False) as adapter:
        assert "SLACK_BOT_TOKEN" in await why_down(adapter)
        assert not slack.connected
        clock.advance(minutes=5)
        await until_up(slack, adapter, clock)


async def test_sending_is_seen_to_recover_with_nothing_to_send(slack, listening, clock):
    slack.fail("create", Fault.SERVER_ERROR)
    await send(listening, words("An alert"), slack.public)
    assert listening.health().outbound.state == "down"
    await eventually(
        lambda: listening.health().outbound.state == "up", tick=lambda: clock.advance(seconds=30)
    )


async def test_variables_meant_for_others_change_nothing(
    slack, clock, recorder, bystander, monkeypatch, tmp_path
):
    oauth = {"SLACK_CLIENT_ID": "1.2", "SLACK_CLIENT_SECRET": "other", "HOME": str(tmp_path)}
    for name, value in {**oauth, "HTTPS_PROXY": bystander.url, "NO_PROXY": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    async with running(slack, clock, recorder):
        await (await slack.command(QUESTION)).acknowledgement()
    assert (len(recorder.stored), bystander.requests, list(tmp_path.iterdir())) == (1, [], [])


async def test_a_listener_that_crashes_does_not_look_healthy(slack, clock, recorder, monkeypatch):
    async def crash(_):
        raise RuntimeError("unforeseen")

    monkeypatch.setattr(SocketMode, "run", crash)
    async with running(slack, clock, recorder, wait=False) as adapter:
        assert "Restart" in await why_down(adapter)


async def test_socket_mode_serves_no_route(sender):
    assert sender.http_routes() == []
