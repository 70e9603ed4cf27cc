"""From an alert to a letter for each route, in that chat's language and with as much as it may be told."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from adapters.message import Button, Message
from config.addresses import PLATFORMS, Address
from config.settings.alerts import Route
from notifications.alerts import ledger, wording
from notifications.alerts.ledger import Alert
from notifications.model import Letter, Notice, Offer
from notifications.outbox import posting
from notifications.outbox.records import Delivery
from notifications.routes import matching
from notifications.routes.router import Router, is_same_place
from storage.transactions import Reader, Transaction

MOST_BUTTONS = 5


class MakeButton(Protocol):
    def __call__(
        self, tx: Transaction, offer: Offer, subject: str, language: str, *, naming: str | None = None
    ) -> Button: ...


@dataclass(frozen=True)
class Sender:
    router: Router
    language_of: Callable[[Reader, Address], str]
    button: MakeButton | None

    def send(self, tx: Transaction, alert: Alert, routes: Sequence[Route]) -> None:
        event, run = alert.notice.event, alert.run
        for decision in self.router.decide(tx, routes, event, run):
            route = decision.route
            message = self._message(tx, [_as_told(alert, route)], route.to)
            letter = Letter(route.to, message, event, route.name, run.id if run else None, alert_id=alert.id)
            if decision.skipped:
                posting.silence(tx, letter, decision.skipped)
            else:
                posting.post(tx, replace(letter, held_until=decision.held_until))

    def digest(self, tx: Transaction, delivery: Delivery) -> Message:
        route = self.router.book.find(tx, delivery.route)
        if route and not is_same_place(tx, route.to, delivery.to):
            route = None
        notices = [_as_told(alert, route) for alert in ledger.carried_by(tx, delivery.id)]
        return self._message(tx, notices, delivery.to)

    def _message(self, tx: Transaction, notices: Sequence[Notice], to: Address) -> Message:
        language, are_several = self.language_of(tx, to), len(notices) != 1
        message = wording.digest(notices, language) if are_several else wording.message(notices[0], language)
        if self.button is None or to.platform not in PLATFORMS:
            return message
        offers = dict.fromkeys(
            (offer, each.subject) for each in notices if each.subject for offer in each.offers
        )
        buttons = (
            self.button(tx, offer, subject, language, naming=subject if are_several else None)
            for offer, subject in list(offers)[-MOST_BUTTONS:]
        )
        return replace(message, buttons=tuple(buttons))


def _as_told(alert: Alert, route: Route | None) -> Notice:
    """A route that left the file or the chat while its alerts were held is None, and is told the least."""
    notice = alert.notice
    if route is None or not matching.is_told_in_full(route, alert.run):
        return replace(notice, details=())
    if route.content and route.include_private:
        return replace(notice, details=(*notice.private_details, *notice.details))
    return notice
