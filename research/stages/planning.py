"""What to search for."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from config.phrases import Phrase, say
from research.brief import Brief
from research.evidence import asking
from research.evidence.asking import Question

Reason = Literal["asked", "side", "seed", "outline", "facet", "gap", "second_hop", "planned", "added"]

MOST_TASKS = 16

_LONGEST_QUERY = 200
_MOST_PARTS = 8
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")


@dataclass(frozen=True)
class Task:
    question: Question
    """What its pages should answer. The critic grades the task by this."""
    queries: tuple[str, ...]
    reason: Reason
    private: bool = False
    """Its queries hold words of a private source, and must not leave this machine."""
    why: str = ""
    """The reason in a planner model's own words."""


@dataclass(frozen=True)
class Plan:
    parts: tuple[Question, ...]
    """Each gets an answer of its own."""
    tasks: tuple[Task, ...]
    outline: tuple[str, ...] = ()

    @property
    def facets(self) -> list[Question]:
        return list(dict.fromkeys(task.question for task in self.tasks))

    @property
    def verdict(self) -> Phrase:
        return say("research.verdict_planned", tasks=len(self.tasks))

    def wordings_of(self, facet: Question) -> list[Question]:
        """The facet, its queries, which may be in the sources' language, and the question that it serves."""
        queries = (Question(query) for task in self.tasks if task.question == facet for query in task.queries)
        return list(dict.fromkeys([facet, *queries, *(self.parts if len(self.parts) == 1 else ())]))


def with_lines_added(plan: Plan, note: str) -> Plan:
    """Each new line of the note as a task of its own."""
    lines = dict.fromkeys(
        " ".join(_BULLET.sub("", line).split())[:_LONGEST_QUERY] for line in note.splitlines()
    )
    known = {task.question.text for task in plan.tasks}
    added = [
        Task(Question(line, plan.parts[0].text), (line,), "added")
        for line in lines
        if line not in known and any(map(str.isalnum, line))
    ]
    return replace(plan, tasks=(*plan.tasks, *added[: max(MOST_TASKS - len(plan.tasks), 0)]))


def plan_by_rules(brief: Brief) -> Plan:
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
