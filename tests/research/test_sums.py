import pytest

from research.crew.sums import worked_out
from research.evidence.quotes import Quote
from research.report import Evidence

FACTS = "The tower is 41 metres tall and the mast 20 metres. The climb takes 9 minutes, and 30 visit a day."


def result(expression, question):
    evidence = Evidence(source=1, quote=FACTS, content_hash="", start=0, end=len(FACTS))
    found = worked_out(expression, [Quote(evidence=(evidence,), context=(), url="", private=False)], question)
    return found and found.calculated.partition(" = ")[2]


@pytest.mark.parametrize(
    ("expression", "question", "expected"),
    [
        ("41 - 20", "How much taller is it?", "21"),
        ("(41 - 20) / 20 * 100", "How much taller is it?", "105"),
        ("41 * 15 / 100", "What is 15% of its height?", "6.15"),
        ("41 / 1000", "How tall is it in km?", "0.041"),
        ("9 * 60", "How many seconds does the climb take?", "540"),
        ("30 × 365", "How many visit in a year?", "10950"),
    ],
)
def test_a_factor_may_join_units_that_are_named_or_make_a_share(expression, question, expected):
    assert result(expression, question) == expected


@pytest.mark.parametrize(
    "expression",
    ["41 * 7", "41 * 12", "41 * 100", "41 / 100", "41 * 1000", "(41 + 20) * 24", "41 + 41", "ln(41)"],
)
def test_no_figure_comes_of_a_factor_that_nothing_calls_for_or_of_one_figure_alone(expression):
    assert result(expression, "How tall is the tower?") is None
