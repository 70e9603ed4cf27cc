"""What became of each worker, as the merged report has to tell it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from config.phrases import Phrase, say, sentences, verbatim
from research.report import Claim, Report
from research.reporting.merging import Contribution
from research.reporting.runlog import Stage
from research.swarm.division import Assignment
from storage.runs.model import Run, Shortfall, Status


@dataclass(frozen=True)
class Worker:
    number: int
    assignment: Assignment
    run: Run
    report: Report | None
    contribution: Contribution | None
    is_nameable: bool
    """Its question holds no figure or name of a planner model's own making."""

    @property
    def has_failed(self) -> bool:
        return self.run.status not in (Status.COMPLETED, Status.PARTIAL)

    @property
    def has_answered(self) -> bool:
        return bool(self.report and self.report.answered)

    @property
    def claims(self) -> tuple[Claim, ...]:
        """None from a worker that has only its closest passages to show."""
        found = self.contribution
        return (*found.answer, *found.findings) if found and self.has_answered else ()

    @property
    def heading(self) -> Phrase:
        return verbatim(self.run.question) if self.is_nameable else say("swarm.numbered", number=self.number)

    @property
    def cause(self) -> Phrase:
        return self.run.detail or say("swarm.stopped")

    @property
    def stage(self) -> Stage:
        """Its line in the run log. A model that failed it, or a spent budget, sets the swarm back too."""
        stages = self.report.log.stages if self.report else ()
        verdict = say(
            "swarm.verdict",
            number=self.number,
            question=self.heading,
            run=self.run.id,
            status=say(f"status.{self.run.status}"),
            read=self.run.source_count,
        )
        return Stage(
            name="reading",
            seconds=sum(each.seconds for each in stages),
            workers=tuple(sorted({role for each in stages for role in each.workers})),
            verdict=verdict,
            setbacks=tuple(one for each in stages for one in each.setbacks if one.reason != "time_limit"),
        )

    @property
    def ran_out_of_time(self) -> bool:
        stages = self.report.log.stages if self.report else ()
        reasons = (self.run.reason, *(one.reason for each in stages for one in each.setbacks))
        return "time_limit" in reasons


def common_failure(workers: Sequence[Worker]) -> Shortfall | None:
    if not all(each.has_failed for each in workers):
        return None
    causes = {str(each.cause): each.cause for each in workers}
    reason = next((each.run.reason for each in workers if each.run.reason), "workers_failed")
    return Shortfall(reason, sentences(say("swarm.all_failed"), *causes.values()))


def cut_short(
    workers: Sequence[Worker], wanting: Sequence[Worker], *, sources: int, seconds: int
) -> Shortfall | None:
    """`wanting` are those whose part has a gap. A worker's own words would name its share, not the limit."""

    def shortfalls() -> Iterator[Shortfall]:
        for each in workers:
            if each.ran_out_of_time:
                yield Shortfall("time_limit", say("swarm.out_of_time", question=each.heading, limit=seconds))
            elif each.has_failed:
                yield Shortfall("worker_failed", say("swarm.failed", question=each.heading, cause=each.cause))
            elif each in wanting and each.run.reason == "source_limit" and not each.stage.setbacks:
                yield Shortfall(
                    "source_limit", say("swarm.out_of_sources", question=each.heading, limit=sources)
                )

    found = list(shortfalls())
    return Shortfall(found[0].reason, sentences(*(each.detail for each in found))) if found else None
