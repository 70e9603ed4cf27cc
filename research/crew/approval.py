"""The plan gate: a person sees the plan and its cost before anything is searched."""

from itertools import count

from config.phrases import Phrase, say, sentences, verbatim
from research.crew.planner import Planner
from research.gates import PlanProposal, ProposedTask
from research.models import ModelChoice, Role
from research.stages.planning import Plan
from storage.runs.journal import Journal
from storage.runs.model import Gate

_OFFER = "plan/0"

# Tokens in and out for one task, with room for a retry. They are a guess from the sizes of the prompts.
_TOKENS_OF_A_TASK: dict[Role, tuple[int, int]] = {
    "executor": (3000, 100),
    "critic": (2500, 150),
    "writer": (1500, 500),
    "verifier": (1500, 100),
    "reviewer": (1000, 50),
}


async def agreed_plan(planner: Planner, journal: Journal) -> Plan | Gate:
    spec = planner.brief.spec
    if not spec.plan_gate or journal.run.parent_id:
        return await planner.plan()
    offered = None
    if spec.offer and planner.has_a_say and not (offered := await journal.decision(_OFFER)):
        return _gate(_OFFER, planner, await planner.sketch(), say("crew.only_a_sketch"))
    plan = await planner.plan()
    setbacks = [each.said for each in reversed(planner.counsel.steps.setbacks)]  # a limit is named last
    notice = sentences(*setbacks) if setbacks else None
    if offered and offered.verdict == "revise":
        plan, notice = await planner.edited(f"{_OFFER}/edit", plan, offered.note or "")
    elif offered and spec.offer == "then_start":
        return plan
    for showing in count(1):
        key = f"plan/{showing}"
        if (decision := await journal.decision(key)) is None:
            return _gate(key, planner, plan, notice)
        if decision.verdict == "approve":
            break
        plan, notice = await planner.edited(f"{key}/edit", plan, decision.note or "")
    return plan


def _gate(key: str, planner: Planner, plan: Plan, notice: Phrase | None) -> Gate:
    return Gate("plan", key, proposal_of(planner, plan, notice).model_dump_json().encode())


def proposal_of(planner: Planner, plan: Plan, notice: Phrase | None) -> PlanProposal:
    brief = planner.brief
    choice, scope = brief.spec.models, brief.spec.scope
    has_files = scope.library or scope.corpus or scope.attachments
    tasks = (
        ProposedTask(
            question=task.question.text,
            queries=task.queries,
            reason=verbatim(task.why) if task.why else say(f"crew.reason_{task.reason}"),
        )
        for task in plan.tasks
    )
    return PlanProposal(
        question=brief.spec.question,
        tasks=tuple(tasks),
        outline=plan.outline,
        estimated_usd=_estimate(choice, planner.workload(plan)) if choice else 0,
        remote_endpoints=choice.remote_endpoints if choice and has_files else (),
        notice=notice,
    )


def _estimate(choice: ModelChoice, tasks: int) -> float | None:
    costs = [choice.estimate_usd(role, *tokens) for role, tokens in _TOKENS_OF_A_TASK.items()]
    return None if None in costs else round(tasks * sum(filter(None, costs)), 8)
