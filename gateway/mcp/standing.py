"""A run for an agent: the JSON of the other doors, less what is not for it, and what to do next."""

from config.errors import Forbidden
from config.phrases import Phrase, say
from gateway.inquiry.presenter import report_of
from gateway.inquiry.snapshot import Inquiry
from gateway.libraries.orders import LibraryOrder
from gateway.mcp.tool import Json
from gateway.runs.reports import run_json
from research.exports.markdown import to_markdown
from research.libraries import queries as libraries
from storage.runs import queries
from storage.runs.model import ACTIVE, Run, Status
from storage.transactions import Reader


def run_for_an_agent(reader: Reader, run_id: str) -> Json:
    run = queries.get(reader, run_id)
    require_shareable_run(reader, run)
    shown = run_json(reader, run.id)
    if gate := shown.get("gate"):
        gate.pop("report", None)  # an agent that had the draft could use it, approved or not
    if run.kind in ("research", "swarm") and (report := report_of(reader, run)):
        shown["report"] = to_markdown(report, with_log=False)
    step = _next_step(run, gate)
    return {"ok": run.status is not Status.FAILED, "next": step and step.render(), **shown}


def require_shareable_run(reader: Reader, run: Run) -> None:
    if run.kind == "library":
        order = LibraryOrder.of(run)
        require_shareable(reader, order.library, order.library_version)
    elif run.kind in ("research", "swarm") and (scope := Inquiry.of(run).research.scope).library:
        require_shareable(reader, scope.library, scope.library_version)


def require_shareable(reader: Reader, name: str, version: int | None = None) -> None:
    """Nobody here can tell where an agent's own model runs."""
    if not (library := libraries.latest_called(reader, name)):
        return
    if library.local_only:
        raise Forbidden(say("agents.local_only", library=name), code="local_only")
    if version and version < library.first_version:
        raise Forbidden(say("agents.earlier_library", library=name), code="local_only")


def _next_step(run: Run, gate: Json | None) -> Phrase | None:
    if run.status in ACTIVE:
        return say("agents.goes_on", run=run.id)
    if run.status is Status.INTERRUPTED:
        return say("agents.needs_resuming", run=run.id)
    if gate and gate["kind"] == "plan":
        return say("agents.needs_plan_decided", run=run.id, gate=gate["key"])
    return say("agents.needs_review", run=run.id) if gate else None
