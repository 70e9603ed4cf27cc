"""The pages that a crawl has found and not yet tried: each once, bounded, and with traps last."""

from collections import Counter, OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass

from acquisition.crawling.links import Link, link_to
from acquisition.crawling.model import CrawlSpec, Frozen, Shortfall
from acquisition.crawling.scope import Scope

_LEAST_ROOM = 2000
_FAMILY_GOES_LAST = 3
_ENDLESS_FAMILY = 24


@dataclass(frozen=True, slots=True)
class Entry:
    url: str
    depth: int
    goes_last: bool = False


class SavedFrontier(Frozen):
    landing: str
    tried: tuple[str, ...]
    waiting: tuple[Entry, ...]
    families: dict[str, int]


def room_for(spec: CrawlSpec) -> int:
    return max(_LEAST_ROOM, 2 * spec.max_pages)


class Frontier:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._tried: set[str] = set()
        self._first: OrderedDict[str, Entry] = OrderedDict()
        self._last: OrderedDict[str, Entry] = OrderedDict()
        self._too_deep: OrderedDict[str, Entry] = OrderedDict()
        self._promised: set[str] = set()
        self._families: Counter[str] = Counter()
        self._left_out: set[Shortfall] = set()

    @classmethod
    def restored(cls, spec: CrawlSpec, saved: SavedFrontier) -> "Frontier":
        frontier = cls(Scope.of(spec, saved.landing))
        frontier._tried.update(saved.tried)
        frontier._families.update(saved.families)
        for entry in saved.waiting:
            if (link := link_to(entry.url)) and frontier.scope.holds(link):
                frontier._queue_for(entry)[link.key] = entry
        return frontier

    def saved(self, try_again: Iterable[Entry]) -> SavedFrontier:
        waiting = (*self._first.values(), *self._last.values(), *self._too_deep.values(), *try_again)
        tried, landing = tuple(sorted(self._tried)), self.scope.landing.url
        return SavedFrontier(landing=landing, tried=tried, waiting=waiting, families=self._families)

    @property
    def queued(self) -> int:
        return len(self._first) + len(self._last)

    @property
    def too_deep(self) -> int:
        return len(self._too_deep)

    @property
    def left_out(self) -> list[Shortfall]:
        return sorted(self._left_out)

    def note_overflow(self) -> None:
        self._left_out.add("too_many_links")

    def promise(self, url: str, depth: int) -> None:
        """A page of an earlier pass, which is asked for whatever its address looks like."""
        link = link_to(url)
        if link and self.scope.holds(link) and link.key not in self._tried:
            self._first[link.key] = Entry(url, min(depth, self.scope.spec.max_depth))
            self._promised.add(link.key)
            self._families[link.family] += 1

    def offer(self, urls: Iterable[str], depth: int, found_on: str | None = None) -> None:
        parent = link_to(found_on) if found_on else None
        for link in map(link_to, urls):
            if link and link.key not in self._tried and self.scope.holds(link) and link.may_be_a_page:
                self._consider(link, depth, parent)

    def take(self) -> Entry:
        key, entry = (self._first or self._last).popitem(last=False)
        self._tried.add(key)
        return entry

    def reached(self, url: str) -> None:
        """A redirect has led here, so it needs no visit of its own."""
        if (link := link_to(url)) and link.key not in self._promised:
            self._tried.add(link.key)
            for queue in (self._first, self._last, self._too_deep):
                queue.pop(link.key, None)

    def _consider(self, link: Link, depth: int, parent: Link | None) -> None:
        for queue in (self._first, self._last, self._too_deep):
            if waiting := queue.get(link.key):
                if depth < waiting.depth:
                    nearer = Entry(waiting.url, depth, waiting.goes_last)
                    if self._queue_for(nearer) is not queue:
                        del queue[link.key]
                    self._queue_for(nearer)[link.key] = nearer
                return
        relatives = self._families[link.family]
        if parent and (link.repeats_itself or (relatives >= _ENDLESS_FAMILY and _is_endless(link, parent))):
            self._left_out.add("trap")
            return
        goes_last = parent is not None and relatives >= _FAMILY_GOES_LAST and _may_multiply(link, parent)
        entry = Entry(link.url, depth, goes_last)
        queue = self._queue_for(entry)
        if len(queue) >= room_for(self.scope.spec):
            self.note_overflow()
            return
        queue[link.key] = entry
        self._families[link.family] += 1

    def _queue_for(self, entry: Entry) -> OrderedDict[str, Entry]:
        if entry.depth > self.scope.spec.max_depth:
            return self._too_deep
        return self._last if entry.goes_last else self._first


def _may_multiply(link: Link, parent: Link) -> bool:
    return bool(link.query) or link.is_dated or link.family == parent.family


def _is_endless(link: Link, parent: Link) -> bool:
    """A calendar that leads to more dates, or a filtered list that leads to more filters."""
    return (link.is_dated and parent.is_dated) or (link.is_faceted and link.family == parent.family)
