"""A run as other programs see it, and its report as a file."""

import json
from typing import Any

from adapters.message import File
from config.clock import iso
from config.errors import Conflict, Invalid
from config.phrases import say
from gateway.presenters import presenter_of
from gateway.runs.presenter import FileFormat, file_of
from storage.runs import files, queries
from storage.runs.model import Run
from storage.transactions import Reader


def exported(reader: Reader, run_id: str, form: FileFormat, language: str | None = None) -> File:
    run = queries.get(reader, run_id)
    if form not in (offered := presenter_of(run).formats):
        named = say(f"export.format_{form}")
        raise Invalid(say("export.not_offered", run=run.id, form=named, offered=", ".join(offered)))
    if form != "json":
        content = presenter_of(run).document(reader, run, form, language)
    elif files.read(reader, run.id, files.RESULT):
        content = json.dumps(run_json(reader, run.id), ensure_ascii=False, indent=2)
    else:
        content = None
    if content is None:
        raise Conflict(
            say("request.no_report", run=run.id, status=say(f"status.{run.status}")), code="no_report"
        )
    return file_of(run, form, content)


def run_json(reader: Reader, run_id: str) -> dict[str, Any]:
    run = queries.get(reader, run_id)
    return summary_json(run) | presenter_of(run).json(reader, run)


def summary_json(run: Run) -> dict[str, Any]:
    return {
        "id": run.id,
        "kind": run.kind,
        "status": run.status,
        "reason": run.reason,
        "detail": run.detail and run.detail.render(),
        "question": run.question,
        "answer": run.summary,
        "stage": run.stage,
        "sources_read": run.source_count,
        "cost_usd": run.cost_usd,
        "asker": str(run.asker),
        "origin": run.origin,
        "project": run.project,
        "archived": run.archived,
        "cancelled_by": run.cancelled_by,
        "cancelled_at": iso(run.cancelled_at),
        "created_at": iso(run.created_at),
        "started_at": iso(run.started_at),
        "finished_at": iso(run.finished_at),
    }
