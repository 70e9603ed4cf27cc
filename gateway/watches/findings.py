"""Which of a report's claims a topic watch has not posted before."""

import hashlib
import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Select, select

from gateway.watches.tables import findings, watches
from research.claims import disagreement
from research.report import Claim, Report
from research.text.sentences import split_sentences
from storage.runs.model import Run
from storage.transactions import Reader, Transaction

MOST_PASSAGES = 1000


def take_new(tx: Transaction, watch_id: str, report: Report) -> tuple[Claim, ...]:
    """The claims that are news, which from now on they are not."""
    if not report.answered:
        return ()
    told = tx.value(select(findings.c.passages).where(findings.c.watch_id == watch_id)) or []
    # Those seen longest ago are forgotten first.
    known = set(told)
    seen = [_trace(each) if _trace(each) in known else each for each in _passages(report)]
    latest = list(dict.fromkeys([*seen, *told]))[:MOST_PASSAGES]
    tx.upsert(findings, {"watch_id": watch_id}, passages=latest)
    return new_among(report.claims, told)


def is_watched(reader: Reader, run: Run) -> bool:
    return reader.first(_memory_of(run)) is not None


def forget(tx: Transaction, run: Run, report: Report) -> None:
    """Of a report that is deleted a watch keeps only hashes, so that the same words are not news again."""
    gone = set(_passages(report))
    for row in tx.all(_memory_of(run)):
        left = [_trace(each) if each in gone else each for each in row.passages]
        tx.upsert(findings, {"watch_id": row.watch_id}, passages=left)


def new_among(claims: Sequence[Claim], told: Sequence[str]) -> tuple[Claim, ...]:
    """A claim is old when its words, or all the words that it rests on, were told."""
    words_of = {passage: _words(passage) for passage in told}

    def was_told(text: str) -> bool:
        words = _words(text)
        holding = (passage for passage, its_words in words_of.items() if words <= its_words)
        is_the_same = text in words_of or _trace(text) in words_of
        return is_the_same or any(not disagreement(text, [passage]) for passage in holding)

    return tuple(c for c in claims if not (was_told(c.text) or all(map(was_told, _quoted(c)))))


def _memory_of(run: Run) -> Select[Any]:
    its_watch = (watches.c.destination_id == run.destination_id, watches.c.subject == run.question)
    return select(findings).join(watches).where(*its_watch)


def _passages(report: Report) -> list[str]:
    return [passage for claim in report.claims for passage in (claim.text, *_quoted(claim))]


def _quoted(claim: Claim) -> list[str]:
    return [sentence for each in claim.evidence for sentence in split_sentences(each.quote)]


def _trace(passage: str) -> str:
    return hashlib.sha256(passage.encode(errors="replace")).hexdigest()[:24]


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))
