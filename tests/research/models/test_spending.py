import asyncio

import pytest

from research.models import Answer
from storage import providers
from storage.runs import life
from storage.runs.journal import Journal
from storage.spending.model import OverBudget
from tests.fakes.models import Error, Reply, in_turn
from tests.research.models.rig import AT_ONCE, PLAN, PROMPT, Plan, rigged, with_passages
from tests.support.runs import journal_of_new_run
from tests.support.waiting import eventually


def dearest_reply(asked):
    return Reply("Hello.", usage=(len((asked.system + asked.user).encode()), asked.max_tokens))


@pytest.mark.parametrize(
    ("budget", "most", "measure"),
    [
        ("run_usd", 0.05, lambda spent: spent.usd),
        ("person_usd", 0.05, lambda spent: spent.usd),
        ("day_usd", 0.05, lambda spent: spent.usd),
        ("tokens", 5000, lambda spent: spent.input_tokens + spent.output_tokens),
        ("model_calls", 4, lambda spent: spent.calls),
    ],
)
async def test_eight_calls_at_once_fill_a_cap_and_do_not_pass_it(
    either_db, clock, compatible, budget, most, measure
):
    compatible.script, compatible.delay = dearest_reply, 0.05
    values = compatible.settings(price=(10, 10), concurrency=8, context_window=3000) | {
        "budgets": {budget: most}
    }
    async with rigged(either_db, clock, values) as rig:
        runs = [rig.journal]
        if budget in ("person_usd", "day_usd"):
            runs.append(await journal_of_new_run(either_db))
        sessions = [rig.models.session(rig.choice, runs[n % len(runs)]) for n in range(8)]
        asks = (session.ask(str(n), "planner", PROMPT, str) for n, session in enumerate(sessions))
        outcomes = await asyncio.gather(*asks, return_exceptions=True)
    assert sorted(type(each).__name__ for each in outcomes) == ["Answer"] * 4 + ["OverBudget"] * 4
    assert len(compatible.requests) == 4
    assert 0 < sum([measure(await run.spent("model")) for run in runs]) <= most


async def test_calls_that_cost_less_than_they_reserved_make_room_for_those_waiting(
    either_db, clock, compatible
):
    compatible.delay = 0.02
    values = compatible.settings(price=(10, 10), concurrency=8, context_window=3000)
    async with rigged(either_db, clock, values, budget_usd=0.025) as rig:
        answers = await asyncio.gather(*(rig.ask(key=str(n)) for n in range(8)))
    assert [each.value for each in answers] == ["Hello."] * 8
    assert compatible.most_active <= 2


async def test_a_reply_that_reports_no_usage_is_counted_at_its_worst(fake, start):
    fake.script = Reply("Hello.", usage=False)
    rig = await start(fake.settings(price=(0, 100), context_window=3000), budget_usd=0.15)
    await rig.ask()
    assert (await rig.spent()).usd == pytest.approx(0.1)
    with pytest.raises(OverBudget):
        await rig.ask(key="second")


async def test_calls_that_wait_for_their_turn_have_reserved_nothing(compatible, start):
    rig = await start(compatible.settings(price=(1, 1), concurrency=2))
    compatible.hold()
    asking = asyncio.gather(*(rig.ask(key=str(n)) for n in range(5)))
    await eventually(lambda: compatible.active == 2)
    assert (await rig.spent()).calls == 2
    compatible.release()
    await asking
    assert compatible.most_active == 2


@pytest.mark.parametrize("stopped_after", range(1, 8))
async def test_a_run_resumed_after_any_attempt_pays_for_none_twice(compatible, start, db, stopped_after):
    first = [
        Error("bad_request"),
        Error("too_large"),
        Error("server", headers=AT_ONCE),
        "{}",
        Error("no_credit"),
    ]
    compatible.script = in_turn(*first, "```", PLAN)
    values = compatible.settings(price=(1, 1)) | {
        "models": {"default": "fake/model", "fallback": "fake/spare"}
    }
    stopped = await start(values | {"budgets": {"model_calls": stopped_after}})
    await asyncio.gather(stopped.ask(Plan, with_passages(8)), return_exceptions=True)
    assert len(compatible.requests) == stopped_after

    resumed = await start(values, journal=await Journal.open(db, stopped.journal.run))
    answer = await resumed.ask(Plan, with_passages(8))
    assert (answer.model, answer.value) == ("fake/spare", Plan.model_validate(PLAN))
    assert [(each.model, each.output, len(each.passages)) for each in compatible.requests] == [
        ("model", "json_schema", 8),
        ("model", "json_object", 8),
        *[("model", "json_object", 4)] * 3,
        *[("spare", "json_schema", 8)] * 2,
    ]


async def test_a_replayed_failure_is_no_news_of_the_provider(compatible, start, db):
    compatible.script = in_turn(Error("no_credit"), "Hello.")
    rig = await start(compatible.settings())
    outcomes = [await rig.ask(key=key) for key in ("first", "second", "first")]
    assert outcomes[0] == outcomes[2]
    assert isinstance(outcomes[1], Answer)
    assert [each.trouble for each in await db.read(providers.all_known)] == [None]


async def test_a_call_under_way_when_its_run_is_cancelled_is_still_recorded(compatible, start, db, clock):
    rig = await start(compatible.settings(price=(1, 1)))

    async def cancel_and_answer(asked):
        await db.write(life.request_cancel, rig.journal.run, "admin")
        clock.advance(seconds=6)
        return Reply("Too late.", usage=(600, 400))

    compatible.script = cancel_and_answer
    session = rig.models.session(rig.choice, rig.journal, rig.journal.still_working)
    with pytest.raises(life.Superseded):
        await session.ask("key", "writer", PROMPT, str)
    assert (await rig.spent()).usd == pytest.approx(0.001)
