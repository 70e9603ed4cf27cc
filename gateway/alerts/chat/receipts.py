"""`/footnotes receipts`, and the buttons that settle a delivery."""

from datetime import datetime

from sqlalchemy import ColumnElement, select

from adapters.message import Button
from config.addresses import Address
from config.clock import local_time
from config.errors import Invalid
from config.phrases import Phrase, say, sentences
from config.settings.alerts import BUILT_IN, EVENTS, REPLY, plain_name
from config.spelling import suggestion
from gateway.alerts.chat.routes import routes_here
from gateway.chat.buttons import Action
from gateway.chat.grammar import first_word
from gateway.chat.turn import Reply, Turn
from notifications import receipts
from notifications.alerts import ledger
from notifications.alerts.ledger import Alert
from notifications.alerts.wording import ways_to_settle
from notifications.model import State
from notifications.receipts import Receipt
from notifications.routes.matching import why_not_taken
from notifications.tables import alerts, deliveries

MOST_LISTED = 10
MOST_WITH_BUTTONS = 2
_NO_FILTER = ("", "list", "here", "all", "why", "help")
_MARKS = {
    State.REQUESTED: "⏳",
    State.DELIVERED: "✅",
    State.REFUSED: "❌",
    State.UNCERTAIN: "❓",
    State.SILENCED: "🔕",
}

Conditions = list[ColumnElement[bool]]


def show(turn: Turn, words: str) -> Reply:
    """Where a whole chat reads the answer, it is told only of what was meant for that chat."""
    verb, rest = first_word(words.replace("`", ""))
    if verb == "resend":
        return resend(turn, rest.lower())
    if verb == "dismiss":
        return dismiss(turn, rest.lower())
    if verb in ("mark", "mark-delivered", "delivered") and rest:
        return mark_delivered(turn, rest.lower().replace("delivered", "").strip())
    in_view = [] if turn.is_answered_alone else [deliveries.c.destination_id == turn.channel.id]
    typed = plain_name(words).strip("`'\".?").lower()
    of_receipts, of_alerts = _filters(turn, typed)
    found, _ = receipts.page(turn.tx, *in_view, *of_receipts, limit=MOST_LISTED)
    dated = [(each.created_at, _receipt_line(turn, each)) for each in found]
    if of_alerts is not None:
        has_a_receipt = select(deliveries.c.id).where(deliveries.c.alert_id == alerts.c.id, *in_view).exists()
        untaken, _ = ledger.page(turn.tx, ~has_a_receipt, *of_alerts, limit=MOST_LISTED // 2)
        dated += [(each.raised_at, _untaken_line(turn, each)) for each in untaken]
    lines = [line for _, line in sorted(dated, key=lambda pair: pair[0], reverse=True)]
    title = say("routing.receipts_everywhere" if turn.is_answered_alone else "routing.receipts_here")
    if not lines:
        return turn.reply(
            title, say("routing.no_alerts_yet" if typed in _NO_FILTER else "routing.no_receipts")
        )
    return turn.reply(title, lines, buttons=_buttons(turn, found))


def resend(turn: Turn, delivery_id: str) -> Reply:
    copy = turn.services.alerting.resend(turn.tx, delivery_id, turn.person)
    return turn.reply(say("routing.resent", delivery=copy))


def mark_delivered(turn: Turn, delivery_id: str) -> Reply:
    turn.services.alerting.mark_delivered(turn.tx, delivery_id, turn.person)
    return turn.reply(say("routing.marked", delivery=delivery_id))


def dismiss(turn: Turn, delivery_id: str) -> Reply:
    turn.services.alerting.dismiss(turn.tx, delivery_id, turn.person)
    return turn.reply(say("routing.dismissed", delivery=delivery_id))


def _filters(turn: Turn, typed: str) -> tuple[Conditions, Conditions | None]:
    """For the receipts, and for the alerts that have none, if such alerts are of interest."""
    column = deliveries.c
    names = {
        name.lower(): name
        for name in (*BUILT_IN, *(r.name for r in turn.services.alerting.routes.all(turn.tx)))
    }
    if typed in _NO_FILTER:
        return [(column.route != REPLY) | column.state.in_((State.REFUSED, State.UNCERTAIN))], []
    if typed in names:
        return [column.route == names[typed]], None
    if typed in list(State):
        return [column.state == typed], None
    if typed in EVENTS:
        return [column.event == typed, column.alert_id.is_not(None)], [alerts.c.event == typed]
    if typed.startswith("r_") and typed.isprintable():
        return [column.run_id == typed], [alerts.c.run_id == typed]
    if typed.startswith("d_"):
        return [column.id == receipts.get(turn.tx, typed).id], None
    mend = suggestion(typed, EVENTS if "." in typed else [*State, *names])
    raise Invalid(say("routing.unknown_filter", typed=typed[:40], mend=mend))


def _receipt_line(turn: Turn, receipt: Receipt) -> Phrase:
    line = say(
        "routing.receipt_line",
        mark=_MARKS[receipt.state],
        what=_subject(turn, receipt.created_at, receipt.event, receipt.run),
        route=_way(turn, receipt.route, receipt.to),
        state=say(f"receipt.state_{receipt.state}"),
    )
    remarks = [receipt.detail] if receipt.detail else []
    remarks += [say("routing.its_id", delivery=receipt.id)] if receipt.needs_a_person else []
    return sentences(line, *remarks)


def _untaken_line(turn: Turn, alert: Alert) -> Phrase:
    """By the routes as they are now: one that would take the alert did not exist then."""
    event, alerting = alert.notice.event, turn.services.alerting
    reasons = [
        say(
            "routing.because_of",
            name=each.name,
            why=why_not_taken(each, event, alert.run) or say("routing.is_newer"),
        )
        for each in routes_here(turn) or (alerting.routes.all(turn.tx)[:3] if turn.is_answered_alone else [])
    ]
    what = _subject(turn, alert.raised_at, event, alert.run.id if alert.run else None)
    return sentences(say("routing.untaken_line", what=what), *(reasons or [say("routing.no_route_for_it")]))


def _subject(turn: Turn, moment: datetime, event: str, run: str | None) -> Phrase:
    when = local_time(moment, turn.channel.timezone)
    if run:
        return say("routing.event_of_run", when=when, event=event, run=run)
    return say("routing.event", when=when, event=event)


def _way(turn: Turn, route: str, to: Address) -> str:
    return f"{route} → {to}" if turn.is_answered_alone else route


def _buttons(turn: Turn, found: list[Receipt]) -> tuple[Button, ...]:
    unsettled = [each for each in found if each.needs_a_person][:MOST_WITH_BUTTONS]
    return tuple(
        turn.button(Action(way), each.id, naming=each.id if len(unsettled) > 1 else None)
        for each in unsettled
        for way in ways_to_settle(each.state)
    )
