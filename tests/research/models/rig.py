from contextlib import asynccontextmanager

from pydantic import BaseModel, Field

from config.secrets import Secrets
from config.settings import Settings
from research.models import Models, Passage, Prompt, choose
from tests.support.runs import journal_of_new_run

AT_ONCE = {"Retry-After": "0"}
PROMPT = Prompt("You plan research.", "Plan the tides.")
PLAN = {"tasks": [{"query": "tides", "weight": 2}]}


class Task(BaseModel):
    query: str
    weight: int = Field(1, ge=1, le=3)


class Plan(BaseModel):
    tasks: list[Task] = Field(min_length=1)
    title: str | None = None


def with_passages(count, length=300):
    passages = [Passage(f"p{n}", "Tides", ("The moon pulls the sea. " * 99)[:length]) for n in range(count)]
    return Prompt("You write.", "Write about tides.", passages)


class Rig:
    """One process's models, and a run that asks them."""

    def __init__(self, models, choice, journal):
        self.models, self.choice, self.journal = models, choice, journal
        self.session = choice and models.session(choice, journal)

    async def ask(self, shape=str, prompt=PROMPT, key="plan", role="planner"):
        return await self.session.ask(key, role, prompt, shape)

    async def spent(self):
        return await self.journal.spent("model")


@asynccontextmanager
async def rigged(db, clock, values, *, environment=None, journal=None, **options):
    settings = Settings.model_validate(values)
    secrets = Secrets.read(environment or {}, settings.secret_names)
    async with Models(settings, secrets, db, clock) as models:
        yield Rig(models, choose(settings, **options), journal or await journal_of_new_run(db))
