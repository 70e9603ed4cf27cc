"""What the runs of a process share, and what one run works with. Any job that writes a report begins here."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from acquisition.extraction import Extractor
from acquisition.fetching import Fetcher
from acquisition.search import Searcher
from config.clock import Clock
from research.bench.offload import Offload
from research.bench.registry import Registry
from research.bench.steps import Steps
from research.brief import Brief
from research.crew.counsel import Counsel
from research.libraries import Libraries, LibrarySources
from research.models.service import Models
from research.report import Report
from research.reporting.runlog import Query, Reading, RunLog
from research.sight.reader import Sight
from research.sources.attachments import Attachments
from research.sources.earlier import EarlierRun
from research.sources.folder import Folder, Shelf
from research.sources.hits import HitRanking
from research.sources.kept import KeptSources
from research.sources.port import SourceSet
from research.sources.siblings import Siblings, Turns
from research.sources.web import Links, WebSearch
from research.spec import ResearchSpec
from storage.runs.files import RESULT
from storage.runs.journal import Journal


@dataclass(frozen=True)
class Workbench:
    journal: Journal
    brief: Brief
    steps: Steps
    counsel: Counsel
    kept: KeptSources
    registry: Registry
    source_sets: Sequence[SourceSet]
    """In order of precedence: an address belongs to the first set that offers it."""
    offload: Offload
    home: Path | None

    async def log(self, queries: Sequence[Query], readings: Sequence[Reading]) -> RunLog:
        run, brief = self.journal.run, self.brief
        return RunLog(
            run_id=run.id,
            started=run.started_at or run.created_at,
            # A summary's title may be a private file's name, which no follow-up may put in a query.
            subject="" if brief.is_summary else await self.offload(brief.subject_of, brief.question),
            depth=brief.spec.depth,
            queries=tuple(queries),
            stages=tuple(self.steps.stages),
            readings=tuple(readings),
        )


@dataclass
class Workshop:
    searcher: Searcher
    fetcher: Fetcher
    extractor: Extractor
    clock: Clock
    models: Models | None
    home: Path | None
    libraries: Libraries | None
    offload: Offload = field(default_factory=Offload)

    def __post_init__(self) -> None:
        self._shelf = Shelf(self.extractor)
        self._turns = Turns()

    async def bench(self, journal: Journal, spec: ResearchSpec) -> Workbench:
        self.extractor.warm()
        steps, kept = Steps(journal, self.clock, spec.time_limit_seconds), KeptSources(journal, self.offload)
        earlier = await _earlier_report(spec, journal)
        brief = await self.offload(Brief.of, spec, earlier)
        session = None
        if spec.models and self.models:
            session = self.models.session(spec.models, journal, journal.still_working)
        counsel = Counsel(session, spec.instructions, steps)
        siblings = Siblings(journal, kept, self._turns) if journal.run.parent_id else None
        registry = Registry(
            steps, kept, brief.tokeniser, Sight(counsel, self.extractor), siblings, self.offload
        )
        sets = [*self._given(spec, journal, kept, earlier), *self._searched(brief, journal)]
        return Workbench(journal, brief, steps, counsel, kept, registry, sets, self.offload, self.home)

    def _given(
        self, spec: ResearchSpec, journal: Journal, kept: KeptSources, earlier: Report | None
    ) -> list[SourceSet]:
        sets: list[SourceSet] = []
        if spec.scope.attachments:
            sets.append(Attachments(spec, journal, self.extractor, self.clock))
        if spec.follows and earlier:
            sets.append(EarlierRun(spec.follows, earlier, kept, spec.is_follow_up))
        if spec.scope.links:
            sets.append(Links(self.fetcher, spec.scope.links, journal))
        return sets

    def _searched(self, brief: Brief, journal: Journal) -> list[SourceSet]:
        spec, scope = brief.spec, brief.spec.scope
        if scope.library_version and self.libraries:
            return [LibrarySources(self.libraries, scope, journal.still_working)]
        if scope.library or scope.corpus:
            return [Folder(scope, self._shelf, self.offload, self.clock)]
        if not scope.web or brief.is_summary:
            return []
        if spec.mode == "arxiv" and not (scope.provider or scope.site):
            scope = scope.model_copy(update={"provider": "arxiv"})
        ranking = HitRanking(brief.language, self.clock.now().date(), brief.age_matters)
        return [
            WebSearch(self.searcher, self.fetcher, scope, brief.language, ranking, journal, spec.category)
        ]


async def _earlier_report(spec: ResearchSpec, journal: Journal) -> Report | None:
    stored = await journal.read(RESULT, of=spec.follows) if spec.follows else None
    return Report.model_validate_json(stored) if stored else None
