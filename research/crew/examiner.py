"""After each round: every open task gets its evidence chosen and graded, and says what it still lacks."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from config.phrases import Phrase, say
from research.bench.offload import Offload
from research.bench.steps import TASKS_AT_ONCE, together
from research.brief import Brief
from research.crew.counsel import Counsel, is_hopeless
from research.crew.executor import Choice, Executor, Need, Offer
from research.crew.grading import Grade, Marking, marked
from research.crew.words import search_queries, unlinked
from research.evidence.asking import Question
from research.evidence.pool import Pool
from research.evidence.quotes import Quote, in_turn
from research.models import ModelFailed, Role
from research.report import Contradiction
from research.reporting.runlog import Setback
from research.stages.critic import Review, review_by_rules
from research.stages.planning import Plan, Task

_ROLES: tuple[Role, ...] = ("executor", "critic")
_TRIES_IN_A_ROUND = 2
_QUERIES_FOR_A_GAP = 2
_ROOM_OF_A_TASK = 4000  # characters
# What one task's words can bring about. A wrong key, a rate limit or silence would meet each task again.
_WORTH_SPLITTING = ("too_large", "rejected", "refused", "malformed", "cut_off", "unavailable")


@dataclass(frozen=True)
class Finding:
    """What one task has come to."""

    question: Question
    quotes: tuple[Quote, ...] = ()
    grade: Literal["passed", "failed", "ungraded"] = "failed"
    """`ungraded` is a fail too: the critic gave nothing that could be read."""


@dataclass(eq=False)
class _Case:
    finding: Finding
    newest_first: tuple[Quote, ...] = ()
    """Its quotes for the critic, so that a small window loses those that were found wanting before."""
    seen: tuple[Quote, ...] = ()
    turns: int = 0
    missing: str = ""
    queries: tuple[str, ...] = ()
    is_private: bool = False
    """The critic wrote its queries after reading a private source, if only for another task."""
    trouble: Phrase | None = None
    is_stuck: bool = False
    """Another try in this round would end the same way."""

    def need(self, plan: Plan, count: int) -> Need:
        wordings = [*plan.wordings_of(self.finding.question), *map(Question, self.queries)]
        return Need(wordings, count, self.seen, self.missing)

    def take(self, choice: Choice) -> bool:
        """Whether the critic has anything to grade."""
        new = [each for each in choice.chosen if each not in self.finding.quotes]
        self.seen += choice.seen
        self.finding = replace(self.finding, quotes=(*self.finding.quotes, *new))
        self.newest_first = (*new, *self.newest_first)
        self.turns += bool(choice.seen or self.trouble)
        self.is_stuck |= not (new or self.trouble)
        return bool(new or self.trouble)


class Examiner:
    """Tasks share a model's call. If that fails, each is asked alone, so that one cannot sink the rest."""

    def __init__(self, brief: Brief, counsel: Counsel, offload: Offload) -> None:
        self._brief = brief
        self._counsel = counsel
        self._offload = offload
        self._executor = Executor(brief, counsel, offload)
        # Only a model's call takes a turn, so the next tasks' passages are ranked in the meantime.
        self._turns = asyncio.Semaphore(TASKS_AT_ONCE)
        self._cases: dict[Question, _Case] = {}
        self._markings: dict[str, Marking] = {}

    async def review(self, name: str, plan: Plan, pool: Pool) -> Review:
        async def by_rules() -> Review:
            return await self._counsel.steps.once(
                f"review/{name}", Review, lambda: self._offload(review_by_rules, self._brief, plan, pool)
            )

        if self._brief.is_summary or not any(map(self._counsel.has, _ROLES)):
            return await by_rules()
        cases = [self._cases.setdefault(facet, _Case(Finding(facet))) for facet in plan.facets]
        groups = enumerate(self._grouped([*filter(self._is_open, cases)]), 1)
        await together(self._work_on(f"tasks/{name}/{n}", group, plan, pool) for n, group in groups)
        still_open = [*filter(self._is_open, cases)]
        suggested = (await by_rules()).gaps if still_open else ()
        return Review(
            tuple(case.finding.question for case in cases if case.finding.grade != "passed"),
            tuple(task for case in still_open for task in _gaps(case, suggested)),
        )

    def conclude(self) -> tuple[tuple[Finding, ...], list[Setback]]:
        """A critic that failed and then recovered is no setback, so only now are they known."""
        cases = self._cases.values()
        setbacks = [
            Setback("model_failed", case.trouble, say("crew.not_graded")) for case in cases if case.trouble
        ]
        return tuple(case.finding for case in cases), setbacks

    @property
    def contradictions(self) -> tuple[Contradiction, ...] | None:
        """None unless the critic had all the evidence before it in one call."""
        evidence = {quote for case in self._cases.values() for quote in case.finding.quotes}
        whole = [key for key, marking in self._markings.items() if evidence <= marking.shown]
        return self._markings[max(whole)].contradictions if whole else None

    def _grouped(self, cases: Sequence[_Case]) -> Iterator[Sequence[_Case]]:
        room = min(map(self._counsel.room, filter(self._counsel.has, _ROLES)))
        size = max(min(room // _ROOM_OF_A_TASK, TASKS_AT_ONCE), 1)
        return (cases[start : start + size] for start in range(0, len(cases), size))

    async def _work_on(self, key: str, group: Sequence[_Case], plan: Plan, pool: Pool) -> None:
        for case in group:
            case.is_stuck = False
        for attempt in range(1, _TRIES_IN_A_ROUND + 1):
            if not (group := [case for case in group if self._is_open(case) and not case.is_stuck]):
                return
            needs = [case.need(plan, self._brief.limits.quotes_for_each(len(plan.facets))) for case in group]
            offers = await self._executor.offers(f"{key}/{attempt}/offered", needs, pool)
            choices = await self._choose(f"{key}/{attempt}/executor", dict(zip(group, offers, strict=True)))
            if changed := [case for case in group if case.take(choices[case])]:
                await self._grade(f"{key}/{attempt}/critic", changed)

    async def _choose(self, key: str, offers: dict[_Case, Offer]) -> dict[_Case, Choice]:
        async with self._turns:
            choices = await self._executor.choose(key, [*offers.values()])
        if not isinstance(choices, ModelFailed):
            return dict(zip(offers, choices, strict=True))
        if len(offers) > 1 and choices.code in _WORTH_SPLITTING:
            alone = (self._choose(f"{key}/{n}", {case: offers[case]}) for n, case in enumerate(offers, 1))
            return {case: choice for each in await together(alone) for case, choice in each.items()}
        self._counsel.do_without(choices.detail, say("crew.chosen_by_rules"))
        for case in offers:
            case.is_stuck = True
        return {case: offer.by_rank for case, offer in offers.items()}

    async def _grade(self, key: str, group: Sequence[_Case]) -> None:
        if not self._counsel.has("critic"):
            for case in group:
                case.finding = replace(case.finding, grade="passed")
            return
        questions = [case.finding.question for case in group]
        quotes = [*dict.fromkeys(in_turn(case.newest_first for case in group))]
        async with self._turns:
            marking = await marked(key, questions, quotes, self._brief, self._counsel)
        if isinstance(marking, Marking):
            self._markings[key] = marking
            for case, grade in zip(group, marking.grades, strict=True):
                case.is_private = any(quote.private for quote in quotes)
                await self._note(grade, case)
        elif len(group) > 1 and marking.code in _WORTH_SPLITTING:
            await together(self._grade(f"{key}/{n}", [case]) for n, case in enumerate(group, 1))
        else:
            for case in group:
                case.finding, case.trouble = replace(case.finding, grade="ungraded"), marking.detail
                case.is_stuck |= is_hopeless(marking)

    async def _note(self, grade: Grade, case: _Case) -> None:
        case.finding = replace(case.finding, grade="passed" if grade.answered else "failed")
        case.missing, case.trouble = unlinked(grade.missing), None
        queries = search_queries(grade.queries, _QUERIES_FOR_A_GAP)
        case.queries = await self._offload(self._to_the_point, queries, case.finding) if queries else ()

    def _to_the_point(self, queries: Sequence[str], finding: Finding) -> tuple[str, ...]:
        """A page that the critic read cannot send the run after a subject that is in no task or quote."""
        terms = self._brief.tokeniser.terms
        known = " ".join(
            [self._brief.spec.question, finding.question.text, *(q.text for q in finding.quotes)]
        )
        subject = set(terms(known))
        return tuple(query for query in queries if not subject.isdisjoint(terms(query)))

    def _is_open(self, case: _Case) -> bool:
        return case.finding.grade != "passed" and case.turns < self._brief.limits.pages_per_task


def _gaps(case: _Case, by_rules: Sequence[Task]) -> list[Task]:
    question = case.finding.question
    own = [Task(question, case.queries, "gap", case.is_private)] if case.queries else []
    if own and not case.is_private:
        return own
    return [*own, *(task for task in by_rules if task.question == question)]
