"""What the gateway says of itself."""

from functools import cache

from adapters.port import Condition
from gateway.http.api.call import Call
from gateway.http.api.document import document
from gateway.http.api.operation import Json, Operations
from gateway.http.health import readiness
from gateway.shapes import Reply
from storage.runs import queries

api = Operations("gateway", needs="admins")


class Link(Reply):
    state: str
    """`starting`, `up`, `down` or `standby`."""
    why: str | None


class Platform(Reply):
    inbound: Link
    outbound: Link


class Queue(Reply):
    active: int
    """Runs that are queued or under way."""
    room: int
    """How many more would be taken."""


class Readiness(Reply):
    ready: bool
    """As `/readyz` says."""
    checks: dict[str, bool]
    platforms: dict[str, Platform]
    queue: Queue
    obstacles: dict[str, str]
    """For `database` and `search`, if either cannot be used: the cause and the mend."""


@api("GET", "/readiness", Readiness)
async def get_readiness(call: Call) -> Json:
    """Say whether work can be taken, and if not, why.

    It is 200 either way, and sends no query to any provider.
    """
    checks, limits, failure = (
        readiness(call.app, call.monitor),
        call.services.settings.runs,
        call.database.failure,
    )
    active = await call.database.read(queries.count_active)
    slots = await call.database.read(call.services.runs.slots)
    obstacles = {"database": failure and failure.phrase, "search": await call.app.web.searcher.preflight()}
    healths = {name: adapter.health() for name, adapter in call.services.adapters.items()}
    return {
        "ready": all(checks.values()),
        "checks": checks,
        "platforms": {
            name: {"inbound": _link(health.inbound), "outbound": _link(health.outbound)}
            for name, health in healths.items()
        },
        "queue": {"active": active, "room": max(0, slots + limits.waiting - active)},
        "obstacles": {name: why.render() for name, why in obstacles.items() if why},
    }


@api("GET", "/openapi.json", ["application/json"], needs="members")
async def get_openapi_document(_call: Call) -> Json:
    """Get this description of the API."""
    return _document()


@cache
def _document() -> Json:
    from gateway.http.api.resources import OPERATIONS  # which this module is a part of

    return document(OPERATIONS)


def _link(condition: Condition) -> Json:
    return {"state": condition.state, "why": condition.why and condition.why.render()}
