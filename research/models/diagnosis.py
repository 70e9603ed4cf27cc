"""`doctor`'s checks of each model that the settings name."""

import asyncio

from pydantic import BaseModel

from config.findings import Finding
from config.phrases import Phrase, say
from config.settings import Settings
from research.models.answers import ModelFailed
from research.models.attempts import Caller
from research.models.choice import Candidate, ModelChoice
from research.models.choosing import caps_of, unpriced
from research.models.endpoints import Endpoints
from research.models.listings import describe
from research.models.prompt import Prompt
from research.models.session import Session
from storage.spending.model import Meter, OverBudget

_SUBJECT = "models"
_PROBE = Prompt("You are being checked.", 'Reply with {"ready": true}.')
_PROBE_OUTPUT_TOKENS = 1024


class Readiness(BaseModel):
    ready: bool


async def diagnose(settings: Settings, endpoints: Endpoints, meter: Meter | None) -> list[Finding]:
    """Without a meter, nobody is called."""
    names = dict.fromkeys(name for _, name in settings.models.named())
    checks = (_check(settings, endpoints, describe(settings, name), meter) for name in names)
    return await asyncio.gather(*checks) or [Finding(_SUBJECT, "ok", say("models.none_configured"))]


async def _check(
    settings: Settings, endpoints: Endpoints, candidate: Candidate, meter: Meter | None
) -> Finding:
    endpoint, caps = endpoints.configured[candidate.endpoint], caps_of(settings.budgets)
    model, window = candidate.name, candidate.context_window
    if endpoint.key_name and not endpoints.key(candidate.endpoint):
        return Finding(_SUBJECT, "failed", say("models.key_missing", model=model, name=endpoint.key_name))
    why = unpriced(candidate, caps)
    if meter and not why:
        choice = ModelChoice(
            roles={"writer": (candidate,)}, caps=caps, writer_output_tokens=_PROBE_OUTPUT_TOKENS
        )
        why = await _probe(Session(choice, Caller(endpoints, meter, caps, None)))
    if why:
        return Finding(_SUBJECT, "failed", why)
    if endpoint.context_window is None and candidate.reach != "internet":
        return Finding(_SUBJECT, "warning", say("models.small_window", model=model, window=window))
    return Finding(
        _SUBJECT, "ok", say("models.answered" if meter else "models.set_up", model=model, window=window)
    )


async def _probe(session: Session) -> Phrase | None:
    try:
        outcome = await session.ask("doctor", "writer", _PROBE, Readiness)
    except OverBudget as error:
        return error.phrase
    return outcome.detail if isinstance(outcome, ModelFailed) else None
