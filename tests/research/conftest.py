from dataclasses import dataclass
from pathlib import Path

import pytest

from acquisition.web import open_web
from config.settings import Settings
from research.job import Researcher
from research.report import Report
from research.spec import ResearchSpec, Scope
from storage.database import Database
from storage.runs import life
from tests.fakes.arxiv import Arxiv
from tests.fakes.searxng import Searxng, result
from tests.fakes.site import Site, article
from tests.support.extraction import InProcess
from tests.support.runs import journal_of_new_run


@dataclass
class Outcome:
    id: str
    ending: object
    report: Report

    @property
    def answer(self):
        return " ".join(claim.text for claim in self.report.answer)

    @property
    def body(self):
        return " ".join(claim.text for claim in self.report.claims)

    @property
    def limitations(self):
        return " ".join(map(str, self.report.limitations))

    @property
    def codes(self):
        return {each.url.rpartition("/")[2]: each.code for each in self.report.log.readings}


@dataclass
class Desk:
    db: Database
    researcher: Researcher
    site: Site
    searxng: Searxng
    arxiv: Arxiv
    folder: Path

    def publish(self, **pages):
        """Serve pages, each a title and paragraphs, and have every search find them in this order."""
        for name, page in pages.items():
            self.site.serve(f"/{name}", article(*page))
        self.finds(*pages)

    def finds(self, *paths):
        self.searxng.results = lambda query: [result(self.site.url(path), query) for path in paths]

    def files(self, **texts):
        for name, text in texts.items():
            (self.folder / f"{name}.md").write_text(text, encoding="utf-8")
        return Scope(web=False, corpus=str(self.folder))

    async def journal(self, question, **options):
        spec = ResearchSpec(question=question, **options)
        return await journal_of_new_run(self.db, snapshot={"research": spec.model_dump(mode="json")})

    async def finish(self, journal):
        ending = await self.researcher(journal)
        await self.db.write(life.end, journal.run, ending)
        return Outcome(journal.run.id, ending, ending.result and Report.model_validate_json(ending.result))

    async def ask(self, question, **options):
        return await self.finish(await self.journal(question, **options))


@pytest.fixture
def acquisition():
    """Settings that a test may override."""
    return {}


@pytest.fixture
async def desk(db, clock, tmp_path, acquisition):
    (folder := tmp_path / "documents").mkdir()
    async with Site() as site, Searxng(site) as searxng, Arxiv() as arxiv:
        settings = Settings(
            search={"providers": "searxng", "searxng_url": searxng.url(), "arxiv_url": arxiv.url()},
            acquisition={"private_hosts": "127.0.0.1", "browser": False} | acquisition,
        )
        async with open_web(settings, db, clock, InProcess()) as web:
            yield Desk(
                db, Researcher(web.searcher, web.fetcher, InProcess(), clock), site, searxng, arxiv, folder
            )
