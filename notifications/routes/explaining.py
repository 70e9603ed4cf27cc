"""Where an event would go, and why not elsewhere."""

from dataclasses import dataclass

from config.phrases import Phrase, say, sentences
from config.settings.alerts import ADMINS, Route
from notifications.outbox.posting import held
from notifications.routes import matching
from notifications.routes.router import Decision, Router
from storage.runs.model import Run
from storage.transactions import Reader


@dataclass(frozen=True)
class Verdict:
    route: Route
    is_sent: bool
    why: Phrase


def explain(reader: Reader, router: Router, event: str, run: Run | None) -> list[Verdict]:
    """Those who take it come first."""
    decisions = router.decide(reader, router.takers(reader, event, run), event, run)
    passed_over = (
        Verdict(route, False, why)
        for route in router.book.all(reader)
        if (why := matching.why_not_taken(route, event, run))
    )
    return [*(_verdict(decision, run) for decision in decisions), *passed_over]


def _verdict(decision: Decision, run: Run | None) -> Verdict:
    route = decision.route
    if decision.skipped:
        return Verdict(route, False, decision.skipped)
    told = [say("routes.no_route_takes_it")] if route.name == ADMINS else []
    told.append(held(decision.held_until) if decision.held_until else say("routes.sent_at_once"))
    if not matching.is_told_in_full(route, run):
        told.append(say("routes.as_the_bare_fact"))
    return Verdict(route, True, sentences(*told))
