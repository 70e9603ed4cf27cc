import asyncio
import json

import aiohttp
import pytest
from structlog.testing import capture_logs
from typer.testing import CliRunner

from gateway.cli import cli, running
from tests.fakes.platform import Fault
from tests.gateway.talking import QUESTION
from tests.support.gateway import ADMIN_TOKEN, environment
from tests.support.waiting import eventually


@pytest.fixture
async def call(start, stack, telegram):
    gateway = await start(
        telegram, file=f'[[routes]]\nname = "file"\nto = "{telegram.private}"\nevents = "storage.*"'
    )
    headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
    session = await stack.enter_async_context(
        aiohttp.ClientSession(f"{gateway.url}/api/v1/", headers=headers)
    )

    async def call(method, path, status=200, **body):
        async with session.request(method, path, json=body if method == "POST" else None) as response:
            assert status in (None, response.status), await response.text()
            return await response.json(content_type=None)

    return call


async def settled(call, receipt):
    async def probe():
        now = await call("GET", f"receipts/{receipt['id']}")
        return now["state"] != "requested" and now

    return await eventually(probe)


async def test_a_stored_webhook_applies_at_once_and_its_url_is_never_shown(call, site):
    site.serve("/a-secret-path", "")
    await call(
        "POST", "routes", 201, name="hook", to=f"webhook:{site.url('/a-secret-path')}", events=["run.*"]
    )
    run = await call("POST", "runs", 202, question=QUESTION)
    await eventually(lambda: site.paths == ["/a-secret-path"])
    routes, receipts = await call("GET", "routes"), await call("GET", "receipts?route=hook")
    assert [(each["name"], each["source"]) for each in routes["items"]] == [
        ("file", "file"),
        ("hook", "stored"),
    ]
    assert "a-secret-path" not in json.dumps([routes, receipts])
    [alert] = (await call("GET", "alerts"))["items"]
    assert (alert["event"], alert["run"], alert["id"]) == (
        "run.failed",
        run["id"],
        receipts["items"][0]["alert"],
    )

    silence = await call("POST", "silences", 201, duration="2h", routes=["hook"], reason="an upgrade")
    assert (await call("GET", "silences"))["items"] == [silence]
    verdicts = (await call("GET", f"routes/explain?event=run.failed&run={run['id']}"))["items"]
    assert [(each["route"], each["sent"]) for each in verdicts] == [("hook", False), ("file", False)]
    await call("DELETE", f"silences/{silence['id']}", 204)
    await call("DELETE", "routes/hook", 204)

    await call("DELETE", "routes/hook", 404)
    await call("DELETE", "routes/file", 409)
    await call("POST", "routes", 409, name="File", to="terminal")
    await call("POST", "routes", 422, name="a\0b", to="terminal")
    await call("POST", "silences", 422, routes=["file"])
    await call("GET", "routes/explain?event=run", 422)


async def test_an_uncertain_delivery_is_an_active_alert_until_it_is_settled(call, telegram):
    ways = (("resend", 202, "delivered"), ("dismiss", 200, "uncertain"), ("mark-delivered", 200, "delivered"))
    for action, status, state in ways:
        telegram.fail("create", Fault.DROP)
        receipt = await settled(call, await call("POST", "routes/file/test", 202))
        assert receipt["state"] == "uncertain"
        assert len((await call("GET", "alerts?active=true"))["items"]) == 1
        await telegram.message_with(receipt["id"], telegram.admin.direct)
        after = await settled(call, await call("POST", f"receipts/{receipt['id']}/{action}", status))
        assert after["state"] == state
        assert (await call("GET", "alerts?active=true"))["items"] == []
        await call("POST", f"receipts/{receipt['id']}/{action}", 409)


async def test_a_stopped_monitor_fails_readiness(call):
    async def is_ready():
        return (await call("GET", "/readyz", None))["ready"]

    await eventually(is_ready)
    [monitor] = [task for task in asyncio.all_tasks() if task.get_coro().__qualname__ == "Monitor.run"]
    monitor.cancel()
    await asyncio.wait([monitor])
    assert (await call("GET", "/readyz", 503))["checks"]["monitor"] is False


async def test_the_command_line_manages_routes_and_sends_a_test_without_a_gateway(
    telegram, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(running, "configure_logs", lambda *_, **__: None)
    monkeypatch.setattr(running, "_until_signalled", lambda work: work())  # signals need the main thread

    async def footnotes(line, status=0):
        with capture_logs():
            ran = await asyncio.to_thread(CliRunner().invoke, cli, line, env=environment(tmp_path, telegram))
        assert ran.exit_code == status, (ran.output, ran.exception)
        return ran.stdout

    await footnotes(f"routes add ops --to {telegram.public} --severity warning --no-content")
    await footnotes("routes add other --to nowhere", 2)
    silence = json.loads(await footnotes("silence 2h --route ops --json"))
    assert "under a silence" in await footnotes("routes list")
    await footnotes(f"silence --end {silence['id']}")
    assert await footnotes("silence") == ""
    assert "sent at once" in await footnotes("routes explain run.failed")

    telegram.fail("create", Fault.FORBIDDEN)
    refused = json.loads(await footnotes("routes test ops --json", 1))
    assert refused["id"] in await footnotes("receipts --state refused")
    assert "delivered" in await footnotes(f"receipts resend {refused['id']}")
    assert [each.chat for each in telegram.posted] == [telegram.public]
    await footnotes("routes remove ops")
    assert json.loads(await footnotes("routes list --json"))["items"] == []
