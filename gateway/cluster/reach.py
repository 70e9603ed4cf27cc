"""A run that reads files from a disk is left to a machine that has them."""

import os
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from storage.runs.model import Run

PATIENCE = timedelta(minutes=10)  # then the files may be nowhere, which somebody has to report


def is_for_this_machine(run: Run, now: datetime) -> bool:
    has_waited = now - (run.progress_at or run.created_at) > PATIENCE
    return has_waited or all(os.access(path, os.F_OK) for path in _paths_in(run.snapshot))


def _paths_in(snapshot: dict[str, Any]) -> list[str]:
    corpus = snapshot.get("research", {}).get("scope", {}).get("corpus") or ""
    origins = [each["location"] for each in snapshot.get("origins", ()) if each["kind"] in ("folder", "file")]
    return [path for path in (corpus, *origins) if Path(path).is_absolute()]
