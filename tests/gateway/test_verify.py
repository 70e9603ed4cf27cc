"""`footnotes verify` and `footnotes eval claims`, as real processes."""

import json

import pytest

from research.claims import accuracy_of
from tests.fakes.models import Error, FakeOpenAI
from tests.support.gateway import environment, footnotes

PASSAGE = "The Tarn lighthouse is 41 metres tall."
CLAIMS = [
    {"id": 1, "claim": "The lighthouse is forty-one metres tall.", "supported": True},
    {"id": "b", "claim": "The lighthouse is 14 metres tall.", "supported": False},
    {"id": "c", "claim": "يبلغ ارتفاع المنارة ٤١ مترًا.", "supported": True},
]
LINES = "".join(json.dumps(each | {"passage": PASSAGE}) + "\n" for each in CLAIMS)


@pytest.fixture
def run(tmp_path):
    (tmp_path / "claims.jsonl").write_text(LINES)
    return lambda *arguments, typed="": footnotes(tmp_path, environment(tmp_path), *arguments, typed=typed)


@pytest.fixture
async def model(stack, tmp_path):
    approval = {"verdicts": [{"claim": n, "verdict": "supported"} for n in (1, 2, 3)]}
    fake = await stack.enter_async_context(FakeOpenAI(approval))
    settings = f'[endpoints.local]\nbase_url = "{fake.url}"\n[models]\nverifier = "local/judge"'
    (tmp_path / "footnotes.toml").write_text(settings)
    return fake


async def test_verify_prints_a_line_for_each_claim_on_standard_input(run):
    ran = await run("verify", "-", "--json", typed=LINES)
    lines = [json.loads(line) for line in ran.out.splitlines()]
    assert [(each["id"], each["supported"], each["score"] >= 0.5, each["code"]) for each in lines] == [
        (1, True, True, "supported"),
        ("b", False, False, "number_differs"),
        ("c", False, False, "other_language"),
    ]
    assert ran.status == 0


async def test_a_bad_line_is_a_wrong_call_and_nothing_is_checked(run):
    ran = await run("verify", "-", typed=LINES + "oops")
    assert (ran.status, ran.out) == (2, "")
    assert "line 4" in ran.err


async def test_verify_asks_the_verifier_model_when_there_is_one(run, model):
    ran = await run("verify", "claims.jsonl")
    assert ["not supported" in line for line in ran.out.splitlines()[1:]] == [False, True, False]
    assert "“14”" in ran.out
    assert "Supported: 2 of 3. Checked by the rules, then by `local/judge`." in ran.err


async def test_the_word_checker_is_measured_when_no_model_is_asked_for(run, model):
    ran = await run("eval", "claims", "claims.jsonl", "--model", "none")
    assert ran.out.splitlines()[-1].split() == ["mean", "3", "75.0%", "50.0%"]
    assert model.requests == []


async def test_a_models_figure_is_kept_for_reports_and_an_outage_does_not_replace_it(run, model, tmp_path):
    ran = await run("eval", "claims", "claims.jsonl", "--json")
    assert json.loads(ran.out)["mean"] == {"balanced_accuracy": 1, "wrongly_kept_out": 0, "pairs": 3}

    model.script = Error("bad_key")
    ran = await run("eval", "claims", "claims.jsonl")
    assert (ran.status, ran.out) == (1, "")
    assert "no figure was kept" in ran.err
    assert accuracy_of("local/judge", tmp_path / "data").balanced_accuracy == 1
