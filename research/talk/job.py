"""The job of a run whose goal is `talk`. Its answer is written, checked and published like any report."""

from dataclasses import dataclass

from research.job import Researcher, failed, reported
from research.reporting import shortfalls
from research.sources.port import Opening
from research.sources.web import WebSearch
from research.spec import ResearchSpec
from research.stages.gathering import Gathered
from research.stages.planning import plan_by_rules
from research.talk.loop import Loop
from research.talk.tools import Tools
from storage.runs.journal import Journal
from storage.runs.model import Ending, Gate, Shortfall


@dataclass(frozen=True)
class Talk:
    researcher: Researcher
    """It takes every other run, and one whose plan must be approved: a loop has no plan to show."""

    async def __call__(self, journal: Journal, /) -> Ending | Gate:
        spec, workshop = (
            ResearchSpec.model_validate(journal.run.snapshot["research"]),
            self.researcher.workshop,
        )
        if spec.goal != "talk" or spec.plan_gate or not spec.scope.web:
            return await self.researcher(journal)
        bench = await workshop.bench(journal, spec)
        brief, steps = bench.brief, bench.steps
        await steps.begin("searching")
        web = next(each for each in bench.source_sets if isinstance(each, WebSearch))
        obstacle = (await steps.once("open/web", Opening, web.open)).obstacle
        if obstacle and not spec.scope.links:
            return await failed(bench, Shortfall("no_search", obstacle), Gathered())

        loop = Loop(bench, Tools(bench, workshop.fetcher, None if obstacle else web))
        gathered = await steps.once("gathered", Gathered, loop.gather)
        steps.go_on_from(gathered.stages)
        if why := shortfalls.failure(brief, gathered):
            return await failed(bench, why, gathered)
        await bench.registry.restore(gathered.readings)
        return await reported(bench, await bench.offload(plan_by_rules, brief), gathered)
