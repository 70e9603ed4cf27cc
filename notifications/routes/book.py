"""The routes of the file, and beside them those that admins have stored."""

import json
from dataclasses import replace
from functools import lru_cache

from sqlalchemy import select

from config.addresses import TERMINAL, Address
from config.errors import Conflict, NotFound
from config.hooks import HOOKS, Hook
from config.phrases import say
from config.settings.alerts import Route, follow_fallbacks, plain_name
from config.spelling import suggestion
from notifications.tables import routes
from storage.safe import Safe
from storage.transactions import Reader, Transaction

MOST_ROUTES = 200
_STORED = select(routes.c.options).order_by(routes.c.name)


class RouteBook:
    def __init__(self, in_file: tuple[Route, ...], safe: Safe | None = None) -> None:
        """Without a safe, only the file's routes can lead to a URL."""
        self._in_file = {route.name: route for route in in_file}
        self._safe = safe

    def all(self, reader: Reader) -> list[Route]:
        """Read anew each time, so that a change applies at once in every process. The file wins a name."""
        stored = map(_parsed, reader.values(_STORED))
        return [*self._in_file.values(), *(route for route in stored if route.name not in self._in_file)]

    def is_in_file(self, route: Route) -> bool:
        return route.name in self._in_file

    def find(self, reader: Reader, name: str | None) -> Route | None:
        return next((route for route in self.all(reader) if route.name == name), None)

    def get(self, reader: Reader, typed: str) -> Route:
        known = {route.name: route for route in self.all(reader)}
        lowered, typed = {name.lower(): route for name, route in known.items()}, plain_name(typed)
        if route := known.get(typed) or lowered.get(typed.lower()):
            return route
        mend = suggestion(typed, known) if known else say("routes.none_yet")
        raise NotFound(say("routes.no_such_route", typed=typed[:64], mend=mend))

    def hook_at(self, reader: Reader, address: Address) -> Hook | None:
        """With its URL, which a stored route has only from here. Raises `CannotOpen`."""
        for route in self.all(reader):
            if isinstance(hook := route.to, Hook) and str(hook) == str(address):
                url = hook.url or (self._safe and self._safe.get(reader, url_label(route.name)))
                return replace(hook, url=url) if url else None
        return None

    def add(self, tx: Transaction, route: Route) -> None:
        known = self.all(tx)
        if len(known) >= MOST_ROUTES:
            raise Conflict(say("routes.too_many", most=MOST_ROUTES))
        if any(each.name.lower() == route.name.lower() for each in known):
            raise Conflict(say("routes.name_taken", name=route.name))
        names = {each.name for each in (*known, route)}
        # Another stored route may name a fallback that has since left the file.
        fallbacks = {each.name: each.fallback if each.fallback in names else None for each in known}
        follow_fallbacks(route.name, fallbacks | {route.name: route.fallback})
        _store(tx, route, self._safe)

    def remove(self, tx: Transaction, route: Route) -> None:
        if self.is_in_file(route):
            raise Conflict(say("routes.in_file", name=route.name), code="read_only")
        if leaning := [each.name for each in self.all(tx) if each.fallback == route.name]:
            raise Conflict(say("routes.is_a_fallback", name=route.name, other=leaning[0]))
        tx.execute(routes.delete().where(routes.c.name == route.name))
        if self._safe:
            self._safe.drop(tx, url_label(route.name))


def url_label(route: str) -> str:
    return f"route:{route}"


def has_readable_urls(reader: Reader) -> bool:
    """Releases before the safe kept a URL in its route's row."""
    return bool(_with_readable_urls(reader))


def seal_readable_urls(tx: Transaction, safe: Safe) -> None:
    for route in _with_readable_urls(tx):
        _store(tx, route, safe)


def _with_readable_urls(reader: Reader) -> list[Route]:
    stored = map(_parsed, reader.values(_STORED))
    return [route for route in stored if isinstance(route.to, Hook) and route.to.url]


def _store(tx: Transaction, route: Route, safe: Safe | None) -> None:
    if isinstance(route.to, Hook):
        assert safe
        safe.put(tx, url_label(route.name), route.to.url)
    tx.upsert(routes, {"name": route.name}, options=route.model_dump_json())


@lru_cache(maxsize=MOST_ROUTES)  # every alert reads them all, and a time zone is slow to check
def _parsed(options: str) -> Route:
    fields = json.loads(options)
    kind, _, name = fields["to"].partition(":")
    if kind in HOOKS and "://" not in name:
        return Route.model_validate(fields | {"to": TERMINAL}).model_copy(update={"to": Hook(kind, name)})
    return Route.model_validate(fields)
