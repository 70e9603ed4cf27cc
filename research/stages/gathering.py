"""Rounds of searching and reading, until the critic is content or a budget is spent."""

import asyncio
import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from config.phrases import Phrase, say
from research.bench.registry import Lead, Registry
from research.bench.steps import TASKS_AT_ONCE, Steps, together
from research.brief import Brief
from research.crew.examiner import Examiner, Finding
from research.evidence.asking import Question
from research.report import Contradiction
from research.reporting.runlog import Query, Reading, Stage
from research.sources.kept import digest
from research.sources.port import Found, Opening, SourceSet
from research.stages.critic import Review
from research.stages.planning import Plan, Task
from storage.runs.model import Shortfall

_HITS_PER_QUERY = 20
SHARE_OF_A_ROUND = 0.6  # of the sources that are left, so that a second hop still finds room


@dataclass(frozen=True)
class Gathered:
    queries: tuple[Query, ...] = ()
    readings: tuple[Reading, ...] = ()
    stages: tuple[Stage, ...] = ()
    unmet: tuple[Question, ...] = ()
    findings: tuple[Finding, ...] = ()
    """Empty when no model chose or graded the evidence."""
    contradictions: tuple[Contradiction, ...] | None = None
    """None when no critic has seen all the evidence together."""
    cut_short: Shortfall | None = None
    obstacle: Phrase | None = None
    """Why the only place to look could not be searched."""


@dataclass
class _Queue:
    """A task's leads that are still to be tried, and how many more pages it may take."""

    task: Task
    leads: deque[Lead]
    room: int
    is_served: bool = False


