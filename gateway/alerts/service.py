"""Everything that a person can do about alerts. Each change is audited, in the caller's transaction."""

from dataclasses import dataclass

from adapters.message import Message, paragraph_of
from config.durations import duration
from config.errors import Forbidden, Invalid
from config.ids import DeliveryId, new_id
from config.phrases import say, sentences
from config.settings.alerts import ADMINS, EVENTS, Matcher, Route
from config.spelling import suggestion
from gateway.access.people import Person
from gateway.alerts.requests import SilenceRequest
from notifications import receipts, retention, settling
from notifications.alerts import Alerts, ledger, mishaps, wording
from notifications.outbox import Letter, post
from notifications.routes import explaining, silences, subscriptions
from notifications.routes.book import RouteBook
from notifications.routes.explaining import Verdict
from notifications.routes.matching import described
from notifications.routes.silences import Silence
from storage import audit
from storage.runs import queries
from storage.runs.model import Run
from storage.transactions import Reader, Transaction


@dataclass(frozen=True)
class Alerting:
    alerts: Alerts

    @property
    def routes(self) -> RouteBook:
        return self.alerts.router.book

    def add_route(self, tx: Transaction, route: Route, by: Person) -> None:
        self.routes.add(tx, route)
        change = say("routing.audit_added", name=route.name, to=str(route.to), what=described(route))
        audit.record(tx, by.account, change)

    def remove_route(self, tx: Transaction, name: str, by: Person) -> Route:
        route = self.routes.get(tx, name)
        self.routes.remove(tx, route)
        retention.withdraw(tx, route.name)
        ledger.close(tx, mishaps.failing_episode(route.name))
        audit.record(tx, by.account, say("routing.audit_removed", name=route.name, to=str(route.to)))
        return route

    def test_route(self, tx: Transaction, name: str, by: Person) -> DeliveryId:
        """It is sent now, whatever silence or quiet hours the route is under."""
        route = self.routes.get(tx, name)
        words = say("alert.test", route=route.name, by=by.name, what=described(route))
        if any(each.is_on(route.name) for each in silences.active(tx)):
            words = sentences(words, say("alert.test_under_a_silence"))
        message = Message((paragraph_of(words, self.alerts.language_of(tx, route.to)),))
        return post(tx, Letter(route.to, message, wording.TEST, route.name))

    def explain(self, reader: Reader, event: str, run: Run | None) -> list[Verdict]:
        if event.lower() not in EVENTS:
            raise Invalid(say("routes.unknown_event", typed=event[:40], mend=suggestion(event, EVENTS)))
        return explaining.explain(reader, self.alerts.router, event.lower(), run)

    def silence(self, tx: Transaction, request: SilenceRequest, by: Person) -> Silence:
        names = (name if name == ADMINS else self.routes.get(tx, name).name for name in request.routes)
        silence = Silence(
            id=new_id("s", 8),
            matcher=Matcher.model_validate(request.model_dump(include=set(Matcher.model_fields))),
            routes=tuple(dict.fromkeys(names)),
            author=by.name,
            reason=request.reason,
            created_at=tx.now,
            ends_at=tx.now + request.duration,
        )
        silences.begin(tx, silence)
        time = duration(request.duration.total_seconds())
        audit.record(
            tx, by.account, say("routing.audit_silenced", id=silence.id, what=silence.scope, time=time)
        )
        return silence

    def end_silence(self, tx: Transaction, silence_id: str, by: Person) -> None:
        silences.end(tx, silence_id)
        audit.record(tx, by.account, say("routing.audit_silence_ended", id=silence_id))

    def notify(self, tx: Transaction, person: Person, wish: Matcher | None) -> None:
        """A person has one such route, to the account that asked for it last. None ends it."""
        subscriptions.end(tx, person.accounts)
        if wish:
            subscriptions.begin(tx, person.account, wish)
        change = (
            say("routing.audit_notify", what=described(wish)) if wish else say("routing.audit_notify_off")
        )
        audit.record(tx, person.account, change)

    def resend(self, tx: Transaction, delivery_id: str, by: Person) -> DeliveryId:
        _require_a_say_in(tx, delivery_id, by)
        copy = settling.resend(tx, self.alerts, delivery_id, by.name)
        audit.record(tx, by.account, say("routing.audit_resent", delivery=delivery_id, copy=copy))
        return copy

    def mark_delivered(self, tx: Transaction, delivery_id: str, by: Person) -> None:
        _require_a_say_in(tx, delivery_id, by)
        settling.mark_delivered(tx, delivery_id, by.name)
        audit.record(tx, by.account, say("routing.audit_marked", delivery=delivery_id))

    def dismiss(self, tx: Transaction, delivery_id: str, by: Person) -> None:
        _require_a_say_in(tx, delivery_id, by)
        settling.dismiss(tx, delivery_id, by.name)
        audit.record(tx, by.account, say("routing.audit_dismissed", delivery=delivery_id))


def _require_a_say_in(reader: Reader, delivery_id: str, person: Person) -> None:
    run_id = receipts.get(reader, delivery_id).run
    if not (person.is_admin or (run_id and person.may_steer(queries.get(reader, run_id)))):
        raise Forbidden(say("access.not_yours"))
