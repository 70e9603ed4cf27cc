"""The merged draft: the swarm's own answer, and after it what each worker adds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Protocol

from config.phrases import Phrase, say, verbatim
from research.brief import Brief
from research.evidence.asking import Question
from research.report import Authorship, Claim, Contradiction, Report, Section
from research.stages.checking import Checked
from research.stages.planning import Plan
from research.swarm.repeats import Said
from research.swarm.subjects import Subjects
from research.swarm.table import FilledRow, Table
from research.swarm.workers import Worker
from research.writing.draft import Draft

_THOUGHTS_ON_A_THING = 5
_FIGURE = re.compile(r"\b\d")


class Layout(Protocol):
    @property
    def wanting(self) -> list[Worker]:
        """The workers whose part of the question has a gap."""

    @property
    def gaps(self) -> tuple[Phrase, ...]: ...

    @property
    def coverage(self) -> float: ...

    def parts(self, plan: Plan) -> tuple[Question, ...]:
        """What the rules answer, and look for disputes about."""

    def around(self, own: Checked) -> Checked:
        """`own` is what was written from the evidence of all the workers. Slow."""


@dataclass(frozen=True)
class ByWorker:
    brief: Brief
    workers: Sequence[Worker]

    @property
    def wanting(self) -> list[Worker]:
        return [each for each in self.workers if each.assignment.is_essential and not each.has_answered]

    @property
    def gaps(self) -> tuple[Phrase, ...]:
        return tuple(
            say("swarm.unanswered", question=each.heading) for each in self.wanting if not each.has_failed
        )

    @property
    def coverage(self) -> float:
        return sum(each.has_answered for each in self.workers) / len(self.workers)

    def parts(self, plan: Plan) -> tuple[Question, ...]:
        return plan.parts

    def around(self, own: Checked) -> Checked:
        draft = own.draft if own.draft.answered else self._from_the_workers_answers(own.draft)
        if draft.answered and not _keeps_its_sections(self.brief):
            said = Said(draft.answer, self.brief.tokeniser)
            found = ((each.heading, said.only_new(said.thoughts(each.claims))) for each in self.workers)
            draft = replace(draft, sections=_sections(found))
        return _with_records(
            own, replace(draft, contradictions=_contradictions(draft, self.workers)), self.workers
        )

    def _from_the_workers_answers(self, unanswered: Draft) -> Draft:
        said = Said((), self.brief.tokeniser)
        answering = (each for each in self.workers if each.assignment.is_essential and each.claims)
        answer = said.only_new(said.thoughts(each.claims)[0] for each in answering)
        return Draft(True, answer) if answer else unanswered


@dataclass(frozen=True)
class ByThing:
    brief: Brief
    workers: Sequence[Worker]
    table: Table
    subjects: Subjects

    @property
    def wanting(self) -> list[Worker]:
        missing = self.table.missing
        return [each for each in self.workers if any(missing(t.question.text) for t in each.assignment.tasks)]

    @property
    def gaps(self) -> tuple[Phrase, ...]:
        missing = {thing: self.table.missing(thing) for thing in self.table.rows}
        return tuple(
            say("swarm.not_found", thing=t, points=", ".join(each)) for t, each in missing.items() if each
        )

    @property
    def coverage(self) -> float:
        rows = self.table.rows
        return 1 - sum(len(self.table.missing(thing)) for thing in rows) / (
            len(rows) * len(self.table.points)
        )

    def parts(self, plan: Plan) -> tuple[Question, ...]:
        """A rival of a cell's figure is found by the words of that cell's quote."""
        quotes = (each.quote for each in self.table.as_claim(self.brief.language).evidence)
        return tuple(Question(each) for each in quotes if _FIGURE.search(each)) or plan.parts

    def around(self, own: Checked) -> Checked:
        """Only a model's words follow the table: the rules would quote its cells again."""
        table, is_written = self.table.as_claim(self.brief.report_language), _is_a_models(own.authorship)
        answer = (table, *(each for each in own.draft.answer if is_written and not each.cells))
        said = Said(answer, self.brief.tokeniser)
        pairs = filter(self._is_about_one_thing, _contradictions(own.draft, self.workers))
        draft = replace(
            own.draft if is_written else Draft(False),
            answered=any(each.evidence for each in answer),
            answer=answer,
            contradictions=tuple(pairs),
        )
        if not (is_written and _keeps_its_sections(self.brief)):
            draft = replace(
                draft, sections=tuple(filter(None, (self._more_on(t, said) for t in self.table.rows)))
            )
        return _with_records(own, draft, self.workers, self.table.rows.values())

    def _more_on(self, thing: str, said: Said) -> Section | None:
        """A worker's pages speak of other things too, and those sentences must not stand under this name."""
        thoughts = (
            thought
            for worker in self.workers
            for thought in said.thoughts(worker.claims)
            if all(claim.kind == "sentence" for claim in thought)
            and any(thing in self.subjects.of_evidence(each) for each in thought[0].evidence)
        )
        fresh = filter(None, (said.only_new([each]) for each in thoughts))
        claims = tuple(claim for each in islice(fresh, _THOUGHTS_ON_A_THING) for claim in each)
        return Section(heading=verbatim(thing), claims=claims) if claims else None

    def _is_about_one_thing(self, pair: Contradiction) -> bool:
        """Two things may well differ."""
        first, second = map(self.subjects.of_evidence, (pair.first, pair.second))
        return not (first or second) or not first.isdisjoint(second)


def _keeps_its_sections(brief: Brief) -> bool:
    return bool(brief.spec.outline) or brief.spec.mode != "research"


def _sections(found: Iterable[tuple[Phrase, tuple[Claim, ...]]]) -> tuple[Section, ...]:
    return tuple(Section(heading=heading, claims=claims) for heading, claims in found if claims)


def _contradictions(own: Draft, workers: Sequence[Worker]) -> tuple[Contradiction, ...]:
    theirs = (pair for each in workers if each.contribution for pair in each.contribution.contradictions)
    pairs = {frozenset((pair.first, pair.second)): pair for pair in (*own.contradictions, *theirs)}
    return tuple(pairs.values())


def _is_a_models(authorship: Authorship | None) -> bool:
    return authorship is not None and not authorship.is_set_aside


def _with_records(
    own: Checked, draft: Draft, workers: Sequence[Worker], rows: Iterable[FilledRow] = ()
) -> Checked:
    """Whatever any of them kept out or rewrote is the merged report's to admit."""
    records: list[Checked | Report | FilledRow] = [
        own,
        *(each.report for each in workers if each.report),
        *rows,
    ]
    flagged = {(one.text, one.why): one for each in records for one in each.flagged}
    authors = [each.authorship for each in records if each.authorship and _is_a_models(each.authorship)]
    checkers = {one.name: one for each in reversed(authors) for one in each.checkers}
    together = {"checkers": tuple(checkers.values()), "rewritten": sum(each.rewritten for each in authors)}
    authorship = authors[0].model_copy(update=together) if authors else own.authorship
    return Checked(draft, tuple(flagged.values()), authorship, own.manuscript)
