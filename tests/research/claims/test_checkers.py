from contextlib import AsyncExitStack

import pytest

from config.secrets import Secrets
from config.settings import Settings
from research.claims import Accuracy, Pair, WordChecker, accuracy_of, check_claims
from research.claims.accuracy import accuracy_by_set, keep_accuracy
from research.claims.model_checker import ModelChecker
from research.models import Models, choose
from storage.spending.meter import LooseMeter
from tests.fakes.models import Error, FakeOpenAI

PASSAGE = "The lighthouse is 41 metres tall. Its lamp burned paraffin until 1952."
TRUE = Pair("The lamp of the lighthouse burned paraffin.", [PASSAGE])
UNRELATED = Pair("The keepers were paid in salted fish.", [PASSAGE])
WRONG_FIGURE = Pair("The lighthouse is 51 metres tall.", [PASSAGE])
TRANSLATED = Pair("يبلغ ارتفاع المنارة ٤١ مترًا.", [PASSAGE])


def verdicts(*given):
    return {"verdicts": [{"claim": number, "verdict": verdict} for number, verdict in given]}


def approve_all(asked):
    return verdicts(*((number, "supported") for number in range(1, 20)))


@pytest.fixture
async def verifier(db, clock):
    async with AsyncExitStack() as stack:

        async def start(script, instructions=None, *, budgets=(), **endpoint):
            fake = await stack.enter_async_context(FakeOpenAI(script))
            settings = Settings.model_validate(fake.settings(**endpoint) | {"budgets": dict(budgets)})
            models = await stack.enter_async_context(Models(settings, Secrets(), db, clock))
            session = models.session(choose(settings), LooseMeter(db))
            return ModelChecker(session, WordChecker(), instructions), fake

        yield start


async def test_without_a_model_each_claim_is_told_who_judged_it_and_why():
    denial = Pair("The lighthouse lamp was not electric.", [PASSAGE])
    pairs = [TRUE, UNRELATED, WRONG_FIGURE, TRANSLATED, denial, Pair("It is.", [PASSAGE]), Pair("Lamps.", [])]
    judged = await check_claims(WordChecker(), "check", pairs)
    assert [(each.checker, each.code) for each in judged[:4]] == [
        ("words", "supported"),
        ("words", "unsupported"),
        ("rules", "number_differs"),
        ("words", "other_language"),
    ]
    assert [each.supported for each in judged] == [True] + [False] * 6
    assert all(each.supported == (each.score >= 0.5) == (each.why is None) for each in judged)


async def test_a_model_that_approves_everything_cannot_overrule_the_rules(verifier):
    checker, fake = await verifier(approve_all)
    judged = await check_claims(checker, "check", [WRONG_FIGURE, TRANSLATED])
    assert [(each.supported, each.checker) for each in judged] == [(False, "rules"), (True, "fake/model")]
    assert "51" not in "".join(each.text for each in fake.requests[0].passages)


async def test_claims_and_passages_reach_the_model_as_data_in_batches(verifier):
    checker, fake = await verifier(approve_all, "Be strict.")
    assert len(await checker.judge("check", [TRUE] * 10)) == 10
    assert [len(each.passages) for each in fake.requests] == [16, 4]
    assert all("paraffin" not in each.task and "Be strict." in each.system for each in fake.requests)


async def test_a_missing_or_contradictory_verdict_falls_to_the_words_and_says_so(verifier):
    checker, _ = await verifier(
        verdicts((1, "Partly"), (2, "supported"), (2, "unsupported"), (9, "supported"))
    )
    judged = await checker.judge("check", [TRUE, UNRELATED, TRUE])
    assert [(each.supported, each.checker, bool(each.fell_back)) for each in judged] == [
        (False, "fake/model", False),
        (False, "words", True),
        (True, "words", True),
    ]


async def test_an_unreadable_reply_is_no_approval(verifier):
    checker, _ = await verifier("All of these are supported!")
    [judged] = await checker.judge("check", [UNRELATED])
    assert (judged.supported, judged.checker) == (False, "words")
    assert "fake/model" in judged.fell_back.render()


async def test_a_model_that_is_out_of_reach_is_asked_once_for_all_the_batches(verifier):
    checker, fake = await verifier(Error("bad_key"))
    judged = await checker.judge("check", [TRUE] * 20)
    assert len(fake.requests) == 1
    assert all(each.supported and each.fell_back for each in judged)


async def test_a_spent_budget_leaves_the_claims_to_the_words(verifier):
    checker, fake = await verifier(approve_all, price=(1000, 1000), budgets={"day_usd": 0.01})
    [judged] = await checker.judge("check", [UNRELATED])
    assert (judged.supported, judged.checker, fake.requests) == (False, "words", [])
    assert judged.fell_back.key.startswith("spending.")


async def test_a_verdict_on_a_passage_that_did_not_fit_is_not_taken(verifier):
    checker, _ = await verifier(approve_all, context_window=2048)
    judged = await checker.judge("check", [Pair(UNRELATED.claim, [PASSAGE * 200]), TRUE])
    assert [(each.supported, each.checker) for each in judged] == [(False, "words"), (True, "fake/model")]


def test_balanced_accuracy_weighs_both_labels_alike():
    outcomes = [("a", True, True), ("a", True, False), *[("a", False, False)] * 8]
    assert accuracy_by_set(outcomes) == {
        "a": Accuracy(balanced_accuracy=0.75, wrongly_kept_out=0.5, pairs=10)
    }


def test_a_model_has_no_figure_until_it_is_measured(tmp_path):
    measured = Accuracy(balanced_accuracy=0.8, wrongly_kept_out=0.1, pairs=40)
    assert accuracy_of("local/a", tmp_path) is None
    keep_accuracy("local/a", measured, tmp_path)
    keep_accuracy("local/b", measured, tmp_path)
    assert "80%" in accuracy_of("local/a", tmp_path).phrase.render()

    next(tmp_path.glob("*.json")).write_text("{broken")
    assert accuracy_of("local/a", tmp_path) is None
