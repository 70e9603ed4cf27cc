from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from config.secrets import Secrets
from config.settings import Settings
from research.exports.markdown import to_markdown
from research.gates import PlanProposal, ReviewRequest
from research.job import Researcher
from research.models import Models, choose
from storage.runs import gates, life
from storage.runs.journal import Journal
from storage.runs.model import Gate
from tests.fakes.models import Error
from tests.fakes.models.sensible import for_each_task, job_of, numbered, sensible_except
from tests.fakes.searxng import result

QUESTION = "How tall is the Harwick lighthouse?"
TALL = "The Harwick lighthouse is 41 metres tall."
LIT = "The Harwick lighthouse was first lit in 1874."
TOWER = ("Harwick lighthouse", TALL)
HISTORY = ("Harwick history", LIT)
DOWN = Error("server", headers={"Retry-After": "0"})


def cite(asked, words):
    """The marker of the passage that holds these words."""
    return next(f"[{each.id}]" for each in asked.passages if each.id.isdigit() and words in each.text)


def drafting(template, **words):
    """A writer's script. Each `{name}` becomes the marker of the passage with the words given for it."""
    return lambda asked: template.format(**{name: cite(asked, each) for name, each in words.items()})


everything = for_each_task(lambda asked, _: [int(each.id) for each in numbered(asked)])


def approve_all(asked):
    numbers = [int(each.id.split()[1]) for each in asked.passages if each.id.startswith("claim")]
    return {"verdicts": [{"claim": number, "verdict": "supported"} for number in numbers]}


def what_the_reader_trusts(run):
    """The report without its list of what was kept out."""
    return to_markdown(run.report.model_copy(update={"flagged": ()}), with_log=False)


def markdown_of(run):
    return to_markdown(run.report, with_log=False)


@dataclass
class Studio:
    """A desk whose runs have a model."""

    desk: object
    model: object
    values: dict

    def script(self, **replies):
        self.model.script = sensible_except(**{"Selection": everything} | replies)

    def asked(self, job):
        return [each for each in self.model.requests if job_of(each) == job]

    @property
    def jobs(self):
        return [job_of(each) for each in self.model.requests]

    def finds_by_word(self, **pages):
        """A query finds the page of the first of these words that it holds."""
        url = self.desk.site.url
        self.desk.searxng.results = lambda query: [
            result(url(page), query) for word, page in pages.items() if word in query
        ][:1]

    def as_if_public(self, monkeypatch):
        """Everything on loopback is a private host."""
        fetcher = self.desk.researcher.workshop.fetcher
        fetch = fetcher.fetch

        async def fetch_as_public(url, **options):
            return replace(await fetch(url, **options), private=False)

        monkeypatch.setattr(fetcher, "fetch", fetch_as_public)

    async def journal(self, question=QUESTION, *, settings=None, **options):
        choice = choose(Settings.model_validate(self.values | (settings or {})))
        return await self.desk.journal(question, **{"models": choice} | options)

    async def ask(self, question=QUESTION, **options):
        return await self.desk.finish(await self.journal(question, **options))

    async def waiting(self, journal):
        """Work the run until it waits, and give what a person would be shown."""
        gate = await self.desk.researcher(journal)
        assert isinstance(gate, Gate)
        await self.desk.db.write(life.wait_at, journal.run, gate)
        return (PlanProposal if gate.kind == "plan" else ReviewRequest).model_validate_json(gate.subject)

    async def decide(self, journal, verdict, note=None):
        def decide(tx):
            gates.decide(tx, gates.undecided(tx, journal.run.id), verdict, note, "admin")
            return life.claim(tx, life.requeue(tx, journal.run), "a-worker")

        return await Journal.open(self.desk.db, await self.desk.db.write(decide))


@asynccontextmanager
async def studio_at(desk, model, home):
    values, shop = model.settings(sees_images=True), desk.researcher.workshop
    async with Models(Settings.model_validate(values), Secrets.read({}, ()), desk.db, shop.clock) as models:
        desk.researcher = Researcher(
            shop.searcher, shop.fetcher, shop.extractor, shop.clock, models=models, home=home
        )
        studio = Studio(desk, model, values)
        studio.script()
        desk.publish(tower=TOWER, history=HISTORY)
        yield studio
