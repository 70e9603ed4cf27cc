"""The critic's word on a few tasks: whether their quotes answer them, and whether any two of those clash."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from research.brief import Brief
from research.crew.contradictions import Conflict, pointed_at
from research.crew.counsel import Counsel
from research.crew.groups import for_each_task, listed, with_tasks
from research.evidence.asking import Question
from research.evidence.quotes import Quote, as_passages
from research.models import ModelFailed
from research.report import Contradiction

_TASK = (
    "Do the passages answer each task? If not, say what is missing, with one or two search queries that "
    "build on them. Name any two passages that cannot both be true; there are seldom any."
)


class Grade(BaseModel):
    answered: bool
    missing: str = ""
    queries: list[str] = []


class Grades(BaseModel):
    contradictions: list[Conflict] = []


@dataclass(frozen=True)
class Marking:
    grades: Sequence[Grade]
    shown: frozenset[Quote]
    contradictions: tuple[Contradiction, ...]


async def marked(
    key: str, questions: Sequence[Question], quotes: Sequence[Quote], brief: Brief, counsel: Counsel
) -> Marking | ModelFailed:
    task, shape = f"{brief.as_asked}\n{listed(questions)}\n{_TASK}", with_tasks(Grades, Grade, len(questions))
    answer = await counsel.consult(key, "critic", task, as_passages(quotes), shape)
    if isinstance(answer, ModelFailed):
        return answer
    return Marking(
        for_each_task(answer.value),
        frozenset(quotes[: len(answer.shown)]),
        pointed_at(answer.value.contradictions, quotes, answer.shown),
    )