class Gatherer:
    def __init__(
        self,
        brief: Brief,
        source_sets: Sequence[SourceSet],
        examiner: Examiner,
        steps: Steps,
        registry: Registry,
    ) -> None:
        self._brief = brief
        self._sets = source_sets
        self._examiner = examiner
        self._steps = steps
        self._registry = registry
        self._room = brief.source_limit
        self._turns = asyncio.Semaphore(TASKS_AT_ONCE)
        self._queries: dict[tuple[int, str, str], Query] = {}
        self._asked: dict[str, int] = {}
        self._starved: set[Question] = set()
        self._unmet: tuple[Question, ...] = ()
        self._obstacle: Phrase | None = None

    async def preflight(self) -> Phrase | None:
        """Why there is no way to search. Files are opened later, since reading them takes time."""
        if all(each.is_outside for each in self._sets):
            await self._open()
        return self._obstacle

    async def gather(self, plan: Plan) -> Gathered:
        async def to_the_end() -> bool:
            await self._rounds(plan)
            return True

        try:
            in_time = await self._steps.in_time(to_the_end())
        finally:
            arrived = await self._registry.stop()
        cut_short = self._source_limit()
        if not in_time:
            cut_short = Shortfall("time_limit", self._steps.overtime)
            for lead in arrived[: self._room]:
                await self._registry.admit(lead)
            await self._review(plan, "late")
        findings, setbacks = self._examiner.conclude()
        *stages, last = self._steps.stages
        stages.append(replace(last, setbacks=(*last.setbacks, *setbacks)))
        return Gathered(
            queries=tuple(query for _, query in sorted(self._queries.items())),
            readings=tuple(self._registry.readings),
            stages=tuple(stages),
            unmet=self._unmet,
            findings=findings,
            contradictions=self._examiner.contradictions,
            cut_short=cut_short,
            obstacle=self._obstacle,
        )

    async def _rounds(self, plan: Plan) -> None:
        await self._read_required()
        if self._brief.is_summary or self._obstacle:
            return
        if self._brief.spec.is_follow_up and not (await self._review(plan, "earlier")).unmet:
            return
        tasks = self._not_yet_asked(plan.tasks)
        for number in range(self._brief.extra_rounds + 1):
            await self._steps.begin("following_gaps" if number else "searching", len(self._registry.pages))
            before = len(self._registry.pages)
            await self._round(number, tasks)
            review = await self._review(plan, str(number))
            is_exhausted = number > 0 and len(self._registry.pages) == before
            if is_exhausted or not self._room or number == self._brief.extra_rounds:
                return
            if not (tasks := self._not_yet_asked(review.gaps, self._brief.limits.tasks)):
                return

    async def _open(self) -> list[Opening]:
        openings = [await self._steps.once(f"open/{each.name}", Opening, each.open) for each in self._sets]
        if all(opening.obstacle for opening in openings):
            self._obstacle = openings[0].obstacle if openings else say("research.no_scope")
        return openings

    async def _read_required(self) -> None:
        for source_set, opening in zip(self._sets, await self._open(), strict=True):
            self._registry.readings += opening.unreadable
            leads = dict.fromkeys(Lead.to(url, source_set) for url in opening.required)
            if leads := {lead: None for lead in leads if not self._registry.is_settled(lead)}:
                await self._steps.begin("reading", len(self._registry.pages))
                admitted = await self._admit([*leads][: self._room] if opening.spends_budget else [*leads])
                self._room -= sum(admitted) * opening.spends_budget
                self._steps.end()

    async def _round(self, number: int, tasks: Sequence[Task]) -> None:
        is_last = number == self._brief.extra_rounds
        room = (
            self._room
            if is_last
            else min(self._room, max(math.ceil(self._room * SHARE_OF_A_ROUND), len(tasks)))
        )
        if self._room:
            certain = min(room // len(tasks), self._brief.limits.pages_per_task)
            queues = await together(self._search(task, certain) for task in tasks)
            if number == 0 and any(queue.leads for queue in queues):
                self._steps.end()
                await self._steps.begin("reading", len(self._registry.pages))
            await self._fill(queues, room)

    async def _search(self, task: Task, certain: int) -> _Queue:
        """The first `certain` leads will get a turn whatever the other tasks find, so they start at once."""
        allowed = [each for each in self._sets if not (task.private and each.is_outside)]
        async with self._turns:
            found = await together(self._ask(each, query) for query in task.queries for each in allowed)
        leads = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*found))))
        unread = deque(lead for lead in leads if not self._registry.is_settled(lead))
        for lead in list(unread)[:certain]:
            self._registry.start(lead)
        return _Queue(task, unread, self._brief.limits.pages_per_task)

    async def _ask(self, source_set: SourceSet, query: str) -> list[Lead]:
        key = f"search/{source_set.name}/{digest(query)}"
        shape: type[Found | None] = Found | None  # type: ignore[assignment]
        found = await self._steps.once(key, shape, lambda: source_set.search(query, _HITS_PER_QUERY))
        if found is None:
            return []
        self._queries[self._asked[query.casefold()], source_set.name, query] = found.query
        return [Lead.to(url, source_set, found.publications.get(url)) for url in found.leads]

    async def _fill(self, queues: Sequence[_Queue], room: int) -> None:
        """Tasks take turns at the free slots. A page that fails gives its slot back."""
        while wave := self._next_wave(queues, room):
            for queue, admitted in zip(wave.values(), await self._admit([*wave]), strict=True):
                queue.room += not admitted
                queue.is_served |= admitted
                room -= admitted
                self._room -= admitted
        self._starved |= {queue.task.question for queue in queues if queue.leads and not queue.is_served}
        self._starved -= {queue.task.question for queue in queues if queue.is_served}

    def _next_wave(self, queues: Sequence[_Queue], room: int) -> dict[Lead, _Queue]:
        wave: dict[Lead, _Queue] = {}
        turns = deque(sorted(queues, key=lambda queue: -queue.room))
        while turns and len(wave) < room:
            queue = turns.popleft()
            while queue.leads and (queue.leads[0] in wave or self._registry.is_settled(queue.leads[0])):
                queue.leads.popleft()
            if queue.leads and queue.room:
                wave[queue.leads.popleft()] = queue
                queue.room -= 1
                turns.append(queue)
        return wave

    async def _admit(self, leads: Sequence[Lead]) -> list[bool]:
        reads = {lead: self._registry.start(lead) for lead in leads}
        admitted = []
        for lead in leads:
            if not reads[lead].done():  # each count is a write, so pages that came together share one
                await self._steps.count(len(self._registry.pages))
            admitted.append(await self._registry.admit(lead))
        await self._steps.count(len(self._registry.pages))
        return admitted

    async def _review(self, plan: Plan, name: str) -> Review:
        review = await self._examiner.review(name, plan, self._registry.pool)
        self._unmet, facets = review.unmet, len(plan.facets)
        self._steps.end(say("research.verdict_graded", passed=facets - len(review.unmet), tasks=facets))
        return review

    def _not_yet_asked(self, tasks: Iterable[Task], at_most: int | None = None) -> list[Task]:
        can_stay_inside = any(not each.is_outside for each in self._sets)
        fresh: list[Task] = []
        for task in tasks:
            queries = {
                query.casefold(): query for query in task.queries if query.casefold() not in self._asked
            }
            if queries and len(fresh) != at_most and (can_stay_inside or not task.private):
                self._asked |= {key: place for place, key in enumerate(queries, len(self._asked))}
                fresh.append(replace(task, queries=tuple(queries.values())))
        return fresh

    def _source_limit(self) -> Shortfall | None:
        if self._room or self._starved.isdisjoint(self._unmet):
            return None
        return Shortfall("source_limit", say("research.source_limit", limit=self._brief.source_limit))
