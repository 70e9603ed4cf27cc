"""Finds an earlier report that answers the same question. It is offered, and is never a source."""

import re
import unicodedata
from typing import get_args

from sqlalchemy import bindparam, select

from config.spelling import without_arabic_marks
from gateway.access.visibility import Readers
from gateway.inquiry.snapshot import Inquiry
from gateway.projects.service import options_of
from research.report import Report
from research.spec import Depth
from storage.runs import files, queries
from storage.runs.model import Run, Status
from storage.runs.tables import runs
from storage.transactions import Reader

_MOST_CONSIDERED = 1000
_RECENT = (
    select(runs.c.id, runs.c.question)
    .where(runs.c.project == bindparam("project"), runs.c.kind == bindparam("kind"))
    .where(runs.c.status == Status.COMPLETED, runs.c.finished_at > bindparam("since"))
    .where(runs.c.parent_id.is_(None), ~runs.c.archived)
    .order_by(runs.c.serial.desc())
    .limit(_MOST_CONSIDERED)
)
_WORD = re.compile(r"\w+(?:[.,]\d+)*|[+#<>=%$€£*/]|-(?=\d)")
_CONTRACTED = re.compile(r"\b(what|who|where|when|how|why)['’]s\b")
_POLITENESS = re.compile(r"^\W*(?:(?:please|(?:can|could) you|tell me|explain)\W+)+|\W+please\W*$")
_WHAT_IS_ASKED_FOR = {"goal", "scope", "language", "mode", "story", "category", "topic_seeds", "outline"}


def recall(reader: Reader, readers: Readers | None, project: str, inquiry: Inquiry) -> Run | None:
    """The latest such report in the project that these readers may see, at least as deep as is asked."""
    spec, memory = inquiry.research, options_of(reader, project).memory
    # A folder or an attachment may have changed under its name, and a follow-up leans on its thread.
    if not memory or spec.follows or spec.scope.corpus or spec.scope.attachments or spec.goal == "talk":
        return None
    asked = _gist(spec.question)
    for row in reader.all(_RECENT, project=project, kind=inquiry.kind, since=reader.now - memory):
        if _gist(row.question) == asked and (readers is None or readers.can_see(reader, row.id)):
            run = queries.get(reader, row.id)
            if _would_serve(Inquiry.of(run), inquiry) and _was_answered(reader, run):
                return run
    return None


def _gist(question: str) -> list[str]:
    """Its words in their order: "Is A faster than B?" is not "Is B faster than A?", nor "when" "where"."""
    plain = without_arabic_marks(unicodedata.normalize("NFKC", question).casefold())
    return [
        word for word in _WORD.findall(_POLITENESS.sub("", _CONTRACTED.sub(r"\1 is", plain))) if word != "the"
    ]


def _would_serve(earlier: Inquiry, wanted: Inquiry) -> bool:
    had, wants, depths = earlier.research, wanted.research, get_args(Depth)
    return (
        not had.is_follow_up
        and had.model_dump(include=_WHAT_IS_ASKED_FOR) == wants.model_dump(include=_WHAT_IS_ASKED_FOR)
        and depths.index(had.depth) >= depths.index(wants.depth)
        and had.review_gate >= wants.review_gate
    )


def _was_answered(reader: Reader, run: Run) -> bool:
    stored = files.read(reader, run.id, files.RESULT)
    return stored is not None and Report.model_validate_json(stored).answered
