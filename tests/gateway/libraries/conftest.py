from dataclasses import dataclass, field
from pathlib import Path

import pytest

from acquisition.crawling import Crawler
from acquisition.web import open_web
from config.settings import Settings
from gateway.access.people import Person
from gateway.libraries import access, orders
from gateway.libraries.librarian import Librarian
from research.libraries import Libraries, queries
from research.libraries.model import Change
from storage.database import Database
from storage.runs import life
from storage.runs.journal import Journal
from tests.support.extraction import InProcess

OPERATOR = Person.operator("cli", "operator")
SETTINGS = Settings(
    search={"providers": "searxng"},
    acquisition={"private_hosts": "127.0.0.1", "browser": False},
    crawl={"delay_ms": 0},
)


@dataclass
class Counting(InProcess):
    read: list = field(default_factory=list)

    async def extract(self, content, *, content_type, name):
        self.read.append(name)
        return await super().extract(content, content_type=content_type, name=name)


@dataclass
class Stacks:
    """A librarian on a real database, with a folder of documents."""

    db: Database
    librarian: Librarian
    home: Path
    folder: Path

    def write(self, **texts):
        for name, text in texts.items():
            (self.folder / f"{name}.md").write_text(text, encoding="utf-8")

    async def journal(self, snapshot):
        new = snapshot.asked_by(OPERATOR)
        return await Journal.open(
            self.db, await self.db.write(lambda tx: life.claim(tx, life.create(tx, new), "a-worker"))
        )

    async def work(self, order):
        journal = await self.journal(order)
        ending = await self.librarian(journal)
        await self.db.write(life.end, journal.run, ending)
        return Change.model_validate_json(ending.result)

    async def order(self, *sources, name="docs", terms=None, **limits):
        typed = [str(each) for each in sources or [self.folder]]
        urls = [each for each in typed if "://" in each]
        additions = orders.Additions([each for each in typed if each not in urls], urls, **limits)
        target = (await self.db.read(access.target, name, OPERATOR, None)).model_copy(update=terms)
        return await self.db.read(orders.add, target, additions, SETTINGS)

    async def add(self, *sources, **options):
        return await self.work(await self.order(*sources, **options))

    async def library(self, name="docs"):
        return await self.db.read(queries.find, name)

    async def refresh(self):
        return await self.work(await self.db.read(orders.refresh, await self.library(), SETTINGS))

    async def names(self):
        return await self.db.read(queries.names_in, "docs", (await self.library()).version)

    async def search(self, query, name="docs"):
        return await self.librarian.search(await self.db.read(orders.search, name, query, None), 5)

    def restart(self, **options):
        parts = vars(self.librarian) | {"libraries": Libraries(self.db, self.home)} | options
        self.librarian = Librarian(**parts)


@pytest.fixture
def database(db):
    return db


@pytest.fixture
async def stacks(database, clock, tmp_path):
    (folder := tmp_path / "handbook").mkdir()
    extractor = Counting()
    async with open_web(SETTINGS, database, clock, extractor) as web:
        librarian = Librarian(database, Libraries(database, tmp_path), Crawler(web.fetcher), extractor)
        yield Stacks(database, librarian, tmp_path, folder)
