"""The research job: plan, gather, write, check. See docs/research.md."""

from dataclasses import dataclass, replace
from pathlib import Path

from acquisition.extraction import Extractor
from acquisition.fetching import Fetcher
from acquisition.search import Searcher
from config.clock import Clock
from config.errors import Invalid
from config.phrases import say
from research import assembly, shortfalls
from research.brief import Brief
from research.checking import Checked, check
from research.critic import Critic, RuleCritic
from research.evidence.pool import Pool
from research.gathering import Gathered, Gatherer
from research.models.service import Models
from research.offload import Offload
from research.planning import Plan, Planner, RulePlanner
from research.registry import Registry
from research.report import Report
from research.runlog import RunLog
from research.sources.attachments import Attachments
from research.sources.earlier import EarlierRun
from research.sources.folder import Folder, Shelf
from research.sources.hits import HitRanking
from research.sources.kept import KeptSources
from research.sources.port import SourceSet
from research.sources.web import Links, WebSearch
from research.spec import ResearchSpec
from research.steps import Steps
from research.writing.draft import Draft, Writer
from research.writing.extractive import ExtractiveWriter
from storage.runs.files import RESULT
from storage.runs.journal import Journal
from storage.runs.model import Ending, Failed, Finished, Run, Shortfall


@dataclass(frozen=True)
class Crew:
    planner: Planner
    critic: Critic
    writer: Writer

    @classmethod
    def without_a_model(cls, offload: Offload) -> "Crew":
        return cls(RulePlanner(offload), RuleCritic(offload), ExtractiveWriter(offload))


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
        libraries: object = None,
    ) -> None:
        self._searcher = searcher
        self._fetcher = fetcher
        self._extractor = extractor
        self._clock = clock
        self._models = models
        self._home = home
        self._libraries = libraries
        self._offload = Offload()
        self._shelf = Shelf(extractor)
        self._crew = Crew.without_a_model(self._offload)

    async def __call__(self, journal: Journal, /) -> Ending:
        try:
            return await self._research(journal)
        except Invalid as error:  # the folder or library has changed since the scope was checked
            return Failed(Shortfall("bad_scope", error.phrase))

    async def _research(self, journal: Journal) -> Ending:
        spec = ResearchSpec.model_validate(journal.run.snapshot["research"])
        steps, kept = Steps(journal, self._clock), KeptSources(journal, self._offload)
        self._extractor.warm()
        await steps.begin("planning", 0)
        earlier = await _earlier_report(spec, journal)
        brief = await self._offload(Brief.of, spec, earlier)
        plan = await steps.once("plan", Plan, lambda: self._crew.planner.plan(brief))
        steps.end(say("research.verdict_planned", tasks=len(plan.tasks)))

        registry = Registry(steps, kept, brief.tokeniser)
        source_sets = self._source_sets(brief, journal, kept, earlier)
        gatherer = Gatherer(brief, source_sets, self._crew.critic, steps, registry)
        gathered = await steps.once("gathered", Gathered, lambda: gatherer.gather(plan))
        steps.go_on_from(gathered.stages)
        log = await self._offload(_log, journal.run, brief, gathered)
        if why := shortfalls.failure(brief, gathered):
            return Failed(why, assembly.without_findings(brief, why, log).model_dump_json().encode())

        await registry.restore(gathered.readings)
        checked = await self._write(brief, plan, gatherer.pool, steps)
        report = assembly.assemble(brief, plan, gathered, checked, replace(log, stages=tuple(steps.stages)))
        result = report.model_dump_json().encode()
        return Finished(result, assembly.short_answer(report), len(registry.pages), gathered.cut_short)

    async def _write(self, brief: Brief, plan: Plan, pool: Pool, steps: Steps) -> Checked:
        await steps.begin("writing", len(pool.pages))
        draft = await steps.once("draft", Draft, lambda: self._crew.writer.write(brief, plan, pool))
        steps.end()
        await steps.begin("checking", len(pool.pages))
        sources = [page.document for page in pool.pages]
        checked = await steps.once("check", Checked, lambda: self._offload(check, draft, sources))
        steps.end(say("research.verdict_checked", kept_out=len(checked.flagged)))
        return checked

    def _source_sets(
        self, brief: Brief, journal: Journal, kept: KeptSources, earlier: Report | None
    ) -> list[SourceSet]:
        """In order of precedence: an address belongs to the first set that offers it."""
        spec, scope = brief.spec, brief.spec.scope
        sets: list[SourceSet] = []
        if scope.attachments:
            sets.append(Attachments(spec, journal, self._extractor, self._clock))
        if spec.follows and earlier:
            sets.append(EarlierRun(spec.follows, earlier, kept, spec.is_follow_up))
        if scope.links:
            sets.append(Links(self._fetcher, scope.links))
        if scope.library or scope.corpus:
            sets.append(Folder(scope, brief.language, self._shelf, self._offload, self._clock))
        elif scope.web and not brief.is_summary:
            ranking = HitRanking(brief.language, self._clock.now().date(), brief.age_matters)
            sets.append(WebSearch(self._searcher, self._fetcher, scope, brief.language, ranking))
        return sets


async def _earlier_report(spec: ResearchSpec, journal: Journal) -> Report | None:
    stored = await journal.read(RESULT, of=spec.follows) if spec.follows else None
    return Report.model_validate_json(stored) if stored else None


def _log(run: Run, brief: Brief, gathered: Gathered) -> RunLog:
    return RunLog(
        run_id=run.id,
        started=run.started_at or run.created_at,
        # A summary's title may be a private file's name, which no follow-up may put in a query.
        subject="" if brief.is_summary else brief.subject_of(brief.question),
        depth=brief.spec.depth,
        queries=gathered.queries,
        stages=gathered.stages,
        readings=gathered.readings,
    )
