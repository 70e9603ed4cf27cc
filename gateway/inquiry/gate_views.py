"""What a person is shown at a gate: the plan with its cost, or the claims with their sources."""

from typing import Any

from adapters.message import Block, Bullets, Code, Spans, Text, paragraph_of, spans_of
from config.phrases import say
from gateway.chat.buttons import Action
from gateway.inquiry.answer import answer_blocks
from gateway.inquiry.snapshot import Inquiry
from gateway.runs.presenter import Shown, file_of
from research.exports.html import to_html
from research.exports.markdown import marked_up, to_markdown
from research.gates import PlanProposal, ProposedTask, ReviewRequest, plan_markdown
from storage.runs.gates import OpenGate
from storage.runs.model import Run


def gate_shown(run: Run, gate: OpenGate, language: str, *, in_a_chat: bool) -> Shown:
    if gate.kind == "plan":
        return _plan(run, PlanProposal.model_validate_json(gate.subject), language)
    request = ReviewRequest.model_validate_json(gate.subject)
    said = [request.why, *filter(None, [request.notice])]
    blocks = (*(paragraph_of(each, language) for each in said), *answer_blocks(request.report, language))
    in_full = "\n\n".join(
        [*(marked_up(each, language) for each in said), to_markdown(request.report, language, with_log=False)]
    )
    draft = (file_of(run, "html", to_html(request.report, language), name="draft"),) if in_a_chat else ()
    return Shown(blocks, (Action.APPROVE, Action.REVISE, Action.REJECT), draft, in_full)


def gate_json(gate: OpenGate) -> dict[str, Any]:
    common = {"kind": gate.kind, "key": gate.key}
    if gate.kind == "review":
        request = ReviewRequest.model_validate_json(gate.subject)
        return common | {"why": request.why.render(), "report": to_markdown(request.report)}
    plan = PlanProposal.model_validate_json(gate.subject)
    tasks = [{"question": t.question, "queries": t.queries, "reason": t.reason.render()} for t in plan.tasks]
    facts = plan.model_dump(include={"outline", "estimated_usd", "remote_endpoints"})
    return common | facts | {"tasks": tasks, "notice": plan.notice and plan.notice.render()}


def _plan(run: Run, plan: PlanProposal, language: str) -> Shown:
    recalled = Inquiry.of(run).recalled
    notices = [*filter(None, [plan.notice]), *([say("gate.recalled", run=recalled)] if recalled else [])]
    blocks: list[Block] = [paragraph_of(each, language) for each in notices]
    blocks.append(Bullets(tuple(_task(each, language) for each in plan.tasks)))
    blocks += [paragraph_of(each, language) for each in plan.remarks]
    in_full = plan_markdown(plan, language) + ("\n" + marked_up(notices[-1], language) if recalled else "")
    return Shown(tuple(blocks), (Action.START, Action.EDIT_PLAN, Action.CANCEL), in_full=in_full)


def _task(task: ProposedTask, language: str) -> Spans:
    queries = (span for query in task.queries for span in (Text(" "), Code(query)))
    return (Text(task.question, "strong"), Text(" "), *spans_of(task.reason, language), *queries)
