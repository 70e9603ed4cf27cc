"""After each round: every open task gets its evidence chosen and graded, and says what it still lacks."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel

from config.phrases import Phrase, say
from research.bench.offload import Offload
from research.bench.steps import TASKS_AT_ONCE, together
from research.brief import Brief
from research.crew.counsel import Counsel, is_hopeless
from research.crew.executor import Executor
from research.crew.words import search_queries, unlinked
from research.evidence.asking import Question
from research.evidence.pool import Pool
from research.evidence.quotes import Quote, as_passages
from research.models import ModelFailed
from research.reporting.runlog import Setback
from research.stages.critic import Review, review_by_rules
from research.stages.planning import Plan, Task

_TRIES_IN_A_ROUND = 2
_QUERIES_FOR_A_GAP = 2


class Grade(BaseModel):
    answered: bool
    missing: str = ""
    queries: list[str] = []


@dataclass(frozen=True)
class Finding:
    """What one task has come to."""

    question: Question
    quotes: tuple[Quote, ...] = ()
    grade: Literal["passed", "failed", "ungraded"] = "failed"
    """`ungraded` is a fail too: the critic gave nothing that could be read."""


@dataclass
class _Case:
    finding: Finding
    seen: tuple[Quote, ...] = ()
    turns: int = 0
    missing: str = ""
    queries: tuple[str, ...] = ()
    trouble: Phrase | None = None


class Examiner:
    def __init__(self, brief: Brief, counsel: Counsel, offload: Offload) -> None:
        self._brief = brief
        self._counsel = counsel
        self._offload = offload
        # Only a model's call takes a turn, so the next task's passages are ranked in the meantime.
        self._turns = asyncio.Semaphore(TASKS_AT_ONCE)
        self._executor = Executor(brief, counsel, offload, self._turns)
        self._cases: dict[Question, _Case] = {}

    async def review(self, name: str, plan: Plan, pool: Pool) -> Review:
        async def by_rules() -> Review:
            return await self._counsel.steps.once(
                f"review/{name}", Review, lambda: self._offload(review_by_rules, self._brief, plan, pool)
            )

        if self._brief.is_summary or not (self._counsel.has("executor") or self._counsel.has("critic")):
            return await by_rules()
        cases = [self._cases.setdefault(facet, _Case(Finding(facet))) for facet in plan.facets]
        await together(self._work_on(f"task/{n}/{name}", case, plan, pool) for n, case in enumerate(cases, 1))
        unmet = [case for case in cases if case.finding.grade != "passed"]
        still_open = list(filter(self._has_turns, unmet))
        suggested = (await by_rules()).gaps if still_open else ()
        gaps = [task for case in still_open for task in _gaps(case, suggested)]
        return Review(tuple(case.finding.question for case in unmet), tuple(gaps))

    def conclude(self) -> tuple[tuple[Finding, ...], list[Setback]]:
        """A critic that failed and then recovered is no setback, so only now are they known."""
        cases = self._cases.values()
        setbacks = [
            Setback("model_failed", case.trouble, say("crew.not_graded")) for case in cases if case.trouble
        ]
        return tuple(case.finding for case in cases), setbacks

    async def _work_on(self, key: str, case: _Case, plan: Plan, pool: Pool) -> None:
        question = case.finding.question
        for attempt in range(1, _TRIES_IN_A_ROUND + 1):
            if case.finding.grade == "passed" or not self._has_turns(case):
                return
            wanted = [*plan.wordings_of(question), *map(Question, case.queries)]
            choice = await self._executor.choose(
                f"{key}/{attempt}/executor", wanted, pool, case.seen, case.missing
            )
            case.seen += choice.seen
            case.finding = replace(case.finding, quotes=(*case.finding.quotes, *choice.chosen))
            case.turns += bool(choice.seen or case.trouble)
            if not (choice.chosen or case.trouble):
                return
            if not await self._grade(f"{key}/{attempt}/critic", case) or choice.has_failed:
                return

    async def _grade(self, key: str, case: _Case) -> bool:
        """Whether another try could end differently."""
        finding = case.finding
        if not self._counsel.has("critic"):
            case.finding = replace(finding, grade="passed")
            return False
        task = (
            f"{self._brief.as_asked}\nTask: {finding.question.text}\nDo the passages answer the task? "
            "If not, say what is missing, and give one or two search queries that build on them."
        )
        async with self._turns:
            answer = await self._counsel.consult(key, "critic", task, as_passages(finding.quotes), Grade)
        if isinstance(answer, ModelFailed):
            case.finding, case.trouble = replace(finding, grade="ungraded"), answer.detail
            return not is_hopeless(answer)
        case.finding = replace(finding, grade="passed" if answer.value.answered else "failed")
        case.missing, case.trouble = unlinked(answer.value.missing), None
        queries = search_queries(answer.value.queries, _QUERIES_FOR_A_GAP)
        case.queries = await self._offload(self._to_the_point, queries, finding) if queries else ()
        return True

    def _to_the_point(self, queries: Sequence[str], finding: Finding) -> tuple[str, ...]:
        """A page that the critic read cannot send the run after a subject that is in no task or quote."""
        terms = self._brief.tokeniser.terms
        known = " ".join(
            [self._brief.spec.question, finding.question.text, *(q.text for q in finding.quotes)]
        )
        subject = set(terms(known))
        return tuple(query for query in queries if not subject.isdisjoint(terms(query)))

    def _has_turns(self, case: _Case) -> bool:
        return case.turns < self._brief.limits.pages_per_task


def _gaps(case: _Case, by_rules: Sequence[Task]) -> list[Task]:
    """Whatever a critic writes after reading a private source is private too."""
    finding = case.finding
    is_private = any(quote.private for quote in finding.quotes)
    own = [Task(finding.question, case.queries, "gap", is_private)] if case.queries else []
    if own and not is_private:
        return own
    return [*own, *(task for task in by_rules if task.question == finding.question)]
