"""From a checked draft to the end of a run: the reviewer, and then the review gate."""

from dataclasses import dataclass, replace

from config.phrases import Phrase, say
from research.authoring.author import Author
from research.gates import ReviewCause, ReviewRequest
from research.models import ModelFailed
from research.report import Approval, Report, ReviewState, Usage
from research.reporting.assembly import Dossier, assemble, finished
from research.review.advice import advice_asked
from research.review.reviewer import opinion_on
from research.stages.checking import Checked
from storage.runs.journal import Journal
from storage.runs.model import Finished, Gate
from storage.spending.model import Totals

_LONGEST_NOTES = 1000


@dataclass(frozen=True)
class _Reviewed:
    checked: Checked
    state: ReviewState = "none"
    advice: ReviewCause | None = None


@dataclass(frozen=True)
class Publisher:
    author: Author
    dossier: Dossier
    journal: Journal

    async def publish(self, checked: Checked) -> Finished | Gate:
        """A child's report is no one's to read yet, so it is not reviewed and waits for nobody."""
        if self.journal.run.parent_id:
            return finished(await self._report("report", _Reviewed(checked)))
        spec, reviewed = self.author.brief.spec, await self._reviewed(checked)
        # A model can add a cause for waiting, and can take none away.
        advice = (advice_asked(spec.question) or reviewed.advice) if checked.draft.claims else None
        if advice or spec.review_gate:
            return await self._decided(reviewed, advice or "requested")
        return finished(await self._report("report", reviewed))

    async def _reviewed(self, checked: Checked) -> _Reviewed:
        counsel = self.author.counsel
        if not (checked.draft.answered and counsel.has("reviewer")):
            return _Reviewed(checked)
        await counsel.steps.begin("reviewing")
        answer = await opinion_on("reviewer", checked.draft, self.author.brief, counsel)
        if isinstance(answer, ModelFailed):
            counsel.do_without(answer.detail, say("report.review_pending"))
            counsel.steps.end(say("report.review_pending"))
            return _Reviewed(checked, "pending")
        opinion = answer.value
        counsel.steps.end(say(f"crew.verdict_{opinion.verdict}"))
        advice = None if opinion.personal_advice == "none" else opinion.personal_advice
        if opinion.verdict == "pass":
            return _Reviewed(checked, "passed", advice)
        revised = await self._revised(
            "revision", checked, "Follow the notes.", opinion.notes[:_LONGEST_NOTES]
        )
        return _Reviewed(revised or checked, "revised" if revised else "objected", advice)

    async def _decided(self, reviewed: _Reviewed, cause: ReviewCause) -> Finished | Gate:
        notice: Phrase | None = None
        showing = 0
        while True:
            showing += 1
            key = f"review/{showing}"
            report = await self._report(f"report/{showing}", reviewed)
            if (decision := await self.journal.decision(key)) is None:
                request = ReviewRequest(report=report, cause=cause, notice=notice)
                return Gate("review", key, request.model_dump_json().encode())
            if decision.verdict == "approve":
                return finished(
                    report.model_copy(update={"approval": Approval(by=decision.by, at=decision.at)})
                )
            revised = await self._revised(f"revision/{showing}", reviewed.checked, decision.note or "")
            notice = None if revised else say("crew.revision_failed")
            if revised:
                reviewed = replace(reviewed, checked=revised, state="none")

    async def _revised(self, key: str, checked: Checked, request: str, notes: str = "") -> Checked | None:
        steps = self.author.counsel.steps
        await steps.begin("revising")
        revised = await self.author.revise(key, checked, request, notes)
        kept_out = revised and say("research.verdict_checked", kept_out=len(revised.flagged))
        steps.end(kept_out or say("crew.revision_failed"))
        return revised

    async def _report(self, key: str, reviewed: _Reviewed) -> Report:
        """Journalled, so that what a person approves is what is published."""
        steps = self.author.counsel.steps

        async def assembled() -> Report:
            report = assemble(self.author.brief, reviewed.checked, self.dossier, steps.stages)
            return await with_spend(report.model_copy(update={"review": reviewed.state}), self.journal)

        return await steps.once(key, Report, assembled)


async def with_spend(report: Report, journal: Journal) -> Report:
    """A paid call that broke off is made again or passed on, and the reader must hear of that."""
    spent = await journal.spent("model")
    admitted = [say("crew.calls_in_doubt", number=spent.uncertain)] if spent.uncertain else []
    return report.model_copy(
        update={"usage": usage_of(spent), "limitations": (*report.limitations, *admitted)}
    )


def usage_of(spent: Totals) -> Usage:
    return Usage(
        model_calls=spent.calls,
        input_tokens=spent.input_tokens,
        output_tokens=spent.output_tokens,
        cost_usd=spent.usd and round(spent.usd, 8),
    )
