from contextlib import aclosing

import pytest

from acquisition.paid.balances import Balances
from config.secrets import Secrets
from config.settings import Settings
from storage import providers
from tests.fakes.models import Error


async def findings(rig, *, live):
    return [(each.verdict, str(each.detail)) for each in await rig.models.diagnose(live=live)]


async def test_having_no_model_is_no_fault(start):
    [(verdict, detail)] = await findings(await start({}), live=True)
    assert verdict == "ok"
    assert "No model is set up" in detail


@pytest.mark.parametrize(
    ("endpoint", "verdict", "words"),
    [
        ({}, "ok", "32000 tokens"),
        ({"key_variable": "FAKE_KEY"}, "failed", "Set `FAKE_KEY`"),
        ({"context_window": None}, "warning", "held to 4096 tokens"),
        ({"base_url": "https://models.example/v1"}, "failed", "`[prices]`"),
    ],
)
async def test_the_settings_are_checked_without_a_call(compatible, start, endpoint, verdict, words):
    [found] = await findings(await start(compatible.settings(**endpoint), run_model="none"), live=False)
    assert (found[0], compatible.requests) == (verdict, [])
    assert words in found[1]


async def test_a_live_check_asks_each_model(fake, start):
    fake.script = lambda asked: {"ready": True} if asked.model == "model" else Error("not_found")
    rig = await start(fake.settings() | {"models": {"default": "fake/model", "writer": "fake/modle"}})
    works, misspelt = await findings(rig, live=True)
    assert (works[0], misspelt[0]) == ("ok", "failed")
    assert "The model does not exist." in misspelt[1]


@pytest.mark.parametrize(
    ("key", "left", "stored"),
    [("right", 7.5, 7.5), ("right", 0, 0), ("right", None, None), ("wrong", 7.5, None)],
)
async def test_openrouters_balance_is_stored_only_when_it_is_known(
    compatible, start, db, clock, key, left, stored
):
    compatible.key, compatible.balance = "right", left
    endpoint = compatible.endpoint(key_variable="FAKE_KEY")
    rig = await start(
        {"endpoints": {"openrouter": endpoint, "other": endpoint}}, environment={"FAKE_KEY": key}
    )
    async with aclosing(Balances(Settings(), Secrets(), db, clock)) as balances:
        for source in rig.models.balance_sources:
            balances.add(source)
        await balances.refresh_now()
    assert [(each.name, each.balance) for each in await db.read(providers.all_known)] == [
        ("openrouter", stored)
    ]
