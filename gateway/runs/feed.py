"""A run's events as they happen, for any number of followers. One task asks the database for them all.

Events are stored first and numbered without gaps, so a follower needs only the number of its last one.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

import structlog

from config.ids import RunId
from storage.database import Database, StorageFailed
from storage.runs import events
from storage.runs.events import RUNS_CHANGED, Event
from storage.runs.model import ENDED, PARKED
from storage.transactions import Reader

QUIET_SECONDS = 15.0
RECHECK_SECONDS = 2.0
_REST_SECONDS = 0.05  # between looks, so that a busy gateway's changes are fetched in batches
_AT_REST = (*ENDED, *PARKED)

log = structlog.get_logger()


class Permit(Hashable, Protocol):
    """Why someone may go on following, such as a `Bearer`. Equal ones are checked once."""

    def holds(self, reader: Reader) -> bool: ...


@dataclass(eq=False)
class _Follower:
    run_id: RunId
    seen: int
    permit: Permit | None
    news: asyncio.Queue[list[Event] | None] = field(default_factory=asyncio.Queue)
    """None ends it."""


class Feed:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._followers: set[_Follower] = set()
        self._looking: asyncio.Task[None] | None = None

    @property
    def follower_count(self) -> int:
        return len(self._followers)

    async def follow(
        self, run_id: RunId, after: int = 0, permit: Permit | None = None
    ) -> AsyncGenerator[list[Event], None]:
        """The events past number `after`, in batches, with an empty one after each quiet spell.

        It ends when the run has ended or waits for a person, or the permit no longer holds.
        Use it under `contextlib.aclosing`.
        """
        self._followers.add(follower := _Follower(run_id, after, permit))
        self._looking = self._looking or asyncio.create_task(self._keep_looking())
        self._database.wakeups.announce([RUNS_CHANGED])
        try:
            while (batch := await _next(follower.news)) is not None:
                yield batch
        finally:
            self._followers.discard(follower)

    async def close(self) -> None:
        self._end(self._followers)
        if self._looking:
            self._looking.cancel()
            await asyncio.wait([self._looking])

    async def _keep_looking(self) -> None:
        now, checked_at = asyncio.get_running_loop().time, 0.0
        try:
            with self._database.wakeups.listen(RUNS_CHANGED) as listener:
                while self._followers:
                    # While the database is away the followers wait, and lose nothing.
                    with suppress(StorageFailed):
                        if now() - checked_at >= RECHECK_SECONDS:
                            await self._check_permits()
                            checked_at = now()
                        await self._look()
                    await asyncio.sleep(_REST_SECONDS)
                    await listener.wait()
        except Exception:
            log.exception("the feed of events failed")
            self._end(self._followers)
        finally:
            self._looking = None

    async def _check_permits(self) -> None:
        permits = {each.permit for each in self._followers if each.permit}
        lapsed = await self._database.read(
            lambda reader: {each for each in permits if not each.holds(reader)}
        )
        self._end(each for each in self._followers if each.permit in lapsed)

    async def _look(self) -> None:
        by_run: defaultdict[RunId, list[_Follower]] = defaultdict(list)
        for follower in self._followers:
            by_run[follower.run_id].append(follower)
        seen = {run_id: min(each.seen for each in followers) for run_id, followers in by_run.items()}
        news, going_on = await self._database.read(_news, seen)
        for run_id, followers in by_run.items():
            for follower in followers:
                if unseen := [event for event in news[run_id] if event.number > follower.seen]:
                    follower.seen = unseen[-1].number
                    follower.news.put_nowait(unseen)
            if run_id not in going_on:
                self._end(followers)

    def _end(self, followers: Iterable[_Follower]) -> None:
        for follower in list(followers):
            self._followers.discard(follower)
            follower.news.put_nowait(None)


async def _next(news: asyncio.Queue[list[Event] | None]) -> list[Event] | None:
    try:
        async with asyncio.timeout(QUIET_SECONDS):
            return await news.get()
    except TimeoutError:
        return []


def _news(reader: Reader, seen: Mapping[RunId, int]) -> tuple[defaultdict[RunId, list[Event]], set[RunId]]:
    """Each run's events past its number, and the runs that will have more without anyone's word."""
    # The status is read first: a run that was at rest by then has all its events in what is read next.
    standing = events.standing(reader, seen)
    behind = {each.id: seen[each.id] for each in standing if each.latest > seen[each.id]}
    news: defaultdict[RunId, list[Event]] = defaultdict(list)
    for event in events.after_each(reader, behind):
        news[event.run_id].append(event)
    return news, {each.id for each in standing if each.status not in _AT_REST}
