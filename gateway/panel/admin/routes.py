"""Routes, where an event would go, and silences."""

from dataclasses import dataclass
from itertools import groupby

from aiohttp import web
from pydantic import BaseModel

from config.durations import whole_seconds_in
from config.errors import FootnotesError
from config.hooks import HOOKS
from config.phrases import Phrase, say
from config.settings.alerts import ADMINS, EVENTS, Route
from config.validation import validated
from gateway.alerts.lines import remarks_on
from gateway.alerts.requests import SilenceRequest
from gateway.panel.admin.reading import ticked
from gateway.panel.page import Nav, get, post
from gateway.panel.visit import Visit
from notifications import receipts
from notifications.alerts import mishaps
from notifications.receipts import Receipt
from notifications.routes import silences
from notifications.routes.explaining import Verdict
from notifications.routes.matching import described
from storage.runs import queries
from storage.transactions import Reader

PATH = "/panel/routes"
_FAMILIES = {
    f"{name}.*": list(events) for name, events in groupby(EVENTS, lambda each: each.partition(".")[0])
}


class Tested(BaseModel):
    test: str | None = None


class Supposed(BaseModel):
    event: str = "run.failed"
    run: str = ""


@dataclass(frozen=True)
class Shown:
    route: Route
    takes: Phrase
    remarks: list[Phrase]
    is_in_file: bool
    is_failing: bool
    is_silenced: bool


async def _list(visit: Visit) -> web.Response:
    book, test = visit.app.services.alerting.routes, visit.query(Tested).test

    def look(reader: Reader) -> tuple[list[Shown], Receipt | None]:
        failing, active = mishaps.failing_routes(reader), silences.active(reader)
        shown = [
            Shown(
                route,
                described(route),
                remarks_on(route),
                book.is_in_file(route),
                route.name in failing,
                any(each.is_on(route.name) for each in active),
            )
            for route in book.all(reader)
        ]
        return shown, receipts.get(reader, test) if test else None

    routes, tested = await visit.app.database.read(look)
    return await visit.render("admin/routes.html", routes=routes, tested=tested, families=_FAMILIES)


async def _add(visit: Visit) -> web.Response:
    fields = _fields(visit, "events")
    if (kind := fields.pop("target", None)) in HOOKS:
        fields["to"] = f"{kind}:{visit.text('to').removeprefix(f'{kind}:')}"
    if "group_seconds" in fields:
        fields["group_seconds"] = whole_seconds_in(visit.text("group_seconds"))
    fields["content"] = not fields.pop("bare", None)
    route = validated(Route, fields)
    await visit.app.database.write(visit.app.services.alerting.add_route, route, visit.person)
    return await visit.redirect(PATH, say("admin.route_added", name=route.name))


async def _test(visit: Visit) -> web.Response:
    alerting = visit.app.services.alerting
    delivery = await visit.app.database.write(alerting.test_route, visit.text("name"), visit.person)
    return await visit.redirect(f"{PATH}?test={delivery}#tested")


async def _remove(visit: Visit) -> web.Response:
    alerting = visit.app.services.alerting
    route = await visit.app.database.write(alerting.remove_route, visit.text("name"), visit.person)
    return await visit.redirect(PATH, say("routing.removed", name=route.name))


async def _explain(visit: Visit) -> web.Response:
    supposed = visit.query(Supposed)

    def explain(reader: Reader) -> list[Verdict]:
        run = queries.get(reader, supposed.run.strip()) if supposed.run.strip() else None
        return visit.app.services.alerting.explain(reader, supposed.event, run)

    try:
        verdicts, why_not = await visit.app.database.read(explain), None
    except FootnotesError as error:
        verdicts, why_not = [], error.phrase
    return await visit.render(
        "admin/explain.html", supposed=supposed, verdicts=verdicts, why_not=why_not, events=EVENTS
    )


async def _silences(visit: Visit) -> web.Response:
    database = visit.app.database
    routes = [route.name for route in await database.read(visit.app.services.alerting.routes.all)]
    active = await database.read(silences.active)
    return await visit.render(
        "admin/silences.html", silences=active, routes=[*routes, ADMINS], families=_FAMILIES
    )


async def _silence(visit: Visit) -> web.Response:
    asked = validated(SilenceRequest, _fields(visit, "events", "routes"))
    await visit.app.database.write(visit.app.services.alerting.silence, asked, visit.person)
    return await visit.redirect(visit.back, say("admin.silence_begun"))


async def _end_silence(visit: Visit) -> web.Response:
    await visit.app.database.write(visit.app.services.alerting.end_silence, visit.params["id"], visit.person)
    return await visit.redirect(visit.back, say("routing.silence_ended", ids=visit.params["id"]))


def _fields(visit: Visit, *lists: str) -> dict[str, object]:
    """A list with nothing ticked is left out, and so means all."""
    return {**visit.fields(), **{name: chosen for name in lists if (chosen := ticked(visit, name))}}


PAGES = [
    get(PATH, _list, "admin", Nav(say("admin.routes"), "route", "delivery")),
    post(PATH, _add, "admin"),
    post(PATH + "/test", _test, "admin"),
    post(PATH + "/remove", _remove, "admin"),
    get(PATH + "/explain", _explain, "admin"),
    get(PATH + "/silences", _silences, "admin"),
    post(PATH + "/silences", _silence, "admin"),
    post(PATH + "/silences/{id}/end", _end_silence, "admin"),
]
