"""The swarm job. It is claimed twice: to plan and delegate, and, once its workers have ended, to merge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from config.ids import RunId
from research.authoring.author import Author, Written
from research.bench.offload import Offload
from research.bench.workbench import Workbench, Workshop
from research.claims import unknown_facts
from research.crew.approval import agreed_plan
from research.crew.examiner import Examiner, Finding
from research.evidence.asking import Question
from research.job import failed
from research.report import Report
from research.reporting import shortfalls
from research.reporting.assembly import Dossier
from research.reporting.merging import Merger
from research.review.publishing import Publisher
from research.spec import ResearchSpec
from research.stages.checking import Checked, check
from research.stages.composing import Composer
from research.stages.gathering import Gathered, Gatherer
from research.stages.planning import Plan
from research.swarm.coordinator import coordinator_of, things_of
from research.swarm.division import Assignment, child_for, divide, seconds_each, source_limit
from research.swarm.merged import ByThing, ByWorker, Layout
from research.swarm.spec import SwarmSpec
from research.swarm.subjects import Subjects
from research.swarm.table import table_of
from research.swarm.workers import Worker, common_failure, cut_short
from storage.runs.files import RESULT
from storage.runs.journal import Journal
from storage.runs.model import Delegated, Ending, Gate, Outcome, Run, Shortfall

_WORKERS_FILE = "swarm/workers"
_RUN_IDS = TypeAdapter(list[RunId])


@dataclass(frozen=True)
class Swarm:
    workshop: Workshop
    at_once: int
    """How many runs are worked at the same time."""

    async def __call__(self, journal: Journal, /) -> Outcome:
        snapshot = journal.run.snapshot
        bench = await self.workshop.bench(journal, ResearchSpec.model_validate(snapshot["research"]))
        return await _Swarming(bench, SwarmSpec.model_validate(snapshot["swarm"]), self.at_once).advance()


@dataclass(frozen=True)
class _Swarming:
    bench: Workbench
    swarm: SwarmSpec
    at_once: int

    async def advance(self) -> Outcome:
        bench, brief, steps = self.bench, self.bench.brief, self.bench.steps
        await steps.begin("planning")
        examiner = Examiner(brief, bench.counsel, bench.offload)
        if obstacle := await Gatherer(brief, bench.source_sets, examiner, steps, bench.registry).preflight():
            return await failed(bench, Shortfall("no_search", obstacle), Gathered())
        plan = await agreed_plan(coordinator_of(bench, self.swarm), bench.journal)
        if isinstance(plan, Gate):
            return plan
        assignments = await steps.once(
            "assignments", tuple[Assignment, ...], lambda: bench.offload(divide, brief, plan, self.swarm)
        )
        steps.end(plan.verdict)
        children = await bench.journal.children()
        return await (self._merge(plan, assignments, children) if children else self._delegate(assignments))

    async def _delegate(self, assignments: Sequence[Assignment]) -> Delegated:
        journal, spec, steps = self.bench.journal, self.bench.brief.spec, self.bench.steps
        seconds = seconds_each(spec.time_limit_seconds, steps.seconds, len(assignments), self.at_once)
        # Going deeper, each worker takes up the sources of one before it. Attachments are among those now.
        stored = await journal.read(_WORKERS_FILE, of=spec.follows) if spec.follows else None
        earlier = iter(_RUN_IDS.validate_json(stored) if stored else ())
        otherwise = spec.follows if spec.scope.attachments else None
        await steps.begin("searching")
        return Delegated(
            tuple(
                child_for(each, journal.run.snapshot, spec, seconds, next(earlier, otherwise))
                for each in assignments
            )
        )

    async def _merge(
        self, plan: Plan, assignments: Sequence[Assignment], children: Sequence[Run]
    ) -> Ending | Gate:
        bench, brief, merger = self.bench, self.bench.brief, Merger(self.bench.kept)
        workers = await self._workers(assignments, children, merger)
        await self._account_for(workers)
        gathered = Gathered(tuple(merger.queries), tuple(merger.readings))
        if why := common_failure(workers) or shortfalls.failure(brief, gathered):
            return await failed(bench, why, gathered)
        await bench.registry.restore(gathered.readings)
        await bench.steps.begin("writing", len(bench.registry.pages))
        layout = await self._layout(plan, workers)
        author, checked = await self._written(plan, workers, layout)
        limits = {"sources": source_limit(brief, plan, self.swarm), "seconds": brief.spec.time_limit_seconds}
        dossier = Dossier(
            log=await bench.log(gathered.queries, gathered.readings),
            gaps=layout.gaps,
            cut_short=cut_short(workers, layout.wanting, **limits),
            coverage=layout.coverage,
        )
        return await Publisher(author, dossier, bench.journal).publish(checked)

    async def _workers(
        self, assignments: Sequence[Assignment], runs: Sequence[Run], merger: Merger
    ) -> list[Worker]:
        workers = []
        for number, (assignment, run) in enumerate(zip(assignments, runs, strict=True), 1):
            stored = await self.bench.journal.read(RESULT, of=run.id)
            report = Report.model_validate_json(stored) if stored else None
            found = await merger.take(report) if report else None
            quoted = (
                text for quote in (found.quotes if found else ()) for text in (quote.text, *quote.context)
            )
            is_a_models = assignment.tasks[0].reason == "planned"
            allowed = [*self.bench.brief.askers_words, *quoted]
            stray = await self.bench.offload(unknown_facts, run.question, allowed)
            workers.append(Worker(number, assignment, run, report, found, not (is_a_models and stray)))
        return workers

    async def _account_for(self, workers: Sequence[Worker]) -> None:
        """Their lines in the run log, their running time, and their ids for a run that goes deeper."""
        steps, stages = self.bench.steps, [each.stage for each in workers]
        seconds = [each.seconds for each in stages]
        steps.add(max(*seconds, sum(seconds) / self.at_once))
        ids = _RUN_IDS.dump_json([each.run.id for each in workers if not each.has_failed])
        await steps.once("workers", type(None), lambda: self.bench.journal.keep(_WORKERS_FILE, ids))
        steps.go_on_from([*steps.stages, *stages])

    async def _layout(self, plan: Plan, workers: Sequence[Worker]) -> Layout:
        bench, pool = self.bench, self.bench.registry.pool
        if not self.swarm.items:
            return ByWorker(bench.brief, workers)
        things, points = things_of(plan), plan.outline
        subjects = await bench.offload(Subjects, things, points, pool)
        return ByThing(bench.brief, workers, await table_of(things, points, subjects, pool, bench), subjects)

    async def _written(self, plan: Plan, workers: Sequence[Worker], layout: Layout) -> tuple[Author, Checked]:
        bench = self.bench
        own_plan = replace(plan, parts=layout.parts(plan), outline=bench.brief.spec.outline)
        composer = Composer(bench.brief, own_plan, bench.registry.pool, bench.counsel, bench.offload)
        findings = [
            Finding(Question(each.run.question), each.contribution.quotes)
            for each in workers
            if each.contribution and each.has_answered
        ]
        plain = await composer.author(findings, bench.home)
        author = _MergingAuthor(**vars(plain), layout=layout, offload=bench.offload)
        return author, await author.merged(await composer.compose(plain, was_examined=False))


@dataclass(frozen=True, kw_only=True)
class _MergingAuthor(Author):
    """Whatever it is asked to revise, the table and the workers' findings stay."""

    layout: Layout
    offload: Offload

    async def check(self, key: str, written: Written) -> Checked:
        checked = await super().check(key, written)
        return await self.merged(checked) if checked.draft.answered else checked

    async def merged(self, own: Checked) -> Checked:
        whole = await self.offload(self.layout.around, own)
        traced = await self.offload(check, whole.draft, self.sources)
        return replace(whole, draft=traced.draft, flagged=(*whole.flagged, *traced.flagged))
