"""The routes of the file, and beside them those that admins have stored."""

import json
from functools import lru_cache

from sqlalchemy import select

from config.errors import Conflict, NotFound
from config.phrases import say
from config.settings.alerts import Hook, Route, follow_fallbacks, plain_name
from config.spelling import suggestion
from notifications.tables import routes
from storage.transactions import Reader, Transaction

MOST_ROUTES = 200
_STORED = select(routes.c.options).order_by(routes.c.name)


class RouteBook:
    def __init__(self, in_file: tuple[Route, ...]) -> None:
        self._in_file = {route.name: route for route in in_file}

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
        options = route.model_dump(mode="json")
        if isinstance(route.to, Hook):
            options["to"] = f"{route.to.platform}:{route.to.url}"
        tx.insert(routes, name=route.name, options=json.dumps(options))

    def remove(self, tx: Transaction, route: Route) -> None:
        if self.is_in_file(route):
            raise Conflict(say("routes.in_file", name=route.name), code="read_only")
        if leaning := [each.name for each in self.all(tx) if each.fallback == route.name]:
            raise Conflict(say("routes.is_a_fallback", name=route.name, other=leaning[0]))
        tx.execute(routes.delete().where(routes.c.name == route.name))


@lru_cache(maxsize=MOST_ROUTES)  # every alert reads them all, and a time zone is slow to check
def _parsed(options: str) -> Route:
    return Route.model_validate_json(options)
