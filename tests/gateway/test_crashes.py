"""The short form of `benchmarks.crashes`."""

from dataclasses import replace

import pytest

from benchmarks.crash_verdict import ALERT, judge
from benchmarks.crashes import Trial


@pytest.mark.thorough
@pytest.mark.timeout(300)  # five gateways start in turn
async def test_kills_at_random_moments_lose_nothing_and_repeat_nothing(tmp_path):
    async with Trial(tmp_path, seed=1).running() as trial:
        for _ in range(4):
            await trial.live_and_die()
        runs, receipts = await trial.finish(look_up_seconds=0)

    verdict = judge(trial, runs, receipts)
    assert {kind: found for kind, found in verdict.faults.items() if found} == {}
    assert verdict.counts["commands acknowledged"] >= 3
    assert verdict.counts["paid calls"] >= 5

    # The same judge must see each fault when there is one.
    fake, alert = next((f, m) for f in trial.fakes for m in f.messages() if ALERT.search(m.text))
    fake.posted.append(replace(alert, id="a second copy"))
    trial.paid_calls += trial.paid_calls[:1] * 10
    acknowledged = [name for name, event in trial.commands.items() if event.acknowledgements]
    runs = [run for run in runs if acknowledged[0] not in run["question"]] * 2
    faults = judge(trial, runs, [each for each in receipts if each["route"] == "reply"]).faults
    assert [kind for kind, found in faults.items() if found] == [
        "acknowledged commands lost",
        "runs started twice",
        "paid calls repeated with nobody told",
        "messages posted twice",
        "alerts neither delivered nor honestly marked",
    ]
