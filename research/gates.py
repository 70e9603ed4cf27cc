"""What a person is shown at a gate: the JSON of these is `Gate.subject`."""

from typing import Literal

from config.phrases import Phrase, say
from research.exports.markdown import marked_up
from research.report import Part, Report

ReviewCause = Literal["requested", "medical", "legal", "financial"]


class ProposedTask(Part):
    question: str
    queries: tuple[str, ...]
    reason: Phrase


class PlanProposal(Part):
    question: str
    tasks: tuple[ProposedTask, ...]
    outline: tuple[str, ...] = ()
    estimated_usd: float | None = None
    """None is unknown, which is not free."""
    remote_endpoints: tuple[str, ...] = ()
    """Those that will see excerpts of a library, a folder or attachments."""
    notice: Phrase | None = None
    """Said first, such as that an edit failed."""

    @property
    def remarks(self) -> list[Phrase]:
        """What to know before starting, beside the tasks."""
        remarks = [say("crew.outline", headings=" · ".join(self.outline))] if self.outline else []
        if self.estimated_usd is None:
            remarks.append(say("crew.cost_unknown"))
        elif self.estimated_usd:
            remarks.append(say("crew.cost", usd=max(self.estimated_usd, 0.01)))
        else:
            remarks.append(say("crew.cost_none"))
        if self.remote_endpoints:
            remarks.append(say("crew.remote_endpoints", names=", ".join(self.remote_endpoints)))
        return remarks


class ReviewRequest(Part):
    report: Report
    """As it would be published."""
    cause: ReviewCause
    notice: Phrase | None = None
    """Such as that the revision which was asked for could not be made."""

    @property
    def why(self) -> Phrase:
        return say(f"crew.waits_{self.cause}")


def plan_markdown(proposal: PlanProposal, language: str = "en") -> str:
    def line(words: Phrase | str) -> str:
        return marked_up(words, language)

    tasks = [
        "\n".join(
            [
                f"{number}. {line(task.question)}",
                f"    - {line(task.reason)}",
                *(f"    - {line(say('crew.query', query=query))}" for query in task.queries),
            ]
        )
        for number, task in enumerate(proposal.tasks, 1)
    ]
    notice = [line(proposal.notice)] if proposal.notice else []
    title = f"# {line(say('crew.plan_title', question=proposal.question))}"
    return "\n\n".join([title, *notice, "\n".join(tasks), *map(line, proposal.remarks)]) + "\n"
