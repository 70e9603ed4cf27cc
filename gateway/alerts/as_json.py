"""Routes, silences and alerts as other programs see them. No URL of a hook is among it."""

from typing import Any

from config.clock import iso
from config.settings.alerts import EVENTS, Route
from gateway.alerts.service import Alerting
from notifications.alerts import ledger, mishaps
from notifications.alerts.ledger import Alert
from notifications.routes import silences
from notifications.routes.silences import Silence
from storage.runs import queries
from storage.transactions import Reader

Json = dict[str, Any]


def route_json(reader: Reader, alerting: Alerting, route: Route) -> Json:
    return route.model_dump(mode="json") | {
        "source": "file" if alerting.routes.is_in_file(route) else "stored",
        "failing": mishaps.is_failing(reader, route.name),
        "silences": [each.id for each in silences.active(reader) if each.is_on(route.name)],
    }


def routes_json(reader: Reader, alerting: Alerting) -> Json:
    return {
        "items": [route_json(reader, alerting, route) for route in alerting.routes.all(reader)],
        "next": None,
    }


def explanation_json(reader: Reader, alerting: Alerting, event: str, run: str | None) -> Json:
    verdicts = alerting.explain(reader, event, queries.get(reader, run) if run else None)
    items = [
        {"route": each.route.name, "to": str(each.route.to), "sent": each.is_sent, "why": each.why.render()}
        for each in verdicts
    ]
    return {"items": items, "next": None}


def silence_json(silence: Silence) -> Json:
    moments = {"created_at": iso(silence.created_at), "ends_at": iso(silence.ends_at)}
    facts = {
        "id": silence.id,
        "routes": list(silence.routes),
        "author": silence.author,
        "reason": silence.reason,
    }
    return facts | silence.matcher.model_dump(mode="json") | moments


def silences_json(reader: Reader) -> Json:
    return {"items": [silence_json(each) for each in silences.active(reader)], "next": None}


def alerts_json(reader: Reader, *, active: bool, cursor: int | None, limit: int) -> Json:
    found, following = ledger.page(reader, *([ledger.IS_OPEN] if active else []), before=cursor, limit=limit)
    return {"items": [_alert_json(each) for each in found], "next": following}


def _alert_json(alert: Alert) -> Json:
    return {
        "id": alert.id,
        "event": alert.notice.event,
        "severity": EVENTS[alert.notice.event],
        "run": alert.run.id if alert.run else None,
        "headline": alert.notice.headline.render(),
        "details": [each.render() for each in (*alert.notice.private_details, *alert.notice.details)],
        "active": alert.is_active,
        "raised_at": iso(alert.raised_at),
    }
