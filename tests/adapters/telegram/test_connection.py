import aiohttp
import pytest

from adapters.outbound import Target
from config.addresses import Address
from config.logs import configure_logs
from config.secrets import Secrets
from tests.adapters.rig import Recorder, running, words
from tests.fakes.platform import Fault
from tests.support.waiting import eventually

by_webhook = pytest.mark.parametrize("mode", ["webhook"])
ELSEWHERE = "https://other.example/hook"


async def trouble(adapter, clock=None):
    skip = clock and (lambda: clock.advance(seconds=20))
    return str(await eventually(lambda: adapter.health().inbound.why, tick=skip))


async def test_a_malformed_token_is_named_and_never_sent(fake, clock, recorder):
    async with running(fake, clock, recorder, wait=False, token="bot" + fake.token) as adapter:
        assert "is not a bot token" in await trouble(adapter)
        refusal = await adapter.send(adapter.render(words("Hello"))[0], Target(fake.public), "key")
        [finding] = await adapter.diagnose([], live=False)
    assert (refusal.cause, finding.verdict, fake.calls) == ("credentials", "failed", {})


async def test_a_token_revoked_later_takes_both_sides_down(fake, listening):
    fake.fail("getUpdates", Fault.REVOKED_TOKEN)
    await fake.command("/research why")
    assert "TELEGRAM_BOT_TOKEN" in await trouble(listening)
    assert listening.health().outbound.state == "down"


async def test_a_second_poller_is_reported_until_it_leaves(fake, listening, clock, recorder):
    await eventually(lambda: len(fake.updates.offsets) == 2)
    async with running(fake, clock, Recorder(), wait=False):
        assert "Another program" in await trouble(listening)
    event = await fake.command("/research why")
    await eventually(lambda: event.acknowledgements, tick=lambda: clock.advance(seconds=5))
    assert (listening.health().inbound.state, len(recorder.stored)) == ("up", 1)


async def test_a_webhook_left_over_is_removed_but_one_set_later_is_reported(fake, clock, recorder):
    fake.updates.webhook_url = ELSEWHERE
    waiting = await fake.command("/research why")
    async with running(fake, clock, recorder) as adapter:
        await waiting.acknowledgement()
        fake.updates.set_webhook({"url": ELSEWHERE, "allowed_updates": []})
        assert "Another program" in await trouble(adapter)
        assert adapter.http_routes() == []


async def test_a_poll_that_is_told_to_wait_does(fake, clock, recorder):
    fake.fail("getUpdates", Fault.LONG_RATE_LIMIT)
    async with running(fake, clock, recorder, wait=False) as adapter:
        await trouble(adapter)
        began = clock.monotonic()
        await eventually(lambda: fake.calls["getUpdates"] > 1, tick=lambda: clock.advance(seconds=100))
    assert clock.monotonic() - began > 500


@by_webhook
async def test_the_webhook_takes_only_calls_that_hold_its_secret(fake, listening, recorder):
    chat, secret = {"id": 1001, "type": "private"}, fake.updates.webhook_secret
    update = {"update_id": 1, "message": {"message_id": 1, "chat": chat, "from": {"id": 1001}, "text": "hi"}}

    async def status(given, **body):
        headers = {} if given is None else {"X-Telegram-Bot-Api-Secret-Token": given}
        async with aiohttp.request("POST", fake.updates.webhook_url, headers=headers, **body) as response:
            return response.status

    for wrong in (None, "", secret[:-1], secret + "0", "سر", fake.token):
        assert await status(wrong, json=update) == 401
    assert await status(secret, data=b"\xff{") == 400
    assert await status(secret, json=[1]) == 200
    assert recorder.offered == []
    assert await status(secret, json=update) == 200
    assert len(recorder.stored) == 1


