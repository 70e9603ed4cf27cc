"""The research job: plan, gather, write, check, review. See docs/research.md."""

from pathlib import Path

from acquisition.extraction import Extractor
from acquisition.fetching import Fetcher
from acquisition.search import Searcher
from config.clock import Clock
from config.errors import Invalid
from research.bench.workbench import Workbench, Workshop
from research.crew.approval import agreed_plan
from research.crew.examiner import Examiner
from research.crew.planner import Planner
from research.libraries import Libraries
from research.models.service import Models
from research.reporting import assembly, shortfalls
from research.review.publishing import Publisher, with_spend
from research.spec import ResearchSpec
from research.stages.composing import Composer
from research.stages.gathering import Gathered, Gatherer
from research.stages.planning import Plan
from storage.runs.journal import Journal
from storage.runs.model import Ending, Failed, Gate, Shortfall


class Researcher:
    """One serves all the runs of a process."""

    def __init__(
        self,
        searcher: Searcher,
        fetcher: Fetcher,
        extractor: Extractor,
        clock: Clock,
        *,
        models: Models | None = None,
        home: Path | None = None,
        libraries: Libraries | None = None,
    ) -> None:
        self.workshop = Workshop(searcher, fetcher, extractor, clock, models, home, libraries)

    async def __call__(self, journal: Journal, /) -> Ending | Gate:
        spec = ResearchSpec.model_validate(journal.run.snapshot["research"])
        try:
            return await _research(await self.workshop.bench(journal, spec))
        except Invalid as error:  # the folder or library has changed since the scope was checked
            return Failed(Shortfall("bad_scope", error.phrase))


async def _research(bench: Workbench) -> Ending | Gate:
    brief, steps, counsel = bench.brief, bench.steps, bench.counsel
    examiner = Examiner(brief, counsel, bench.offload)
    gatherer = Gatherer(brief, bench.source_sets, examiner, steps, bench.registry)

    await steps.begin("planning")
    if obstacle := await gatherer.preflight():
        return await failed(bench, Shortfall("no_search", obstacle), Gathered())
    plan = await agreed_plan(Planner(brief, counsel, bench.offload), bench.journal)
    if isinstance(plan, Gate):
        return plan
    steps.end(plan.verdict)

    gathered = await steps.once("gathered", Gathered, lambda: gatherer.gather(plan))
    steps.go_on_from(gathered.stages)
    if why := shortfalls.failure(brief, gathered):
        return await failed(bench, why, gathered)
    await bench.registry.restore(gathered.readings)
    await steps.count(len(bench.registry.pages))
    return await reported(bench, plan, gathered)


async def reported(bench: Workbench, plan: Plan, gathered: Gathered) -> Ending | Gate:
    composer = Composer(bench.brief, plan, bench.registry.pool, bench.counsel, bench.offload)
    author = await composer.author(gathered.findings, bench.home)
    checked = await composer.compose(
        author, was_examined=bool(gathered.findings), disputes=gathered.contradictions
    )
    dossier = assembly.Dossier(
        log=await bench.log(gathered.queries, gathered.readings),
        gaps=await bench.offload(shortfalls.gaps, bench.brief, plan, gathered),
        cut_short=gathered.cut_short,
        coverage=None if bench.brief.is_summary else 1 - len(gathered.unmet) / len(plan.facets),
    )
    return await Publisher(author, dossier, bench.journal).publish(checked)


async def failed(bench: Workbench, why: Shortfall, gathered: Gathered) -> Failed:
    log = await bench.log(gathered.queries, gathered.readings)
    report = await with_spend(assembly.without_findings(bench.brief, why, log), bench.journal)
    return Failed(why, report.model_dump_json().encode())
