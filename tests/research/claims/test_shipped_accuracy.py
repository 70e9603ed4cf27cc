import pytest

from research.claims import WordChecker, accuracy_of, check_claims
from research.claims.accuracy import accuracy_by_set, mean_accuracy
from research.claims.files import read_labelled
from tests.support.shared_data import shared


@pytest.mark.thorough
async def test_the_figure_that_reports_quote_is_still_about_what_the_check_does(tmp_path):
    rows = read_labelled(str(shared("data/research/claims.jsonl")))
    judged = await check_claims(WordChecker(), "check", [row.pair for row in rows])
    outcomes = [(row.source, row.supported, each.supported) for row, each in zip(rows, judged, strict=True)]
    measured = mean_accuracy(list(accuracy_by_set(outcomes).values()))
    assert measured.model_dump() == pytest.approx(accuracy_of("words", tmp_path).model_dump(), abs=0.02)
