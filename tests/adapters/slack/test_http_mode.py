import aiohttp
import pytest

from tests.adapters.rig import running
from tests.fakes.slack.delivery import call_gateway, signed
from tests.support.waiting import eventually


@pytest.fixture
def mode():
    return "http"


@pytest.fixture
def command(slack):
    ids = {"team_id": slack.team, "user_id": slack.member.user, "channel_id": "D1", "trigger_id": "1.2"}
    return slack.event(
        "slash_commands", {"command": "/research", "text": "Why?", **ids}, slack.member, slack.direct
    )


def altered(request):
    return request | {"data": request["data"].replace("Why", "How")}


@pytest.mark.parametrize(
    "request_for",
    [
        lambda event: signed(event, secret="another secret"),
        lambda event: signed(event, age=400),
        lambda event: signed(event, age=-400),
        lambda event: altered(signed(event)),
        lambda event: {"data": signed(event)["data"]},
        lambda event: (
            signed(event) | {"headers": {"X-Slack-Request-Timestamp": "soon", "X-Slack-Signature": "é"}}
        ),
    ],
    ids=["wrong secret", "stale", "from the future", "altered", "unsigned", "malformed"],
)
async def test_a_request_without_a_good_signature_starts_nothing(
    slack, listening, recorder, command, request_for
):
    assert await call_gateway(slack, command, request_for(command)) == 401
    assert (recorder.offered, listening.health().inbound.state) == ([], "up")


async def test_a_replayed_request_starts_nothing_twice(slack, listening, recorder, command):
    request = signed(command)
    assert [await call_gateway(slack, command, request) for _ in range(2)] == [200, 200]
    assert len(recorder.stored) == 1


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"\xff\xfe", b"payload=7", b"payload=%5B", b'{"event": 7, "user": 7}', b'{"a":' * 5000],
    ids=lambda body: repr(body[:12]),
)
async def test_a_body_that_makes_no_sense_is_refused_plainly(slack, listening, recorder, command, body):
    assert await call_gateway(slack, command, {"data": body}) in (400, 401)
    assert recorder.offered == []


async def test_a_command_that_was_not_stored_gets_a_server_error(slack, listening, recorder, command):
    recorder.broken = True
    assert await call_gateway(slack, command, signed(command)) == 500


async def test_slack_can_verify_the_address(slack, listening):
    check = slack.event("events_api", {"type": "url_verification", "challenge": "c4"}, None, None)
    url = slack.manifest["settings"]["event_subscriptions"]["request_url"]
    async with aiohttp.ClientSession() as session, session.post(url, **signed(check)) as response:
        assert await response.json() == {"challenge": "c4"}


async def test_no_command_is_taken_that_could_never_be_answered(slack, clock, recorder, command):
    async with running(slack, clock, recorder, token=slack.wrong_token, wait=False) as adapter:
        await eventually(lambda: adapter.health().inbound.state == "down")
        assert await call_gateway(slack, command, signed(command)) == 503
    assert recorder.offered == []
