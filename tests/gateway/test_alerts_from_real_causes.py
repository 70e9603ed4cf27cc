"""Events that other tests raise by hand, here caused in a whole gateway and in private."""

import random

import pytest

from storage.runs import life, queries
from storage.runs.model import Finished
from tests.fakes.models import Error, FakeOpenAI
from tests.fakes.models.sensible import sensible
from tests.gateway.talking import QUESTION, held_run, pressed, report, run_id, told
from tests.support.gateway import as_a_process, environment
from tests.support.runs import new_run
from tests.support.waiting import eventually

pytestmark = pytest.mark.thorough


def routed(chat, events="*"):
    return f'[[routes]]\nname = "ops"\nto = "{chat.private}"\nevents = "{events}"\n'


async def alerts(gateway, chat):
    """What the route's chat holds after two more checks, either of which might raise something again."""
    await gateway.monitor.check()
    await gateway.monitor.check()
    await gateway.outbox.settled(chat.platform)
    return [each.text for each in chat.messages(chat.private)]


@pytest.fixture
async def model(stack):
    return await stack.enter_async_context(FakeOpenAI(sensible))


def using(model):
    return f'models.default = "fake/model"\nendpoints.fake.base_url = "{model.endpoint()["base_url"]}"\n'


async def test_a_gate_and_its_cancellation_are_bare_facts(start, slack, site, model):
    gateway = await start(slack, file=using(model) + routed(slack))
    await slack.command(f"/research brief {QUESTION} {site.url('/tarn')} web:off plan:on", chat=slack.direct)
    run = run_id(await slack.message_with("waits for", slack.private))
    await gateway.monitor.check()
    await told(slack, f"/footnotes cancel {run}", chat=slack.direct)
    assert await alerts(gateway, slack) == [
        f"🔹 Run {run} waits for its plan to be approved.",
        f"🔹 Run {run} was cancelled.",
    ]


async def test_a_page_that_does_not_come_is_a_stall(start, slack, site, clock):
    gateway = await start(slack, file="monitor.stall_seconds = 30\n" + routed(slack, "run.*"))
    root = await held_run(slack, site, chat=slack.direct)
    await eventually(lambda: "/tarn" in site.paths)
    clock.advance(seconds=31)
    [stall] = await alerts(gateway, slack)
    assert stall.startswith(f"⚠️ Run {run_id(root)} has made no progress")
    assert "Tarn" not in stall
    await pressed(slack, "Cancel", root)


async def test_a_run_that_a_kill_cut_off_is_told_once(start, tmp_path, slack, site):
    async with as_a_process(tmp_path, environment(tmp_path, slack)):
        await slack.until_connected()
        run = run_id(await held_run(slack, site, chat=slack.direct))
        await eventually(lambda: "/tarn" in site.paths)
    await eventually(lambda: not slack.connected)
    gateway = await start(slack, file="runs.auto_resume = false\n" + routed(slack, "run.*"))
    assert await alerts(gateway, slack) == [
        f"⚠️ Run {run} was interrupted, and waits for someone to resume it."
    ]


async def test_a_model_s_refusal_reaches_a_route_without_the_words_that_repeat_the_question(
    start, slack, site, model
):
    model.script = Error("bad_key", f"This key may not ask: {QUESTION}")
    trusted = f'[[routes]]\nname = "all"\nto = "{slack.admin.direct}"\ninclude_private = true\n'
    gateway = await start(slack, file=using(model) + routed(slack) + trusted)
    await report(slack, site, chat=slack.direct)
    told_of = await alerts(gateway, slack)
    assert [text.splitlines()[0] for text in told_of if "Provider" in text] == [
        "❌ Provider fake refuses its key."
    ]
    assert sum(text.endswith("ended with a partial result.") for text in told_of) == 1
    assert "Tarn" not in "".join(told_of)
    in_full = (await slack.message_with("refuses its key", slack.admin.direct)).text
    assert ("fake/model did not accept the key" in in_full, "Tarn" in in_full) == (True, False)


async def test_a_platform_that_cannot_be_reached_is_told_on_another(start, slack, telegram, clock):
    gateway = await start(slack, telegram, file=routed(slack, "adapter.*"))
    adapter = gateway.app.services.adapters["telegram"]
    await telegram.stop()
    await eventually(lambda: adapter.health().inbound.state == "down")
    await gateway.monitor.check()
    clock.advance(seconds=30)
    assert len(await alerts(gateway, slack)) == 1
    await telegram.start()
    await eventually(lambda: adapter.health().inbound.state == "up", tick=lambda: clock.advance(seconds=1))
    assert [text.splitlines()[0] for text in await alerts(gateway, slack)] == [
        "⚠️ The connection to Telegram is down.",
        "🔹 The connection to Telegram works again.",
    ]


async def test_reports_that_fill_their_allowance_are_one_warning(start, slack):
    def store_a_large_report(tx):
        ending = Finished(random.Random(1).randbytes(960_000), "Large.", 1)
        life.end(tx, life.create(tx, new_run()), ending)
        return queries.bytes_used(tx)

    gateway = await start(slack, file="storage.reports_mib = 1\n" + routed(slack, "storage.*"))
    assert await alerts(gateway, slack) == []
    assert await gateway.app.database.write(store_a_large_report) < 2**20
    [warning] = await alerts(gateway, slack)
    assert "reports is nearly full" in warning


async def test_a_library_that_was_begun_in_private_is_not_named_when_it_is_nearly_full(
    start, slack, site, monkeypatch
):
    monkeypatch.setattr("gateway.operating.allowance.LIBRARY_ALLOWANCE", 100)
    gateway = await start(slack, file=routed(slack, "storage.*"))
    await slack.command(f"/crawl {site.url('/tarn')} pages:1 into:merger", chat=slack.direct)
    await slack.message_with("in the library merger", slack.direct)
    [warning] = await alerts(gateway, slack)
    assert ("nearly full" in warning, "merger" in warning) == (True, False)


async def test_a_chat_that_watches_a_run_gets_its_result_and_no_alert_besides(start, slack, site):
    gateway = await start(slack, file=routed(slack, "run.*"))
    run = run_id(await held_run(slack, site))
    await told(slack, f"/watch {run}", chat=slack.private)
    site.release()
    await slack.message_with("41 metres", slack.private)
    assert not any(text.startswith("🔹") for text in await alerts(gateway, slack))
    assert "no second copy" in (await told(slack, f"/footnotes receipts {run}", user=slack.admin)).text
