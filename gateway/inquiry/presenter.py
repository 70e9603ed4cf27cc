"""How research and swarms look: their report, and the plan or draft that waits at a gate."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from adapters.message import paragraph_of
from config.phrases import Phrase, say
from gateway.chat.buttons import Action
from gateway.inquiry.answer import answer_blocks
from gateway.inquiry.continuing import can_go_deeper
from gateway.inquiry.gate_views import gate_json, gate_shown
from gateway.inquiry.snapshot import Inquiry
from gateway.runs.presenter import FileFormat, Presenter, Shown
from research.exports.bibtex import to_bib_file
from research.exports.docx import to_docx
from research.exports.html import to_html
from research.exports.markdown import to_markdown
from research.report import Report
from research.review.publishing import usage_of
from storage.runs import files, gates
from storage.runs.model import Run, Status
from storage.spending import ledger
from storage.transactions import Reader

_WRITERS: dict[FileFormat, Callable[[Report, str | None], str | bytes]] = {
    "html": to_html,
    "md": to_markdown,
    "docx": to_docx,
    "bib": lambda report, _language: to_bib_file(report),
}


def report_of(reader: Reader, run: Run) -> Report | None:
    stored = files.read(reader, run.id, files.RESULT)
    return Report.model_validate_json(stored) if stored else None


class InquiryPresenter(Presenter):
    formats = ("html", "docx", "md", "json", "bib")

    def label(self, run: Run) -> Phrase:
        inquiry = Inquiry.of(run)
        spec = inquiry.research
        if spec.goal != "answer" or spec.is_follow_up:
            label = say("chat.kind_follow_up" if spec.is_follow_up else f"chat.kind_{spec.goal}")
        else:
            label = say(f"chat.kind_{inquiry.kind}", depth=say(f"chat.depth_{spec.depth}"))
        return (
            say("chat.kind_in_library", kind=label, library=spec.scope.library)
            if spec.scope.library
            else label
        )

    def remarks(self, run: Run) -> list[Phrase]:
        inquiry = Inquiry.of(run)
        scope, models = inquiry.research.scope, inquiry.research.models
        remarks = [say("gate.recalled", run=inquiry.recalled)] if inquiry.recalled else []
        if models and models.remote_endpoints and (scope.library or scope.corpus or scope.attachments):
            remarks.append(say("crew.remote_endpoints", names=", ".join(models.remote_endpoints)))
        return remarks

    def shown(self, reader: Reader, run: Run, language: str, *, in_a_chat: bool) -> Shown:
        if run.status is Status.WAITING and (gate := gates.undecided(reader, run.id)):
            return gate_shown(run, gate, language, in_a_chat=in_a_chat)
        if not (report := report_of(reader, run)):
            return Shown()
        shown = Shown()
        if run.status is not Status.FAILED:
            actions = (*([Action.GO_DEEPER] if can_go_deeper(run) else []), Action.ASK_MORE, Action.EXPORT)
            kept_out = [paragraph_of(say("chat.kept_out", count=len(report.flagged)), language)] * bool(
                report.flagged
            )
            shown = Shown((*answer_blocks(report, language), *kept_out), actions)
        if not in_a_chat:
            return replace(shown, in_full=to_markdown(report, language, with_log=False))
        return replace(shown, exported_as=Inquiry.of(run).format)

    def document(
        self, reader: Reader, run: Run, form: FileFormat, language: str | None
    ) -> str | bytes | None:
        report = report_of(reader, run)
        return _WRITERS[form](report, language) if report else None

    def json(self, reader: Reader, run: Run) -> dict[str, Any]:
        gate = gates.undecided(reader, run.id) if run.status is Status.WAITING else None
        own = {
            "depth": Inquiry.of(run).research.depth,
            "gate": gate and gate_json(gate),
            "remarks": [each.render() for each in self.remarks(run)],
        }
        if report := report_of(reader, run):
            return own | _report_json(report)
        # A run that was cancelled or interrupted has no report, and may have spent all the same.
        spent = ledger.totals(reader, ledger.of_run(run), ledger.calls.c.kind == "model")
        nothing = {"answered": False, "report": None, "usage": usage_of(spent).model_dump()}
        return own | nothing | {"claims": [], "flagged": [], "sources": []}


def _report_json(report: Report) -> dict[str, Any]:
    return {
        "answered": report.answered,
        "report": to_markdown(report),
        "claims": [
            {"text": claim.text, "evidence": [{"source": e.source, "quote": e.quote} for e in claim.evidence]}
            for claim in report.claims
        ],
        **report.model_dump(mode="json", include={"flagged", "sources", "usage"}),
    }
