"""Which of a report's claims a topic watch has not posted before."""

import re
from collections.abc import Sequence

from sqlalchemy import select

from gateway.watches.tables import findings
from research.claims import disagreement
from research.report import Claim, Report
from research.text.sentences import split_sentences
from storage.transactions import Transaction

MOST_PASSAGES = 1000


def take_new(tx: Transaction, watch_id: str, report: Report) -> tuple[Claim, ...]:
    """The claims that are news, which from now on they are not."""
    if not report.answered:
        return ()
    told = tx.value(select(findings.c.passages).where(findings.c.watch_id == watch_id)) or []
    seen = [passage for claim in report.claims for passage in (claim.text, *_quoted(claim))]
    # Those seen longest ago are forgotten first.
    latest = list(dict.fromkeys([*seen, *told]))[:MOST_PASSAGES]
    tx.upsert(findings, {"watch_id": watch_id}, passages=latest)
    return new_among(report.claims, told)


def new_among(claims: Sequence[Claim], told: Sequence[str]) -> tuple[Claim, ...]:
    """A claim is old when its words, or all the words that it rests on, were told."""
    words_of = {passage: _words(passage) for passage in told}

    def was_told(text: str) -> bool:
        words = _words(text)
        holding = (passage for passage, its_words in words_of.items() if words <= its_words)
        return text in words_of or any(not disagreement(text, [passage]) for passage in holding)

    return tuple(c for c in claims if not (was_told(c.text) or all(map(was_told, _quoted(c)))))


def _quoted(claim: Claim) -> list[str]:
    return [sentence for each in claim.evidence for sentence in split_sentences(each.quote)]


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))
