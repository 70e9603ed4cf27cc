"""Platforms that are down, and routes that nothing has got through to for minutes."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from functools import partial

from sqlalchemy import select

from adapters.port import Adapter
from config.clock import Clock
from config.phrases import say
from notifications.alerts import Alerts, Notice, ledger, mishaps
from notifications.model import State
from notifications.monitor.lookouts import Change, while_it_lasts
from notifications.tables import deliveries
from storage.transactions import Reader

BRIEF_OUTAGE_SECONDS = 30
UNREACHABLE_AFTER = timedelta(minutes=5)


class Outages:
    def __init__(self, adapters: Mapping[str, Adapter], clock: Clock) -> None:
        self._adapters = adapters
        self._clock = clock
        self._down_since: dict[str, float] = {}

    def __call__(self, reader: Reader, alerts: Alerts) -> Iterator[Change]:
        now = self._clock.monotonic()
        for platform, adapter in self._adapters.items():
            health, episode, name = adapter.health(), f"adapter:{platform}", platform.title()
            down = [each for each in (health.inbound, health.outbound) if each.state == "down"]
            if down and now - self._down_since.setdefault(platform, now) >= BRIEF_OUTAGE_SECONDS:
                reasons = tuple(each.why for each in down if each.why)[:1]
                warning = Notice("adapter.down", say("alert.adapter_down", platform=name), reasons)
                yield from while_it_lasts(reader, alerts, episode, warning)
            elif not down and health.inbound.state == "up":
                self._down_since.pop(platform, None)
                recovery = Notice("adapter.recovered", say("alert.adapter_recovered", platform=name))
                yield from while_it_lasts(reader, alerts, episode, None, recovery)


def unreachable(reader: Reader, alerts: Alerts) -> Iterator[Change]:
    """A chat's first letter holds up those of every route. All are still retried, and fall back meanwhile."""
    column, routes = deliveries.c, {route.name: route for route in alerts.router.book.all(reader)}
    failing = ledger.open_episodes(reader, "route")
    if removed := failing - set(map(mishaps.failing_episode, routes)):
        yield partial(alerts.end_episodes, episodes=removed)
    blocked = select(column.destination_id, column.detail).where(
        column.set_back_at <= reader.now - UNREACHABLE_AFTER
    )
    for head in reader.all(blocked):
        is_released = column.held_until.is_(None) | (column.held_until <= reader.now)
        waiting = (
            (column.state == State.REQUESTED) & (column.destination_id == head.destination_id) & is_released
        )
        for name in sorted(routes.keys() & reader.values(select(column.route).where(waiting).distinct())):
            route, its_own = routes[name], waiting & (column.route == name)
            if mishaps.failing_episode(name) not in failing:
                yield partial(mishaps.raise_failing, sender=alerts.sender, route=route, why=head.detail)
            if route.fallback in routes and ledger.behind(reader, its_own, ledger.not_yet_on(route.fallback)):
                yield partial(mishaps.hand_over, sender=alerts.sender, route=route, which=its_own)
