"""From the settings and a run's options to its `ModelChoice`. Nothing here calls anyone."""

import json
import math

from config.errors import Invalid
from config.phrases import Phrase, say
from config.settings import Settings
from config.settings.models import ROLES, BudgetSettings, endpoint_of
from config.spelling import nearest, suggestion
from research.models.choice import Candidate, ModelChoice
from research.models.listings import describe, reach_of
from storage.spending.model import Cap

NO_MODEL = "none"


def choose(
    settings: Settings,
    *,
    run_model: str | None = None,
    channel_model: str | None = None,
    budget_usd: float | None = None,
    may_raise: bool = False,
    offline: bool = False,
) -> ModelChoice | None:
    """None when the run is to use no model. Raises `Invalid` when it cannot start as asked."""
    caps = caps_of(settings.budgets, budget_usd, may_raise=may_raise)
    asked = (run_model or channel_model or "").strip()
    if asked.lower() == NO_MODEL:
        return None
    chosen, models = asked and _full_name(settings, asked), settings.models
    roles = {}
    for role in ROLES:
        names = filter(None, (chosen or getattr(models, role) or models.default, *models.fallback))
        if candidates := tuple(describe(settings, name) for name in dict.fromkeys(names)):
            roles[role] = candidates
    choice = ModelChoice(roles=roles, caps=caps, writer_output_tokens=settings.budgets.writer_output_tokens)
    for candidate in choice.all_candidates:
        if offline and candidate.reach != "machine":
            raise Invalid(say("models.not_offline", model=candidate.name), code="not_offline")
        if why := unpriced(candidate, caps):
            raise Invalid(why, code="unknown_price")
    return choice if roles else None


def model_names(settings: Settings) -> list[str]:
    """What `model:` offers."""
    priced = (name for name in settings.prices if endpoint_of(name) in settings.endpoints_in_use)
    return list(dict.fromkeys([*(name for _, name in settings.models.named()), *priced, NO_MODEL]))


def warm(settings: Settings) -> None:
    """Load the price table if a run may need it, so that the first `choose` is as quick as the rest."""
    for name, endpoint in settings.endpoints_in_use.items():
        if reach_of(endpoint.base_url) == "internet":
            describe(settings, f"{name}/any")


def caps_of(
    budgets: BudgetSettings, run_usd: float | None = None, *, may_raise: bool = False
) -> tuple[Cap, ...]:
    caps = (Cap("calls", "run", budgets.model_calls), Cap("tokens", "run", budgets.tokens))
    if run_usd is not None and not 0 <= run_usd < math.inf:
        raise Invalid(say("models.bad_budget"))
    if not budgets.money_caps:
        return caps if run_usd is None else (*caps, Cap("usd", "run", run_usd))
    if run_usd is None:
        run_usd = budgets.run_usd
    if run_usd > budgets.run_usd and not may_raise:
        raise Invalid(
            say("models.budget_too_high", asked=run_usd, most=budgets.run_usd), code="budget_too_high"
        )
    daily = (Cap("usd", "person", budgets.person_usd), Cap("usd", "day", budgets.day_usd))
    return (*caps, Cap("usd", "run", run_usd), *daily)


def unpriced(candidate: Candidate, caps: tuple[Cap, ...]) -> Phrase | None:
    """Why the money caps could not hold for this model."""
    if candidate.price or all(cap.measure != "usd" for cap in caps):
        return None
    line = f"{json.dumps(candidate.name)} = {{ input = 1.00, output = 4.00 }}"
    return say("models.no_price", model=candidate.name, line=line)


def _full_name(settings: Settings, typed: str) -> str:
    """A configured model may go by its own name alone. Any other needs its endpoint's before it."""
    known, endpoints = model_names(settings), settings.endpoints_in_use
    if not endpoints:
        raise Invalid(say("models.none_configured"), code="unknown_model")
    by_whole_name = {name.lower(): name for name in known}
    by_own_name = {name.split("/", 1)[-1].lower(): name for name in reversed(known)}
    endpoint, _, model = typed.partition("/")
    if typed.lower() in by_whole_name:
        return by_whole_name[typed.lower()]
    if endpoint.lower() in endpoints and model.split() == [model]:
        return f"{endpoint.lower()}/{model}"
    if typed.lower() in by_own_name:
        return by_own_name[typed.lower()]
    if model and endpoint.lower() not in endpoints:
        why = say("settings.no_endpoint", name=endpoint, mend=suggestion(endpoint, endpoints))
    else:
        meant = by_own_name.get(nearest(typed, by_own_name) or "", typed)
        why = say("models.unknown_model", name=typed, mend=suggestion(meant, known))
    raise Invalid(why, code="unknown_model")
