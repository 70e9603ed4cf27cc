"""`footnotes eval tasks`, as a real process."""

import json

import pytest

from tests.fakes.searxng import Searxng
from tests.fakes.site import Site
from tests.support.gateway import environment, footnotes

HEIGHT = (
    '[[task]]\nquestion = "How tall is the Tarn lighthouse?"\nanswer = "41 metres"\nsources = "tarn.md"\n'
)
FERRY = '[[task]]\nquestion = "Who sails the ferry to Oslo?"\nanswerable = false\n'


@pytest.fixture
def evaluate(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "tarn.md").write_text("# Tarn\n\nThe Tarn lighthouse is 41 metres tall.")

    def run(tasks, *options, **variables):
        (tmp_path / "tasks.toml").write_text(tasks)
        return footnotes(
            tmp_path, environment(tmp_path, **variables), "eval", "tasks", "tasks.toml", *options
        )

    return run


async def test_tasks_on_a_folder_that_meet_their_targets_exit_with_0(evaluate):
    ran = await evaluate(HEIGHT + FERRY, "--corpus", "notes", "--json")
    told = json.loads(ran.out)
    assert (ran.status, told["ok"]) == (0, True)
    assert [each["verdict"] for each in told["tasks"]] == ["found", "rightly_declined"]
    assert told["tasks"][0]["opening"] == ["The Tarn lighthouse is 41 metres tall."]
    assert told["scores"]["source_cited"] == {"value": 1, "target": 0.8, "met": True, "tasks": 1}


@pytest.mark.thorough
async def test_a_missed_target_on_a_library_is_shown_and_exits_with_1(evaluate, tmp_path):
    await footnotes(tmp_path, environment(tmp_path), "library", "add", "coast", "notes")
    ran = await evaluate(HEIGHT + HEIGHT.replace("41", "14"), "--in", "coast")
    assert ran.status == 1
    assert "Answer found 50.0% ≥ 80.0% no 2" in " ".join(ran.out.split())
    assert "Task 2 of 2: missed" in ran.err


@pytest.mark.thorough
async def test_tasks_run_on_the_web_and_a_failed_search_is_no_decline(evaluate, tmp_path):
    async with Site(tmp_path / "notes") as site, Searxng(site) as searxng:
        assert (await evaluate(HEIGHT, searxng=searxng)).status == 0
        searxng.fault = "error"
        ran = await evaluate(FERRY, "--json", searxng=searxng)
    assert (ran.status, json.loads(ran.out)["tasks"][0]["verdict"]) == (1, "no_report")


async def test_without_a_way_to_search_it_stops_at_the_first_task(evaluate):
    ran = await evaluate(HEIGHT + FERRY, "--json")
    assert (ran.status, json.loads(ran.out)["code"]) == (1, "no_search")


async def test_a_faulty_task_is_a_wrong_call_and_nothing_runs(evaluate):
    ran = await evaluate(HEIGHT + FERRY.replace("answerable", "answerble"), "--corpus", "notes")
    assert (ran.status, ran.out) == (2, "")
    assert "task 2" in ran.err
    assert "Task 1 of" not in ran.err
