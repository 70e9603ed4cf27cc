"""The claim check: rules that no model can overrule, then a judge of support. See docs/checking.md."""

from research.claims.accuracy import Accuracy, accuracy_of
from research.claims.agreement import Disagreement, disagreement, links_in, unknown_facts, unquoted
from research.claims.checker import Checker, Judgement, Pair, check_claims
from research.claims.conflicts import Said, conflict
from research.claims.word_checker import WordChecker

__all__ = [
    "Accuracy",
    "Checker",
    "Disagreement",
    "Judgement",
    "Pair",
    "Said",
    "WordChecker",
    "accuracy_of",
    "check_claims",
    "conflict",
    "disagreement",
    "links_in",
    "unknown_facts",
    "unquoted",
]
