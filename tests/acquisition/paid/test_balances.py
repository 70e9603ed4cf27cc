from types import SimpleNamespace

import pytest


async def test_a_balance_is_asked_for_every_quarter_hour_and_a_restart_adds_none(start, fakes, stored, clock):
    async def asked_after(**wait):
        clock.advance(**wait)
        await (await start(readers="firecrawl")).balances.refresh_due()
        return len(fakes.firecrawl.requests)

    assert [await asked_after(minutes=minutes) for minutes in (0, 0, 13, 2)] == [1, 1, 1, 2]
    state = (await stored.states())["firecrawl"]
    assert (state.balance, state.unit) == (500, "credits")


async def test_after_use_a_balance_is_asked_for_again_but_at_most_once_a_minute(
    start, fakes, clock, either_db
):
    web = await start("tavily", database=either_db)

    async def asked_after(**wait):
        clock.advance(**wait)
        await web.balances.refresh_due()
        return fakes.tavily.paths.count("/usage")

    await web.balances.refresh_due()
    await web.search("neap tide")

    assert [await asked_after(seconds=seconds) for seconds in (0, 60, 120)] == [1, 2, 2]


@pytest.mark.parametrize(
    ("key_limit", "plan_limit", "left"),
    [(None, 1000, 500), (530, 1000, 30), (400, None, 0), (None, None, None)],
)
async def test_tavilys_balance_is_under_the_nearer_limit(start, fakes, stored, key_limit, plan_limit, left):
    fakes.tavily.key_limit, fakes.tavily.plan_limit = key_limit, plan_limit

    [finding] = await (await start("tavily")).balances.refresh_now()

    assert (await stored.states())["tavily"].balance == left
    assert finding.verdict == ("ok" if left == 500 else "warning")


async def test_a_low_balance_is_a_warning_with_its_mend(start, fakes):
    fakes.firecrawl.balance = 100
    [finding] = await (await start(readers="firecrawl")).balances.diagnose(live=True)
    assert finding.verdict == "warning"
    assert str(finding.detail).startswith("Credits left: 100. That is low.")


async def test_a_failed_refresh_leaves_the_old_balance_with_its_age(start, fakes, stored):
    web = await start("tavily", "firecrawl")
    await web.balances.refresh_now()
    before = (await stored.states())["firecrawl"]
    fakes.firecrawl.fault = "outage"

    findings = await web.balances.refresh_now()

    assert [(each.subject, each.verdict) for each in findings] == [("tavily", "ok"), ("firecrawl", "failed")]
    after = (await stored.states())["firecrawl"]
    assert (after.balance, after.balance_at) == (before.balance, before.balance_at)


async def test_a_diagnosis_lists_those_that_cannot_warn_and_asks_only_when_live(start, fakes):
    web = await start("brave, tavily, arxiv", "jina")

    findings = await web.balances.diagnose(live=False)

    assert {each.subject: each.verdict for each in findings} == {
        "tavily": "ok",
        "brave": "warning",
        "jina": "warning",
    }
    assert fakes.tavily.requests == []
    assert "500" in str((await web.balances.diagnose(live=True))[0].detail)


async def test_a_further_source_is_refreshed_like_the_others(start, stored):
    async def balance():
        return 7.5

    web = await start()
    web.balances.add(SimpleNamespace(name="openrouter", unit="usd", balance=balance))

    await web.balances.refresh_due()

    assert (await stored.states())["openrouter"].balance == 7.5
