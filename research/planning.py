"""What to search for."""

from dataclasses import dataclass
from typing import Literal, Protocol

from research.brief import Brief
from research.evidence import asking
from research.evidence.asking import Question
from research.offload import Offload

Reason = Literal["asked", "side", "seed", "outline", "facet", "gap", "second_hop"]

_LONGEST_QUERY = 200
_MOST_PARTS = 8


@dataclass(frozen=True)
class Task:
    question: Question
    """What its pages should answer. The critic grades the task by this."""
    queries: tuple[str, ...]
    reason: Reason
    private: bool = False
    """Its queries hold words of a private source, and must not leave this machine."""


@dataclass(frozen=True)
class Plan:
    parts: tuple[Question, ...]
    """Each gets an answer of its own."""
    tasks: tuple[Task, ...]
    outline: tuple[str, ...] = ()

    @property
    def facets(self) -> list[Question]:
        return list(dict.fromkeys(task.question for task in self.tasks))


class Planner(Protocol):
    async def plan(self, brief: Brief) -> Plan: ...


@dataclass(frozen=True)
class RulePlanner:
    offload: Offload

    async def plan(self, brief: Brief) -> Plan:
        return await self.offload(_plan, brief)


def _plan(brief: Brief) -> Plan:
    spec, language = brief.spec, brief.tokeniser.language
    parts = asking.parts(brief.question, language)[:_MOST_PARTS]
    subject = brief.subject_of(parts[0])
    required = [
        *(Task(part, _queries(part, brief), "asked") for part in parts),
        *(Task(Question(seed, subject), (seed,), "seed") for seed in spec.topic_seeds),
    ]
    optional = [
        *(Task(Question(item, subject), (f"{subject} {item}",), "outline") for item in spec.outline),
        *(Task(side, (brief.subject_of(side),), "side") for side in asking.sides(parts[0], brief.tokeniser)),
        *(Task(parts[0], (f"{subject} {facet}",), "facet") for facet in language.facets if subject),
    ]
    tasks = [*required, *optional][: max(brief.limits.tasks, len(required))]
    return Plan(tuple(parts), tuple(tasks), spec.outline)


def _queries(part: Question, brief: Brief) -> tuple[str, ...]:
    """The question as it was typed, where that stands alone, and its keywords."""
    stands_alone = len(part.text) <= _LONGEST_QUERY and not asking.refers_back(part, brief.tokeniser)
    queries = [part.text if stands_alone else "", brief.subject_of(part)[:_LONGEST_QUERY]]
    return tuple(dict.fromkeys(filter(None, queries))) or (part.text[:_LONGEST_QUERY],)
