"""Routes, silences and the ledger of alerts."""

from datetime import datetime
from typing import Literal

from config.settings.alerts import Route, Severity
from gateway.alerts import as_json
from gateway.alerts.requests import SilenceRequest
from gateway.http.api.call import Call
from gateway.http.api.operation import Json, Operations
from gateway.http.api.reading import Input, Paging
from gateway.http.api.replies import Page
from gateway.http.api.resources.receipts import Receipt, get_receipt
from gateway.shapes import Reply
from storage.transactions import Transaction

api = Operations("alerts", needs="admins")


class ExplainQuery(Input):
    event: str
    """Such as `run.failed`."""
    run: str | None = None


class AlertsQuery(Paging):
    active: bool = False
    """With `true`, only warnings that still hold."""


class Matching(Reply):
    events: list[str]
    severity: Severity
    kinds: list[str]
    projects: list[str]
    origins: list[str]
    askers: list[str]


class KnownRoute(Matching):
    name: str
    to: str
    """A hook's URL is a secret, so only its name is shown."""
    group_seconds: int
    quiet_hours: str | None
    timezone: str | None
    content: bool
    include_private: bool
    fallback: str | None
    source: Literal["file", "stored"]
    """A route from the file can be changed only there."""
    failing: bool
    silences: list[str]


class Explanation(Reply):
    route: str
    to: str
    sent: bool
    why: str


class Silence(Matching):
    id: str
    routes: list[str]
    author: str
    reason: str | None
    created_at: datetime
    ends_at: datetime


class Alert(Reply):
    id: str
    event: str
    severity: Severity
    run: str | None
    headline: str
    details: list[str]
    active: bool
    raised_at: datetime


@api("GET", "/routes", Page[KnownRoute])
async def list_routes(call: Call, query: Paging) -> Json:
    """List routes."""
    return query.page((await call.database.read(as_json.routes_json, call.services.alerting))["items"])


@api(
    "POST",
    "/routes",
    KnownRoute,
    status=201,
    keyed=True,
    example={"name": "ops", "to": "terminal", "events": ["run.*"]},
)
async def add_route(call: Call, body: Route) -> Json:
    """Add a route, which applies at once."""

    def add(tx: Transaction) -> Json:
        call.services.alerting.add_route(tx, body, call.person)
        return as_json.route_json(tx, call.services.alerting, body)

    return await call.once(add)


@api("GET", "/routes/explain", Page[Explanation])
async def explain_routes(call: Call, query: ExplainQuery) -> Json:
    """Say where an event would go, and why."""
    return await call.database.read(as_json.explanation_json, call.services.alerting, query.event, query.run)


@api("DELETE", "/routes/{name}")
async def remove_route(call: Call, name: str) -> None:
    """Remove a route."""
    await call.database.write(call.services.alerting.remove_route, name, call.person)


@api("POST", "/routes/{name}/test", Receipt, status=202, keyed=True)
async def try_route(call: Call, name: str) -> Json:
    """Send a real message along a route."""
    sent = await call.once(lambda tx: {"id": call.services.alerting.test_route(tx, name, call.person)})
    return await get_receipt(call, sent["id"])


@api("GET", "/silences", Page[Silence])
async def list_silences(call: Call, query: Paging) -> Json:
    """List the silences that hold."""
    return query.page((await call.database.read(as_json.silences_json))["items"])


@api("POST", "/silences", Silence, status=201, keyed=True, example={"duration": "2h"})
async def begin_silence(call: Call, body: SilenceRequest) -> Json:
    """Hold alerts back for a while."""
    return await call.once(
        lambda tx: as_json.silence_json(call.services.alerting.silence(tx, body, call.person))
    )


@api("DELETE", "/silences/{id}")
async def end_silence(call: Call, id: str) -> None:
    """End a silence."""
    await call.database.write(call.services.alerting.end_silence, id, call.person)


@api("GET", "/alerts", Page[Alert])
async def list_alerts(call: Call, query: AlertsQuery) -> Json:
    """List the alerts of the last 30 days, and every active warning."""
    return await call.database.read(as_json.alerts_json, **query.model_dump())