@by_webhook
async def test_the_secret_is_the_one_set_or_else_follows_from_the_token(fake, clock, recorder):
    secrets = []
    for secret in (None, None, "my-own_1"):
        async with running(fake, clock, recorder, secret=secret):
            secrets.append(fake.updates.webhook_secret)
    assert secrets[0] == secrets[1] != secrets[2] == "my-own_1"
    assert fake.token.partition(":")[2] not in secrets[0]
    assert fake.updates.webhook_url == f"{fake.gateway_url}/telegram/webhook"


@by_webhook
@pytest.mark.parametrize(
    ("options", "mend"),
    [
        ({"server": {}}, "Set `server.public_url`, or"),
        ({"server": {"public_url": "http://bot.example"}}, "public https address"),
        ({"secret": "p@ssword"}, "`TELEGRAM_WEBHOOK_SECRET` may hold only"),
    ],
)
async def test_a_webhook_that_cannot_be_set_says_why_and_alerts_still_go_out(
    fake, clock, recorder, options, mend
):
    async with running(fake, clock, recorder, wait=False, **options) as adapter:
        assert mend in await trouble(adapter)
        assert adapter.health().outbound.state == "up"


@by_webhook
async def test_a_webhook_that_telegram_cannot_reach_shows_in_health(fake, clock, recorder):
    async with running(fake, clock, recorder, server={"public_url": f"{fake.url}/wrong/"}) as adapter:
        await fake.command("/research why")
        await eventually(lambda: "last_error_date" in fake.updates.webhook_info())
        assert "Wrong response from the webhook: 404" in await trouble(adapter, clock)


@by_webhook
async def test_a_removed_webhook_is_set_again_but_another_program_s_is_left(fake, listening, clock):
    ours, fake.updates.webhook_url = fake.updates.webhook_url, ""
    await eventually(lambda: fake.updates.webhook_url == ours, tick=lambda: clock.advance(seconds=20))
    fake.updates.webhook_url = ELSEWHERE
    assert "another address" in await trouble(listening, clock)
    assert fake.updates.webhook_url == ELSEWHERE


async def test_a_diagnosis_names_what_is_wrong_with_each_destination(fake, sender):
    fake.chat(fake.private).status = "restricted"
    fake.chat(fake.channel).status = "member"
    new = await fake.migrate(announce=[])
    expected = {
        fake.topic: "can reach",
        fake.direct: "can reach",
        fake.private: "lacks a right",
        fake.channel: "make it an admin",
        fake.basic_group: str(new),
        Address("telegram", fake.public.chat, "9"): "has no topics",
        Address("telegram", "-404"): "the id is wrong",
    }
    token, inbound, *findings = await sender.diagnose(list(expected), live=True)
    assert (token.verdict, inbound.verdict) == ("ok", "ok")
    for finding, said in zip(findings, expected.values(), strict=True):
        assert said in str(finding.detail)
        assert (finding.verdict == "ok") == (said == "can reach")
    assert all(method.startswith("get") and method != "getUpdates" for method in fake.calls)


@by_webhook
async def test_a_diagnosis_tells_where_the_webhook_leads(fake, listening):
    verdicts = []
    for url in (fake.updates.webhook_url, "", ELSEWHERE):
        fake.updates.webhook_url = url
        verdicts.append((await listening.diagnose([], live=True))[1].verdict)
    assert verdicts == ["ok", "warning", "failed"]


async def test_an_error_page_that_repeats_the_address_leaks_no_token(fake, sender, restored_logging, capsys):
    configure_logs(Secrets(telegram_bot_token=fake.token), level="debug", as_json=False)
    fake.fail("create", lambda: aiohttp.web.Response(status=500, text=f"No route to /bot{fake.token}/send"))
    result = await sender.send(sender.render(words("Hello"))[0], Target(fake.public), "key")
    logs = capsys.readouterr().err
    assert "No route" in logs
    assert fake.token.partition(":")[2] not in f"{result!r} {sender.health()!r} {logs}"
