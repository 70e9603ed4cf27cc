"""The short form of `benchmarks.failover`."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from benchmarks.failover import Failover


async def test_the_judge_finds_each_fault_of_a_cluster(tmp_path):
    trial = Failover(tmp_path, seed=1, lease=4)
    nodes = [Mock(command="worker", process=Mock(returncode=status)) for status in (None, 1)]
    trial.cluster, trial.site.most_active, trial.takeovers = SimpleNamespace(nodes=nodes), 3, [30, 30.5]

    faults = trial.faults_of_the_cluster([{"id": "a", "reason": None}, {"id": "b", "reason": "crash_loop"}])

    assert list(faults.values()) == [["b"], ["worker"], ["3"], ["30.5 s"]]


@pytest.mark.thorough
@pytest.mark.timeout(400)
async def test_kills_freezes_and_a_restart_of_postgres_lose_nothing_and_repeat_nothing(tmp_path):
    async with Failover(tmp_path, seed=1, lease=4).running() as trial:
        await trial.kill_a_worker()
        await trial.freeze_a_worker()
        await trial.restart_postgres()
        await trial.freeze_the_leader()
        await trial.kill_the_leader()
        verdict = await trial.verdict(look_up_seconds=0)

    assert {kind: found for kind, found in verdict.faults.items() if found} == {}
    assert verdict.counts["commands acknowledged"] >= 5
    assert verdict.counts["paid answers while PostgreSQL was down"] >= 1
    assert len(trial.takeovers) == 2
