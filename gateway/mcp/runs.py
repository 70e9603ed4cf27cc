"""The tools that start a run, follow it and steer it."""

import asyncio
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field

from config.errors import FootnotesError, Forbidden
from config.ids import RunId
from config.phrases import say, verbatim
from gateway.chat.root_message import Standing, dotted, state_of
from gateway.mcp import shapes
from gateway.mcp.standing import require_shareable_run, run_for_an_agent
from gateway.mcp.tool import Arguments, Call, Json, Tool
from gateway.runs import browsing, foreground, reports
from gateway.runs.foreground import Enqueue
from gateway.runs.starting import read_request
from storage.runs import gates
from storage.runs.model import ACTIVE, Run
from storage.transactions import Transaction

MOST_LISTED = 20

Wait = Annotated[
    float,
    Field(ge=0, le=3600, description="Answer after this long at the latest. An unfinished run goes on."),
]


class Waiting(Arguments):
    wait_seconds: Wait = 50  # many clients give up on a call after a minute


class Research(Waiting):
    question: str
    """10 to 2,000 characters. A URL in it is read as a source."""
    depth: str | None = None
    """`brief` (6 sources), `balanced` (12, the default) or `deep` (32)."""
    library: str | None = None
    """Use only this library, and not the web."""
    site: str | None = None
    """Search only this domain."""
    web: bool | None = None
    """False: read only the URLs in the question."""
    max_sources: int | None = None
    language: str | None = None
    """The report's, such as `en`. By default, the question's."""
    outline: list[str] | None = None
    """The headings that the report is to have."""
    budget: float | None = None
    """The most US dollars to spend on models."""
    plan_gate: bool | None = None
    """Whether to stop at the plan and its cost, for `decide_plan`."""
    review_gate: bool | None = None
    """True: a person has to approve the report before you get it."""


class Swarm(Research):
    workers: int | None = None
    """2 to 8."""


class Crawl(Waiting):
    url: str
    max_pages: int | None = None
    max_depth: int | None = None
    """How many links to follow from the first page."""
    library: str | None = None
    """Add the pages to this library, which `research` and `search_library` can then use."""


class Status(Waiting):
    run: str | None = None
    """A run's id. Without one, your latest runs are listed."""


class PlanDecision(Waiting):
    run: str
    gate: str
    """The `key` of the gate whose plan you have read."""
    change: str | None = None
    """What to change in the plan, which is then shown again. Without it, the run starts."""


class OneRun(Arguments):
    run: str


async def research(call: Call, asked: Research) -> Json:
    """Answer a question with a report in which every statement has a footnote: a checked, verbatim quote
    from a source that was read. Returns the run, with `report`, `claims` and `sources` once it has ended."""
    return await _start(call, "research", asked)


async def swarm(call: Call, asked: Swarm) -> Json:
    """Like `research`, but splits a broad question among several researchers. A question of the form
    "compare A, B, C on X, Y" gives a table in which every cell has a footnote."""
    return await _start(call, "swarm", asked)


async def crawl(call: Call, asked: Crawl) -> Json:
    """Crawl one site from a URL, within limits and obeying robots.txt. Returns the run, with each page's
    outcome in `pages`. Get a page's text with `read`."""
    return await _start(call, "crawl", asked)


async def status(call: Call, asked: Status) -> Json:
    """Wait for a run and return it, with its report once it has ended. Or list your latest runs."""
    database, person = call.app.database, call.person
    if asked.run is None:
        found, _ = await database.read(browsing.page, person, browsing.Wanted(), limit=MOST_LISTED)
        shown = shapes.Listed.model_fields
        return {"runs": [{name: each[name] for name in shown} for each in map(reports.summary_json, found)]}
    run = await database.read(browsing.visible_run, person, asked.run)
    if run.status in ACTIVE and run.origin == "mcp" and not run.parent_id and run.asker == person.account:
        await call.workshop.take_up(run.id)
    return await _follow(call, run.id, asked.wait_seconds)


async def decide_plan(call: Call, asked: PlanDecision) -> Json:
    """Start a run that waits at its plan, or ask for a change to the plan. Only a person can approve a
    report that waits for review."""
    verdict: Literal["approve", "revise"] = "revise" if asked.change else "approve"

    def decide(tx: Transaction) -> Run:
        run = browsing.visible_run(tx, call.person, asked.run)
        if (gate := gates.undecided(tx, run.id)) and gate.kind != "plan":
            raise Forbidden(say("agents.needs_review", run=run.id), code="needs_a_person")
        return call.app.services.decisions.decide(tx, run.id, call.person, verdict, asked.change, asked.gate)

    return await _see_through(call, decide, asked.wait_seconds)


async def cancel(call: Call, asked: OneRun) -> Json:
    """Stop a run of yours."""
    database = call.app.database
    run = await database.read(browsing.visible_run, call.person, asked.run)
    await call.app.runner.reclaim()  # nobody would finish cancelling a dead process's run
    await database.write(call.app.services.runs.cancel, run.id, call.person)
    return await _follow(call, run.id, Waiting().wait_seconds)


TOOLS = (
    Tool(research, shapes.ResearchRun, only_reads=False),
    Tool(swarm, shapes.ResearchRun, only_reads=False),
    Tool(crawl, shapes.CrawlRun, only_reads=False),
    Tool(decide_plan, shapes.ResearchRun, only_reads=False),
    Tool(status, shapes.AnyRun | shapes.Runs, reaches_out=False),
    Tool(cancel, shapes.AnyRun, only_reads=False, reaches_out=False),
)


async def _start(call: Call, kind: str, asked: Waiting) -> Json:
    request = read_request({"kind": kind, **asked.model_dump(exclude={"wait_seconds"}, exclude_none=True)})

    def start(tx: Transaction) -> Run:
        run = call.starter.start(tx, request)
        require_shareable_run(tx, run)  # raising undoes the run
        return run

    return await _see_through(call, start, asked.wait_seconds)


async def _see_through(call: Call, enqueue: Enqueue, seconds: float) -> Json:
    """A call that is cancelled takes its run with it, even if that is only just being stored."""
    taking = asyncio.create_task(call.workshop.take_on(enqueue))
    try:
        return await _follow(call, (await asyncio.shield(taking)).id, seconds)
    except asyncio.CancelledError:
        with suppress(FootnotesError):  # it was refused, or has ended
            await call.app.database.write(call.app.services.runs.cancel, (await taking).id, call.person)
        raise


async def _follow(call: Call, run_id: RunId, seconds: float) -> Json:
    app = call.app

    async def report(run: Run) -> None:
        state = state_of(run, Standing(app.clock.now()))
        await call.report_progress(dotted(verbatim(run.id), state))

    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await foreground.until_at_rest(app.database, run_id, report)
    return await app.database.read(run_for_an_agent, run_id)
