"""A run as other programs see it, and its report as a file."""

import json
from datetime import datetime
from typing import Any

from adapters.message import File
from config.errors import Conflict
from config.phrases import say
from gateway.runs.request import FileFormat
from gateway.runs.snapshot import Snapshot
from research.exports.html import to_html
from research.exports.markdown import to_markdown
from research.report import Report, Usage
from storage.runs import files, queries
from storage.runs.model import Run
from storage.transactions import Reader

MEDIA_TYPES: dict[FileFormat, str] = {"md": "text/markdown", "html": "text/html", "json": "application/json"}


def report_of(reader: Reader, run: Run) -> Report | None:
    stored = files.read(reader, run.id, files.RESULT)
    return Report.model_validate_json(stored) if stored else None


def required_report(reader: Reader, run: Run) -> Report:
    if report := report_of(reader, run):
        return report
    raise Conflict(say("request.no_report", run=run.id, status=say(f"status.{run.status}")), code="no_report")


def report_file(run: Run, report: Report, form: FileFormat, language: str | None = None) -> File:
    if form == "json":
        text = json.dumps(_whole_json(run, report), ensure_ascii=False, indent=2)
    else:
        text = (to_html if form == "html" else to_markdown)(report, language)
    return File(f"footnotes-{run.id}.{form}", MEDIA_TYPES[form], text.encode())


def exported(reader: Reader, run_id: str, form: FileFormat) -> File:
    run = queries.get(reader, run_id)
    return report_file(run, required_report(reader, run), form)


def run_json(reader: Reader, run_id: str) -> dict[str, Any]:
    run = queries.get(reader, run_id)
    return _whole_json(run, report_of(reader, run))


def summary_json(run: Run) -> dict[str, Any]:
    return {
        "id": run.id,
        "kind": run.kind,
        "status": run.status,
        "reason": run.reason,
        "detail": run.detail and run.detail.render(),
        "question": run.question,
        "depth": Snapshot.of(run).research.depth,
        "answer": run.summary,
        "stage": run.stage,
        "sources_read": run.source_count,
        "asker": str(run.asker),
        "origin": run.origin,
        "project": run.project,
        "cancelled_by": run.cancelled_by,
        "cancelled_at": _iso(run.cancelled_at),
        "created_at": _iso(run.created_at),
        "started_at": _iso(run.started_at),
        "finished_at": _iso(run.finished_at),
    }


def _whole_json(run: Run, report: Report | None) -> dict[str, Any]:
    if report is None:
        nothing = {"answered": False, "report": None, "usage": Usage().model_dump()}
        return summary_json(run) | nothing | {"claims": [], "flagged": [], "sources": []}
    return summary_json(run) | {
        "answered": report.answered,
        "report": to_markdown(report),
        "claims": [
            {"text": claim.text, "evidence": [{"source": e.source, "quote": e.quote} for e in claim.evidence]}
            for claim in report.claims
        ],
        **report.model_dump(mode="json", include={"flagged", "sources", "usage"}),
    }


def _iso(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="milliseconds") if moment else None
