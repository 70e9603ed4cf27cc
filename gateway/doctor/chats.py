"""Checks of the chat platforms, of the routes that lead there, and of who may use them."""

from collections.abc import Sequence
from contextlib import suppress

from adapters.port import CanDiagnose, Condition
from config.addresses import PLATFORMS, Account, Address
from config.errors import FootnotesError
from config.findings import Finding
from config.phrases import say
from config.settings.alerts import Route
from gateway.access.people import People, Role, accounts_of
from gateway.doctor.examination import Examination
from storage import destinations
from storage.transactions import Reader


async def any_platform(examination: Examination) -> list[Finding]:
    """Research works without one, from the command line and over HTTP."""
    return [] if examination.adapters else [Finding("platforms", "ok", say("cli.no_platform"))]


async def platform(name: str, examination: Examination) -> list[Finding]:
    adapter, configuration = examination.adapters.get(name), examination.configuration
    if not isinstance(adapter, CanDiagnose):
        idle = [each for each in configuration.secrets.names_set() if each.startswith(name.upper())]
        return [
            Finding(name, "warning", say("doctor.secret_idle", name=each, token=_token_of(name)))
            for each in idle
        ]
    routed = [route.to for route in examination.configuration.settings.routes]
    with suppress(FootnotesError):  # the database has its own check
        app = await examination.app()
        routed = await app.database.read(_as_they_are_now, [route.to for route in await _routes(examination)])
    routed = [each for each in dict.fromkeys(routed) if each.platform == name]
    return await adapter.diagnose(routed, live=examination.live)


def _as_they_are_now(reader: Reader, addresses: list[Address]) -> list[Address]:
    """A route follows its chat to a new id."""
    return [
        destinations.address_of(reader, known, each.topic)
        if (known := destinations.find(reader, each))
        else each
        for each in addresses
    ]


async def connections(examination: Examination) -> list[Finding]:
    """Only for adapters that were started."""
    healths = {name: adapter.health() for name, adapter in examination.adapters.items()}
    return [
        _connection(name, side, condition)
        for name, health in healths.items()
        for side, condition in (("inbound", health.inbound), ("outbound", health.outbound))
    ]


def _connection(name: str, side: str, condition: Condition) -> Finding:
    detail = say(f"doctor.{side}_{condition.state}", why=condition.why or "")
    if condition.state == "starting":
        return Finding(name, "warning", detail)
    return Finding(name, "ok" if condition.state == "up" else "failed", detail)


async def _routes(examination: Examination) -> Sequence[Route]:
    app = await examination.app()
    return await app.database.read(app.services.alerting.routes.all)


async def routes(examination: Examination) -> list[Finding]:
    configured = await _routes(examination)
    off = set(PLATFORMS) - examination.adapters.keys()
    dead_ends = [
        say("doctor.route_is_off", name=route.name, to=str(route.to), token=_token_of(route.to.platform))
        for route in configured
        if route.to.platform in off
    ]
    if dead_ends:
        return [Finding("routes", "failed", each) for each in dead_ends]
    return [Finding("routes", "ok", say("doctor.routes_ok" if configured else "doctor.no_routes"))]


async def access(examination: Examination) -> list[Finding]:
    if not examination.adapters:
        return []
    app = await examination.app()
    people, database = app.services.people, app.database
    admins, allowed = await database.read(people.admins), await database.read(_allowed, people)
    closed = [name for name in examination.adapters if not any(each.platform == name for each in allowed)]
    findings = [Finding("access", "warning", say("doctor.nobody_allowed", platform=name)) for name in closed]
    if not admins:
        return [Finding("access", "warning", say("doctor.no_admin")), *findings]
    return [Finding("access", "ok", say("doctor.admins", admins=", ".join(map(str, admins)))), *findings]


def _allowed(reader: Reader, people: People) -> set[Account]:
    roles = {entry: role for entry, role, _ in people.entries(reader)}
    entries = [Account.stored(entry) for entry, role in roles.items() if role in (Role.ADMIN, Role.MEMBER)]
    return {Account.stored(each) for entry in entries for each in accounts_of(reader, entry)}


def _token_of(name: str) -> str:
    return f"{name.upper()}_BOT_TOKEN"
