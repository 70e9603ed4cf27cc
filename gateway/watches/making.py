"""Watches, for a door that is no chat. Such a watch still posts to one, which its maker names."""

from dataclasses import replace
from typing import Literal

from adapters.inbound import Sender
from config.addresses import PLATFORMS, TERMINAL, Address
from config.errors import Conflict, Forbidden, Invalid, NotFound
from config.phrases import say
from config.settings.section import WrittenAddress
from gateway.access.people import Person
from gateway.access.visibility import Readers
from gateway.inquiry.request import ResearchRequest
from gateway.inquiry.resolver import Asking
from gateway.runs.request import Line, Request, also
from gateway.runs.starting import Starter
from gateway.watches import store
from gateway.watches.model import Kind, Watch
from gateway.watches.outcomes import named
from gateway.watches.schedule_words import read_schedule
from gateway.watches.site import MOST_PAGES, site_check
from storage import destinations
from storage.transactions import Reader, Transaction


class Posting(Request):
    to: WrittenAddress | None = None
    """The chat that is told of changes. Unset: the caller's direct chat, which is a member's only choice."""
    private: bool = True
    """With `false`, routes are told in full while the chat is public. Only an admin's word counts."""


class SiteWatchRequest(Posting):
    kind: Literal["site"] = "site"
    url: str
    every: Line = "day"
    max_pages: int | None = also("max_pages", "pages", ge=1, le=MOST_PAGES)
    max_depth: int | None = also("max_depth", "depth", ge=0)


class TopicWatchRequest(Posting, ResearchRequest):
    kind: Literal["topic"] = "topic"  # type: ignore[assignment]
    every: Line = "week"


def visible_to(reader: Reader, person: Person) -> list[Watch]:
    """Newest first."""
    return [each for each in reversed(store.matching(reader)) if each.answers_to(person)]


def visible_watch(reader: Reader, person: Person, watch_id: str) -> Watch:
    for each in visible_to(reader, person):
        if each.id == watch_id:
            return each
    raise NotFound(say("api.no_such_watch", typed=watch_id[:40]))


def make(tx: Transaction, starter: Starter, request: SiteWatchRequest | TopicWatchRequest) -> Watch:
    if isinstance(request, SiteWatchRequest):
        return _site(tx, starter, request)
    return _topic(tx, starter, request)


def _site(tx: Transaction, starter: Starter, request: SiteWatchRequest) -> Watch:
    given = {"url": request.url, "pages": request.max_pages, "depth": request.max_depth}
    options: dict[str, object] = {name: value for name, value in given.items() if value is not None}
    url = site_check(options, starter.services.settings, "", None).crawl.url
    watch = _new(tx, starter, request, "site", url, options)
    starter.services.watches.begin(tx, watch, starter.person)
    return visible_watch(tx, starter.person, watch.id)


def _topic(tx: Transaction, starter: Starter, request: TopicWatchRequest) -> Watch:
    """Its first check is a run like any other: with the plan gate, if any, and the whole report."""
    services, person = starter.services, starter.person
    options = request.model_dump(mode="json", exclude_unset=True, exclude={"kind", "every", "to", "private"})
    watch = _new(tx, starter, request, "topic", request.question, options)
    channel = services.channels.get(tx, watch.destination_id)
    is_alone = request.to in (None, person.account.direct)
    asking = Asking(person, channel, Readers(channel.id, watch.topic, person if is_alone else None))
    inquiry = services.resolver.resolve(tx, ResearchRequest.read(options), asking)
    services.watches.add(tx, watch, person)
    new = replace(
        starter.new_run(tx, inquiry),
        destination_id=channel.id,
        topic=watch.topic,
        private=watch.private or inquiry.private,
        project=channel.project,
    )
    first = services.runs.start(tx, new)
    services.watches.follow(tx, watch, first)
    return store.change(tx, watch, run_id=first.id, due_at=watch.turn_after(tx.now))


def _new(
    tx: Transaction,
    starter: Starter,
    request: SiteWatchRequest | TopicWatchRequest,
    kind: Kind,
    subject: str,
    options: dict[str, object],
) -> Watch:
    person, chat = starter.person, _chat_for(starter.person, request.to)
    channel = starter.services.channels.get(tx, destinations.ensure(tx, chat))
    watch = Watch(
        kind=kind,
        subject=subject,
        request=options,
        schedule=read_schedule(request.every, tx.now, channel.timezone),
        creator=Sender(person.account, person.name, person.crowds),
        destination_id=channel.id,
        topic=chat.topic,
        private=request.private or not person.is_admin,
        created_at=tx.now,
    )
    if twin := starter.services.watches.twin_of(tx, watch):
        raise Conflict(say("watch.exists", named=named(twin)), code="watch_exists")
    return watch


def _chat_for(person: Person, to: Address | None) -> Address:
    """Nobody can tell from here who is in a channel, so only an admin may name one."""
    own = person.account.direct
    if to not in (None, own) and not person.is_admin:
        raise Forbidden(say("api.watch_elsewhere"))
    if (to or own).platform not in (*PLATFORMS, TERMINAL):
        raise Invalid(say("api.watch_needs_a_chat"))
    return to or own
