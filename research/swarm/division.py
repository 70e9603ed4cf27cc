"""A plan dealt out among workers, each with its share of the sources and of the time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from config.ids import RunId
from research.brief import Brief
from research.evidence.asking import keywords, names_in, refers_back
from research.spec import ResearchSpec
from research.stages.planning import Plan, Task
from research.swarm.spec import MOST_WORKERS, SwarmSpec
from storage.runs.model import Child

_WORKERS_SHARE_OF_THE_TIME = 0.8  # the rest is for the merger


@dataclass(frozen=True)
class Assignment:
    question: str
    seeds: tuple[str, ...]
    sources: int
    tasks: tuple[Task, ...]

    @property
    def is_essential(self) -> bool:
        """Without it, something that was asked goes unanswered."""
        return any(task.reason != "facet" for task in self.tasks)


def source_limit(brief: Brief, plan: Plan, swarm: SwarmSpec) -> int:
    """Unless the asker sets it lower, no thing that is compared goes without a source."""
    return brief.spec.max_sources or max(brief.source_limit, len(plan.tasks) if swarm.items else 0)


def divide(brief: Brief, plan: Plan, swarm: SwarmSpec) -> tuple[Assignment, ...]:
    sources = source_limit(brief, plan, swarm)
    workers = min(swarm.workers or MOST_WORKERS, len(plan.tasks), sources)
    hands = [plan.tasks[place::workers] for place in range(workers)]
    shares = [1] * workers
    for _ in range(sources - workers):
        shares[min(range(workers), key=lambda place: shares[place] / len(hands[place]))] += 1
    return tuple(
        _of_things(hand, share, plan) if swarm.items else _of_tasks(hand, share, brief)
        for hand, share in zip(hands, shares, strict=True)
    )


def seconds_each(limit: int, spent: float, workers: int, at_once: int) -> int:
    """Workers that have to wait for a slot run after the others. 0 is no limit."""
    turns = math.ceil(workers / at_once)
    return limit and max(1, int((limit - spent) * _WORKERS_SHARE_OF_THE_TIME / turns))


def child_for(
    assignment: Assignment, parent: dict[str, Any], spec: ResearchSpec, seconds: int, follows: RunId | None
) -> Child:
    """It has no planner, so it searches for what the swarm's plan says and a person may have approved."""
    models = spec.models and spec.models.model_copy(
        update={"roles": {role: each for role, each in spec.models.roles.items() if role != "planner"}}
    )
    own = spec.model_copy(
        update={
            "question": assignment.question,
            "goal": "answer",
            "mode": "research" if spec.mode == "novel" else spec.mode,
            "topic_seeds": assignment.seeds,
            "outline": (),
            "follows": follows,
            "max_sources": assignment.sources,
            "time_limit_seconds": seconds,
            "allow_thin": True,
            "models": models,
            "plan_gate": False,
            "review_gate": False,
        }
    )
    return Child(
        own.question, parent | {"research": own.model_dump(mode="json"), "swarm": None, "downloads": {}}
    )


def _of_things(tasks: tuple[Task, ...], sources: int, plan: Plan) -> Assignment:
    question = f"{', '.join(task.question.text for task in tasks)}: {', '.join(plan.outline)}"
    by_point = zip(*(task.queries for task in tasks), strict=True)
    return Assignment(question, tuple(query for queries in by_point for query in queries), sources, tasks)


def _of_tasks(tasks: tuple[Task, ...], sources: int, brief: Brief) -> Assignment:
    first, *rest = tasks
    seeds: Sequence[str] = first.queries if first.reason == "planned" else ()
    seeds = [*seeds, *(query for task in rest for query in task.queries)]
    return Assignment(_standing_alone(first, brief), tuple(dict.fromkeys(seeds)), sources, tasks)


def _standing_alone(task: Task, brief: Brief) -> str:
    """A worker does not know the swarm's question, so its own must name the subject."""
    if task.reason in ("facet", "outline", "side"):
        return task.queries[0]
    text, before = task.question.text, task.question.background
    if not refers_back(task.question, brief.tokeniser):
        return text
    # A question that is merely short needs the names alone: more words would drown its own.
    has_a_pronoun = brief.tokeniser.language.refers_back.search(text)
    subject = keywords(before, brief.tokeniser) if has_a_pronoun else names_in(before[1:])
    return f"{text} ({' '.join(subject)})" if subject else text
