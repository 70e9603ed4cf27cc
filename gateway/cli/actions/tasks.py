from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from config.abridging import abridged
from config.errors import FootnotesError
from config.phrases import Phrase, say
from gateway.app import App
from gateway.cli.actions.working import see_through
from gateway.cli.console import Console
from gateway.cli.operator import operator
from gateway.cli.running import Exit, Shell, action
from gateway.inquiry.request import ResearchRequest
from gateway.inquiry.resolver import Asking
from research.evaluation.scoring import Measure, Result, measures, opening
from research.evaluation.tasks import read_tasks
from research.report import Report
from storage.runs import files
from storage.runs.model import Run, Status
from storage.transactions import Transaction

_LONGEST_QUESTION_SHOWN = 70
_DOOMS_EVERY_TASK = ("no_search", "bad_scope")


@action()
async def evaluate(
    shell: Shell,
    file: str,
    tag: str | None,
    flags: Mapping[str, object],
    corpus: Path | None,
    *,
    as_json: bool,
) -> Exit:
    tasks, targets = read_tasks(file, tag)
    console, results = shell.console, dict[str, Result]()
    async with shell.app() as app:
        for number, task in enumerate(tasks, 1):
            request = ResearchRequest.read({"question": task.question, "plan": False, **flags})
            run = await _ask(shell, app, request, Asking(operator(), corpus=corpus))
            if run.reason in _DOOMS_EVERY_TASK and run.detail:
                raise FootnotesError(run.detail, code=run.reason)
            result = results[run.id] = Result(task, await _report_of(app, run))
            verdict = say(f"tasks.verdict_{result.verdict}")
            console.remark(say("tasks.progress", number=number, total=len(tasks), verdict=verdict))
            if run.detail and not result.report:
                console.remark(run.detail)
    scores = measures([*results.values()], targets)
    passed = all(each.is_met is not False for each in scores) and all(
        each.report for each in results.values()
    )
    if as_json:
        by_name = {each.name: _measure_json(each) for each in scores}
        console.json(
            {"ok": passed, "scores": by_name, "tasks": [_task_json(*each) for each in results.items()]}
        )
    else:
        _print(console, results, scores)
    console.remark(say("tasks.passed" if passed else "tasks.failed"))
    return Exit.DONE if passed else Exit.FAILED


async def _ask(shell: Shell, app: App, request: ResearchRequest, asking: Asking) -> Run:
    def create(tx: Transaction) -> Run:
        return app.services.runs.create(
            tx, app.services.resolver.resolve(tx, request, asking).asked_by(asking.person)
        )

    return await see_through(replace(shell, console=_Silent()), app, create)


class _Silent(Console):
    """A line for each task says enough, without the stages of every run."""

    def remark(self, phrase: Phrase) -> None:
        pass


async def _report_of(app: App, run: Run) -> Report | None:
    """A search that works and finds nothing is a way of saying that there is no answer."""
    if run.status not in (Status.COMPLETED, Status.PARTIAL) and run.reason != "no_results":
        return None
    stored = await app.database.read(files.read, run.id, files.RESULT)
    return Report.model_validate_json(stored) if stored else None


def _print(console: Console, results: Mapping[str, Result], scores: Sequence[Measure]) -> None:
    def worded(key: str) -> str:
        return say(f"tasks.{key}").render(console.language)

    def mark(met: bool | None) -> str:
        return "-" if met is None else worded("yes" if met else "no")

    def amount(measure: Measure, value: float | None) -> str:
        return "-" if value is None else format(value, ".0f" if measure.name == "median_age_days" else ".1%")

    def target(measure: Measure) -> str:
        sign = "" if measure.target is None else "≤ " if measure.is_a_ceiling else "≥ "
        return sign + amount(measure, measure.target)

    console.table(
        say("tasks.columns"),
        [
            [
                run,
                worded(f"verdict_{each.verdict}"),
                mark(each.cites_a_source),
                abridged(each.task.question, _LONGEST_QUESTION_SHOWN),
            ]
            for run, each in results.items()
        ],
    )
    console.text("")
    console.table(
        say("tasks.score_columns"),
        [
            [worded(each.name), amount(each, each.value), target(each), mark(each.is_met), str(each.tasks)]
            for each in scores
        ],
    )


def _measure_json(measure: Measure) -> dict[str, Any]:
    return {"value": measure.value, "target": measure.target, "met": measure.is_met, "tasks": measure.tasks}


def _task_json(run_id: str, result: Result) -> dict[str, Any]:
    report = result.report
    return {
        "run": run_id,
        "question": result.task.question,
        "verdict": result.verdict,
        "source_cited": result.cites_a_source,
        "opening": opening(report) if report else [],
        "sources": [each.url for each in report.sources] if report else [],
        "scores": asdict(report.log.scores) if report else None,
    }
