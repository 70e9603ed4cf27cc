"""A swarm's plan: the tasks of a question, or a task for each thing that is compared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from config.phrases import Phrase, say, sentences
from research.bench.workbench import Workbench
from research.brief import Brief, Limits
from research.crew.planner import Planner
from research.crew.words import unlinked
from research.evidence.asking import Question
from research.models import ModelFailed
from research.stages.planning import Plan, Task, plan_by_rules
from research.swarm.names import kind_of
from research.swarm.spec import FEWEST_WORKERS, LONGEST_ENTRY, MOST_POINTS, MOST_WORKERS, SwarmSpec

_USUAL_WORKERS = 3
_BETWEEN_POINTS = re.compile(r"[\n,;،]")


def coordinator_of(bench: Workbench, swarm: SwarmSpec) -> Planner:
    brief = bench.brief
    if swarm.items:
        return _Comparer(brief, bench.counsel, bench.offload, swarm)
    width = swarm.workers or max(_USUAL_WORKERS, brief.limits.tasks)
    wide = _WideBrief(**vars(brief), width=width)
    return _Splitter(wide, bench.counsel, bench.offload, swarm.workers or FEWEST_WORKERS)


def things_of(comparison: Plan) -> tuple[str, ...]:
    """Its points are its outline."""
    return tuple(task.question.text for task in comparison.tasks)


@dataclass(frozen=True)
class _WideBrief(Brief):
    width: int

    @property
    def limits(self) -> Limits:
        return replace(super().limits, tasks=self.width)


class _Coordinator(Planner):
    def workload(self, plan: Plan) -> int:
        """A worker takes on each query as well as its question, and the merger writes once more."""
        return 1 + sum(1 + len(task.queries) for task in plan.tasks)


@dataclass(frozen=True)
class _Splitter(_Coordinator):
    fewest: int

    async def plan(self) -> Plan:
        """Where a model sees too few tasks, the rules add theirs."""
        plan = await super().plan()
        spare = [*(await self.offload(plan_by_rules, self.brief)).tasks, *_one_for_each_query(plan)]
        tasks = {task.queries: task for task in reversed([*plan.tasks, *spare])}
        in_order = dict.fromkeys(task.queries for task in [*plan.tasks, *spare])
        wanted = max(self.fewest, len(plan.tasks))
        return replace(plan, tasks=tuple(tasks[queries] for queries in in_order)[:wanted])


def _one_for_each_query(plan: Plan) -> list[Task]:
    """In a language whose facets the rules do not know, workers can still differ in what they search for."""
    first = plan.tasks[0]
    return [Task(first.question, (query,), "facet") for query in first.queries[1:]]


def _entries(written: Sequence[str]) -> list[str]:
    short = (unlinked(each).strip(" -*•.")[:LONGEST_ENTRY] for each in written)
    return list({each.casefold(): each for each in short if any(map(str.isalnum, each))}.values())


class Comparison(BaseModel):
    things: Annotated[list[str], AfterValidator(_entries), Field(min_length=2, max_length=MOST_WORKERS)]
    points: Annotated[list[str], AfterValidator(_entries), Field(min_length=1, max_length=MOST_POINTS)]


@dataclass(frozen=True)
class _Comparer(_Coordinator):
    swarm: SwarmSpec

    @property
    def has_a_say(self) -> bool:
        """The asker has named the things and the points."""
        return False

    async def plan(self) -> Plan:
        return self._of(self.swarm.items, self.swarm.points)

    async def edited(self, key: str, plan: Plan, note: str) -> tuple[Plan, Phrase | None]:
        if not self.counsel.has("planner"):
            points = _entries([*plan.outline, *_BETWEEN_POINTS.split(note)])
            if len(plan.outline) < len(points) <= MOST_POINTS:
                return self._of(things_of(plan), points), None
            return plan, say("swarm.no_point_added", most=MOST_POINTS)
        so_far = Comparison(things=list(things_of(plan)), points=list(plan.outline)).model_dump_json()
        task = f"A comparison is planned: {so_far}\nGive it again, changed as asked: {note}"
        answer = await self.counsel.consult(key, "planner", task, (), Comparison)
        if isinstance(answer, ModelFailed):
            return plan, sentences(say("crew.edit_failed"), answer.detail)
        return self._of(answer.value.things, answer.value.points), None

    def _of(self, things: Sequence[str], points: Sequence[str]) -> Plan:
        kind = kind_of(things)
        in_full = {each: each if each.endswith(kind) else f"{each} {kind}" for each in things}
        tasks = (
            Task(Question(thing), tuple(f"{in_full[thing]} {point}" for point in points), "side")
            for thing in things
        )
        return Plan((self.brief.question,), tuple(tasks), tuple(points))
