import asyncio
import io
import logging

import pytest

from adapters.outbound import Delivered, Refused, RetryLater
from config.logs import configure_logs
from config.secrets import Secrets
from tests.adapters.rig import running, send, until_up, words
from tests.fakes.platform import Fault
from tests.support.waiting import eventually


@pytest.fixture
def logs(restored_logging):
    """Everything that the product would log at its most talkative, even if it knew none of its secrets."""
    configure_logs(Secrets(), level="debug", as_json=False)
    logging.root.handlers[0].setStream(written := io.StringIO())
    return written


def leaks(fake, *texts):
    secrets = (*fake.tokens, fake.wrong_token)
    return [line for text in texts for line in text.split("\n") if any(each in line for each in secrets)]


async def until_down(adapter, clock):
    await eventually(lambda: adapter.health().inbound.state == "down", tick=lambda: clock.advance(seconds=2))
    return adapter.health().inbound.why


async def test_a_wrong_token_is_named_with_its_variable_and_never_shown(fake, clock, recorder, logs):
    async with running(fake, clock, recorder, token=fake.wrong_token, wait=False) as adapter:
        why = await until_down(adapter, clock)
        result = await send(adapter, words("An alert"), fake.public)
        assert (result, adapter.health().outbound.state) == (Refused("credentials", result.why), "down")
        findings = await adapter.diagnose([], live=True)
    told = [why, result.why, next(each.detail for each in findings if each.verdict == "failed")]
    told = [phrase.render(language) for phrase in told for language in ("en", "ar")]
    assert all(f"{fake.platform.upper()}_BOT_TOKEN" in each for each in told)

    assert "platform is down" in logs.getvalue()
    assert leaks(fake, logs.getvalue(), *told) == []


async def test_a_platform_that_is_down_at_the_start_is_joined_when_it_returns(fake, clock, recorder):
    await fake.stop()
    async with running(fake, clock, recorder, wait=False) as adapter:
        assert "Could not connect" in str(await until_down(adapter, clock))
        await fake.start()
        await until_up(fake, adapter, clock)
        await (await fake.command("/research deep Back again?")).acknowledgement()


async def test_an_outage_shows_in_health_and_ends_without_a_restart(logs, fake, listening, recorder, clock):
    await fake.stop()
    if not fake.is_calling:
        await until_down(listening, clock)
    await asyncio.sleep(0.05)  # or a kept connection, not yet seen to be closed, makes the send uncertain
    assert isinstance(await send(listening, words("An alert"), fake.public), RetryLater)
    assert listening.health().outbound.state == "down"

    await fake.start()
    await until_up(fake, listening, clock)
    await (await fake.command("/research deep Back again?")).acknowledgement()
    assert isinstance(await send(listening, words("An alert"), fake.public), Delivered)
    assert (listening.health().outbound.state, len(fake.messages())) == ("up", 1)
    assert leaks(fake, logs.getvalue()) == []


async def test_commands_still_arrive_while_sending_fails(fake, listening):
    fake.fail("create", Fault.SERVER_ERROR)
    await send(listening, words("An alert"), fake.public)
    await (await fake.command("/research deep Still there?")).acknowledgement()
    health = listening.health()
    assert (health.inbound.state, health.outbound.state) == ("up", "down")


async def test_a_diagnosis_finds_the_closed_chat_and_disturbs_nothing(fake, listening, sender):
    def failed(findings):
        return [str(each.detail) for each in findings if each.verdict == "failed"]

    assert failed(await sender.diagnose([fake.public], live=False)) == []
    [closed] = failed(await sender.diagnose([fake.public, fake.not_joined], live=True))
    assert fake.not_joined.chat in closed
    await (await fake.command("/research deep Still there?")).acknowledgement()
    assert fake.messages() == []


async def test_stopping_leaves_no_task_behind_and_can_be_repeated(fake, clock, recorder):
    before = asyncio.all_tasks()
    await fake.adapter(clock).stop()
    async with running(fake, clock, recorder) as adapter:
        await send(adapter, words("An alert"), fake.public)
    await adapter.stop()
    await fake.stop()
    if left := asyncio.all_tasks() - before:
        await asyncio.wait(left, timeout=10)
    assert asyncio.all_tasks() - before == set()
