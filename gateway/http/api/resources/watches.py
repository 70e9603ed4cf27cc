"""Watches of sites and topics."""

from datetime import datetime

from config.clock import iso
from gateway.http.api.call import Call
from gateway.http.api.operation import Json, Operations
from gateway.http.api.reading import Paging
from gateway.http.api.replies import Page
from gateway.shapes import Reply
from gateway.watches import making, model
from gateway.watches.making import SiteWatchRequest, TopicWatchRequest
from gateway.watches.outcomes import chat_of
from storage.transactions import Reader, Transaction

api = Operations("watches", needs="members")


class Watch(Reply):
    id: str
    kind: model.Kind
    subject: str
    """A site's address, a question, or a run's id."""
    creator: str
    to: str
    """The chat that is told of changes."""
    schedule: str | None
    paused: bool
    run: str | None
    """Its check that is under way, or the run that it follows."""
    failures: int
    """In a row."""
    last_error: str | None
    coverage: str | None
    created_at: datetime
    checked_at: datetime | None
    due_at: datetime | None


@api("GET", "/watches", Page[Watch])
async def list_watches(call: Call, query: Paging) -> Json:
    """List the caller's watches, or for an admin everyone's."""

    def listed(reader: Reader) -> Json:
        page = query.page(making.visible_to(reader, call.person))
        return page | {"items": [_as_json(reader, each) for each in page["items"]]}

    return await call.database.read(listed)


@api(
    "POST",
    "/watches",
    Watch,
    status=201,
    keyed=True,
    example={"url": "https://docs.example/news/", "every": "6h", "to": "terminal"},
)
async def make_watch(call: Call, body: SiteWatchRequest | TopicWatchRequest) -> Json:
    """Watch a site or a topic.

    `every` is a schedule as it is typed in chat, such as `6h` or `Monday at 9am`.
    """
    return await call.once(lambda tx: _as_json(tx, making.make(tx, call.starter, body)))


@api("GET", "/watches/{id}", Watch)
async def get_watch(call: Call, id: str) -> Json:
    """Read a watch."""
    return await call.database.read(lambda r: _as_json(r, making.visible_watch(r, call.person, id)))


@api("POST", "/watches/{id}/resume", Watch)
async def resume_watch(call: Call, id: str) -> Json:
    """Go on with a watch that was paused."""

    def resume(tx: Transaction) -> Json:
        watch = making.visible_watch(tx, call.person, id)
        return _as_json(tx, call.services.watches.resume(tx, watch, call.person))

    return await call.database.write(resume)


@api("DELETE", "/watches/{id}")
async def stop_watch(call: Call, id: str) -> None:
    """Stop a watch."""
    await call.database.write(
        lambda tx: call.services.watches.stop(tx, making.visible_watch(tx, call.person, id), call.person)
    )


def _as_json(reader: Reader, watch: model.Watch) -> Json:
    return {
        "id": watch.id,
        "kind": watch.kind,
        "subject": watch.subject,
        "creator": str(watch.creator.account),
        "to": str(chat_of(reader, watch)),
        "schedule": watch.schedule and watch.schedule.phrase.render(),
        "paused": bool(watch.schedule and watch.due_at is None),
        "run": watch.run_id,
        "failures": watch.failures,
        "last_error": watch.last_error and watch.last_error.render(),
        "coverage": watch.coverage and watch.coverage.render(),
        "created_at": iso(watch.created_at),
        "checked_at": iso(watch.checked_at),
        "due_at": iso(watch.due_at),
    }
