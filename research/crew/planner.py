"""The plan by a model, and its edits."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from config.phrases import Phrase, say, sentences
from research.bench.offload import Offload
from research.brief import Brief
from research.crew.counsel import Counsel
from research.crew.words import search_queries, unlinked
from research.evidence.asking import Question
from research.models import Answer, ModelFailed
from research.stages.planning import MOST_TASKS, Plan, Task, plan_by_rules, with_lines_added

_QUERIES_OF_A_TASK = 2


def _some_words(text: str) -> str:
    if not (words := unlinked(text)):
        raise ValueError("it needs words")
    return words


def _some_queries(written: list[str]) -> list[str]:
    if not (queries := search_queries(written, _QUERIES_OF_A_TASK)):
        raise ValueError("it needs keywords, and no address")
    return list(queries)


class PlannedTask(BaseModel):
    question: Annotated[str, AfterValidator(_some_words)]
    queries: Annotated[list[str], AfterValidator(_some_queries)]
    reason: Annotated[str, AfterValidator(unlinked)] = ""


class ResearchPlan(BaseModel):
    tasks: list[PlannedTask] = Field(min_length=1)
    outline: list[str] = []


@dataclass(frozen=True)
class Planner:
    """It sees the asker's words and no source, so its queries can give nothing private away."""

    brief: Brief
    counsel: Counsel
    offload: Offload

    async def sketch(self) -> Plan:
        """The plan by rules, which costs nothing."""
        return await self.counsel.steps.once("plan", Plan, lambda: self.offload(plan_by_rules, self.brief))

    async def plan(self) -> Plan:
        brief, plain = self.brief, await self.sketch()
        if not self.has_a_say:
            return plain
        answer = await self._ask("planner", self._request(brief.limits.tasks))
        if isinstance(answer, Answer):
            return self._adopted(answer.value, plain, brief.limits.tasks)
        self.counsel.do_without(answer.detail, say("crew.planned_by_rules"))
        return plain

    async def edited(self, key: str, plan: Plan, note: str) -> tuple[Plan, Phrase | None]:
        """The plan as the note would have it. If that fails: the same plan, and why."""
        if not self.has_a_say:
            longer = with_lines_added(plan, note)
            return longer, None if longer != plan else say("crew.nothing_added", limit=MOST_TASKS)
        at_most = max(self.brief.limits.tasks, min(len(plan.tasks) + len(note.splitlines()), MOST_TASKS))
        change = f"The plan so far: {_as_written(plan)}\nGive the whole plan again, changed as asked: {note}"
        answer = await self._ask(key, f"{self._request(at_most)}\n{change}")
        if isinstance(answer, Answer):
            return self._adopted(answer.value, plan, at_most), None
        return plan, sentences(say("crew.edit_failed"), answer.detail)

    def workload(self, plan: Plan) -> int:
        """How many tasks it will come to, for the estimate of its cost."""
        return len(plan.facets)

    @property
    def has_a_say(self) -> bool:
        return self.counsel.has("planner") and not (self.brief.is_summary or self.brief.spec.is_follow_up)

    async def _ask(self, key: str, task: str) -> Answer[ResearchPlan] | ModelFailed:
        return await self.counsel.consult(key, "planner", task, (), ResearchPlan)

    def _request(self, at_most: int) -> str:
        spec = self.brief.spec
        headings = f"an outline of up to {self.brief.limits.sections} headings"
        if spec.outline:
            headings = f"cover these sections: {'; '.join(spec.outline)}"
        return (
            f"{self.brief.as_asked}\nToday is {self.counsel.steps.today}. Give up to {at_most} tasks, each "
            f"with one or two search queries and a short reason, and {headings}."
        )

    def _adopted(self, written: ResearchPlan, before: Plan, at_most: int) -> Plan:
        """The asker's seeds are a floor, and their outline stands."""
        tasks = [
            Task(Question(each.question), tuple(each.queries), "planned", why=each.reason)
            for each in written.tasks[:at_most]
        ]
        planned = {task.question.text for task in tasks}
        tasks += [
            task for task in before.tasks if task.reason == "seed" and task.question.text not in planned
        ]
        outline = tuple(filter(None, map(unlinked, written.outline[: self.brief.limits.sections])))
        return replace(before, tasks=tuple(tasks), outline=self.brief.spec.outline or outline)


def _as_written(plan: Plan) -> str:
    tasks = [
        PlannedTask.model_construct(question=task.question.text, queries=list(task.queries), reason=task.why)
        for task in plan.tasks
    ]
    return ResearchPlan.model_construct(tasks=tasks, outline=list(plan.outline)).model_dump_json()
