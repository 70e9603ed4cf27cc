"""Where an event goes, and when. It only reads, so `explain` and a real alert share every decision."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, select

from config.addresses import PLATFORMS, TERMINAL, Account, Address
from config.clock import zoned_time
from config.phrases import Phrase, say, sentences
from config.settings.alerts import ADMINS, NOTIFY, REPLY, Route
from notifications.routes import matching, silences, subscriptions
from notifications.routes.book import RouteBook
from notifications.routes.silences import Silence
from notifications.tables import deliveries
from storage import destinations
from storage.runs.model import ENDED, Run, Status
from storage.transactions import Reader

# The chat in which the run was asked gets a message of its own for these.
_TOLD_AS_A_REPLY = {f"run.{status}" for status in (*ENDED, Status.WAITING, Status.INTERRUPTED)} | {
    "watch.changed"
}
_REPLIES = select(deliveries.c.event, deliveries.c.destination_id, deliveries.c.addressed_to).where(
    deliveries.c.run_id == bindparam("run"), deliveries.c.route == REPLY
)


@dataclass(frozen=True)
class Decision:
    route: Route
    skipped: Phrase | None = None
    """Why it is not sent."""
    held_until: datetime | None = None


@dataclass(frozen=True)
class Router:
    book: RouteBook
    timezone: str
    admins_of: Callable[[Reader], Sequence[Account]]
    accounts_of: Callable[[Reader, Account], Collection[str]]

    def routes_for(self, reader: Reader, event: str, run: Run | None) -> list[Route]:
        return matching.routes_for(self.book.all(reader), event, run)

    def takers(self, reader: Reader, event: str, run: Run | None) -> list[Route]:
        """The routes that match and the asker's own. A warning that matches none is for the admins."""
        routes = self.routes_for(reader, event, run)
        people = self._subscribers(reader, event, run) if run else []
        if not routes and matching.is_at_least("warning", event):
            people += self.admins(reader)
        return joined(reader, routes, people)

    def admins(self, reader: Reader) -> list[Route]:
        return direct_routes(ADMINS, self.admins_of(reader))

    def decide(self, reader: Reader, routes: Sequence[Route], event: str, run: Run | None) -> list[Decision]:
        active = silences.active(reader) if routes else []
        return [self._decision(reader, route, event, run, active) for route in routes]

    def _decision(
        self, reader: Reader, route: Route, event: str, run: Run | None, active: Sequence[Silence]
    ) -> Decision:
        if run and event in _TOLD_AS_A_REPLY and _gets_the_reply(reader, run, event, route.to):
            return Decision(route, say("receipt.second_copy"))
        for silence in active:
            if silence.covers(route.name, event, run):
                until = zoned_time(silence.ends_at, self.timezone)
                why = say("receipt.silenced", silence=silence.id, author=silence.author, until=until)
                reasons = [say("routing.reason", reason=silence.reason)] if silence.reason else []
                return Decision(route, sentences(why, *reasons))
        return Decision(route, held_until=self._held_until(reader, route))

    def _subscribers(self, reader: Reader, event: str, run: Run) -> list[Route]:
        wishes = subscriptions.among(reader, self.accounts_of(reader, run.asker))
        return direct_routes(
            NOTIFY, (who for who, wish in wishes.items() if not matching.mismatch(wish, event, run))
        )

    def _held_until(self, reader: Reader, route: Route) -> datetime | None:
        """An alert joins those that its route holds already."""
        own = matching.held_until(route, reader.now, self.timezone)
        if own is None:
            return None
        waiting = select(deliveries.c.held_until).where(
            deliveries.c.held_until > reader.now,
            deliveries.c.held_until <= own,
            deliveries.c.route == route.name,
        )
        shared: datetime | None = reader.value(waiting.limit(1))
        return shared.astimezone(own.tzinfo) if shared else own


def direct_routes(name: str, people: Iterable[Account]) -> list[Route]:
    """Admins and the asker may see a private run. Accounts of the API and the CLI have no chat."""
    in_chat = (person for person in people if person.platform in (*PLATFORMS, TERMINAL))
    places = dict.fromkeys(person.direct for person in in_chat)
    return [Route.model_construct(name=name, to=place, include_private=True) for place in places]


def joined(reader: Reader, routes: Sequence[Route], people: Sequence[Route]) -> list[Route]:
    """The routes, and each person whom nothing before them reaches."""
    everyone = list(routes)
    for person in people:
        if not any(is_same_place(reader, person.to, route.to) for route in everyone):
            everyone.append(person)
    return everyone


def is_same_place(reader: Reader, one: Address, other: Address) -> bool:
    if (one.platform, one.topic) != (other.platform, other.topic):
        return False
    if one.chat == other.chat:
        return True
    known = destinations.find(reader, one)
    return known is not None and known == destinations.find(reader, other)


def _gets_the_reply(reader: Reader, run: Run, event: str, place: Address) -> bool:
    """The run was asked there, or the chat follows it and has been posted the same news."""
    destination = destinations.find(reader, place)
    if destination is None:
        return False
    if (destination, place.topic) == (run.destination_id, run.topic):
        return True
    replies = reader.all(_REPLIES, run=run.id)
    return any(
        (row.event, row.destination_id, Address.stored(row.addressed_to).topic)
        == (event, destination, place.topic)
        for row in replies
    )
