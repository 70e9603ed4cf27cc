import asyncio
from dataclasses import dataclass

import pytest

from config.settings import Settings
from gateway.runs.service import Runs
from research.models import choose
from research.report import Report
from research.spec import ResearchSpec
from research.swarm.job import Swarm
from research.swarm.spec import SwarmSpec
from storage.runs import files, gates, life, queries
from storage.runs.journal import Journal
from storage.runs.model import Status
from storage.runs.tables import runs
from tests.research.conftest import Outcome
from tests.research.swarm.lighthouses import COMPARISON, POINTS, THINGS, publish
from tests.research.with_models.conftest import studio  # noqa: F401
from tests.support.runs import new_run


@dataclass
class Hive:
    """Works a swarm and its children as the runner would. An outcome's `ending` is the run's row."""

    desk: object
    models: object = None

    def with_model(self, studio, **settings):  # noqa: F811
        self.models = choose(Settings.model_validate(studio.values | settings))

    async def ask(self, question, swarm=None, kept=(), **options):
        spec = ResearchSpec(question=question, models=self.models, **options)
        snapshot = {"research": spec.model_dump(mode="json"), "swarm": (swarm or SwarmSpec()).model_dump()}
        run = await self.desk.db.write(life.create, new_run(kind="swarm", snapshot=snapshot))
        for name in kept:
            await self.desk.db.write(files.keep, run.id, name, files.pack(kept[name]))
        return await self._work(run.id)

    async def compare(self, *, workers=None, depth="brief", **options):
        options["depth"] = depth
        return await self.ask(COMPARISON, SwarmSpec(workers=workers, items=THINGS, points=POINTS), **options)

    async def shown(self, run):
        return (await self.desk.db.read(gates.undecided, run.id)).subject

    async def decide(self, run, verdict, note=None):
        def decide(tx):
            gates.decide(tx, gates.undecided(tx, run.id), verdict, note, "admin")
            life.requeue(tx, run.ending)

        await self.desk.db.write(decide)
        return await self._work(run.id)

    async def children(self, run):
        return await self.desk.db.read(queries.children, run.id)

    async def _work(self, run_id):
        db = self.desk.db
        while queued := await db.read(queries.matching, runs.c.status == Status.QUEUED):
            await asyncio.gather(*map(self._advance, queued))
        result = await db.read(files.read, run_id, files.RESULT)
        return Outcome(
            run_id, await db.read(queries.get, run_id), result and Report.model_validate_json(result)
        )

    async def _advance(self, run):
        db, researcher = self.desk.db, self.desk.researcher
        job = Swarm(researcher.workshop, at_once=4) if run.kind == "swarm" else researcher
        run = await db.write(life.claim, run, "a-worker")
        outcome = await job(await Journal.open(db, run))
        await db.write(lambda tx: Runs(Settings().runs, []).put_down(tx, run, outcome, orderly=True))


@pytest.fixture
def hive(desk):
    publish(desk.site, desk.searxng)
    return Hive(desk)


@pytest.fixture
def crewed(studio, hive):  # noqa: F811
    hive.with_model(studio)
    return hive
