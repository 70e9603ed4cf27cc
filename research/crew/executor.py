"""Choosing the evidence of a few tasks among the passages that rank best for them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel

from research.bench.offload import Offload
from research.brief import Brief
from research.crew.counsel import Counsel
from research.crew.groups import for_each_task, listed, with_tasks
from research.crew.sums import worked_out
from research.evidence.asking import Question
from research.evidence.pool import Pool
from research.evidence.quotes import Quote, as_passages, candidates, in_turn, named
from research.models import ModelFailed, Passage

_MOST_SUMS = 3  # for each task
_TASK = (
    "For each task, give the ids of up to {count} passages that help to answer it, best first, or "
    "[]. Give any arithmetic that is needed on their figures as bare expressions."
)


class Selection(BaseModel):
    calculations: list[str] = []


@dataclass(frozen=True)
class Need:
    wordings: Sequence[Question]
    """The task's question, and then other wordings of it."""
    count: int
    """The most quotes that it may be given."""
    seen: Collection[Quote]
    missing: str
    """What the critic said of the last try."""


@dataclass(frozen=True)
class Choice:
    seen: tuple[Quote, ...] = ()
    chosen: tuple[Quote, ...] = ()


@dataclass(frozen=True)
class Offer:
    need: Need
    quotes: tuple[Quote, ...]

    @property
    def by_rank(self) -> Choice:
        """The choice when no model makes it."""
        best = self.quotes[: self.need.count]
        return Choice(best, best)


@dataclass(frozen=True)
class Executor:
    brief: Brief
    counsel: Counsel
    offload: Offload

    async def offers(self, key: str, needs: Sequence[Need], pool: Pool) -> list[Offer]:
        """For each task, the best passages that it has not seen."""

        def ranked() -> list[tuple[Quote, ...]]:
            return [candidates(pool, need.wordings, need.seen, 2 * need.count + 1) for need in needs]

        found = await self.counsel.steps.once(key, list[tuple[Quote, ...]], lambda: self.offload(ranked))
        return list(map(Offer, needs, found))

    async def choose(self, key: str, offers: Sequence[Offer]) -> list[Choice] | ModelFailed:
        """A passage is shown once, and may serve any of the tasks."""
        quotes = [*dict.fromkeys(in_turn(offer.quotes for offer in offers))]
        if not (quotes and self.counsel.has("executor")):
            return [offer.by_rank for offer in offers]
        needs = [offer.need for offer in offers]
        remarks = [
            Passage(f"task {number} lacks", "", need.missing)
            for number, need in enumerate(needs, 1)
            if need.missing
        ]
        request = _TASK.format(count=max(need.count for need in needs))
        task = f"{self.brief.as_asked}\n{listed(need.wordings[0] for need in needs)}\n{request}"
        shape = with_tasks(Selection, list[int], len(offers))
        answer = await self.counsel.consult(key, "executor", task, [*remarks, *as_passages(quotes)], shape)
        if isinstance(answer, ModelFailed):
            return answer
        shown = quotes[: max(len(answer.shown) - len(remarks), 0)]
        choices = []
        for offer, numbers in zip(offers, for_each_task(answer.value), strict=True):
            chosen = named(numbers, quotes, answer.shown)[: offer.need.count]
            seen = filter({*offer.quotes, *chosen}.__contains__, shown)
            choices.append(Choice(tuple(seen), tuple(chosen)))
        return self._with_sums(choices, answer.value.calculations[: _MOST_SUMS * len(offers)])

    def _with_sums(self, choices: list[Choice], calculations: Sequence[str]) -> list[Choice]:
        """A sum may draw on the quotes of several tasks, and counts for each of them."""
        chosen = [*dict.fromkeys(in_turn(choice.chosen for choice in choices))]
        sums = [*filter(None, (worked_out(each, chosen, self.brief.spec.question) for each in calculations))]

        def drawing_on(choice: Choice) -> list[Quote]:
            evidence = {each for quote in choice.chosen for each in quote.evidence}
            return [each for each in sums if not evidence.isdisjoint(each.evidence)]

        return [replace(choice, chosen=(*choice.chosen, *drawing_on(choice))) for choice in choices]
