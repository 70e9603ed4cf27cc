"""The turns of a conversation, and the two sources that it must read whatever its model does."""

from config.phrases import say
from research.bench.workbench import Workbench
from research.crew.examiner import Finding
from research.crew.words import one_line, unlinked
from research.models import ModelFailed, Passage
from research.stages.gathering import Gathered
from research.talk.addresses import Address
from research.talk.moves import TOOLS, Move
from research.talk.tools import Tools
from storage.runs.model import Shortfall

MOST_TURNS = 8
FEWEST_SOURCES = 2

_MOST_TRIES = 8  # of pages that are read for the model, when it has read too few
_ADDRESSES_OF_A_KIND = 10
_LONGEST_NOTE = 160
_SHARE_OF_THE_LAST_RESULT = 0.4
_ORIGINS = {"asker": "the asker's link", "result": "search result", "link": "link"}


class Loop:
    def __init__(self, bench: Workbench, tools: Tools) -> None:
        self._bench = bench
        self._tools = tools
        self._needed = min(FEWEST_SOURCES, bench.brief.source_limit)
        self._history: list[str] = []
        self._last_result = ""

    async def gather(self) -> Gathered:
        steps, registry, tools = self._bench.steps, self._bench.registry, self._tools
        try:
            in_time = await steps.in_time(self._look_things_up())
        finally:
            await registry.stop()
        steps.end(say("talk.verdict", turns=len(self._history)))
        cut_short = None if in_time else Shortfall("time_limit", steps.overtime)
        if not cut_short and 0 < len(registry.pages) < self._needed:
            cut_short = Shortfall("too_few_sources", say("talk.one_source"))
        return Gathered(
            queries=tuple(tools.queries.values()),
            readings=tuple(registry.readings),
            stages=tuple(steps.stages),
            findings=(Finding(self._bench.brief.question, tools.quotes, "passed"),) if tools.quotes else (),
            cut_short=cut_short,
        )

    async def _look_things_up(self) -> bool:
        """The question itself is searched for first, before anything private can have been read."""
        steps = self._bench.steps
        await self._tools.search(unlinked(self._bench.brief.spec.question))
        steps.end()
        await steps.begin("reading")
        while len(self._history) < MOST_TURNS and (move := await self._next_move()):
            if move.tool == "conclude" and self._may_conclude:
                break
            self._last_result = (
                "Read two sources first." if move.tool == "conclude" else await self._tools.use(move)
            )
            self._history.append(
                one_line(f"{move.tool} {move.id} {move.text}: {self._last_result}")[:_LONGEST_NOTE]
            )
        await self._read_what_is_owed()
        return True

    @property
    def _may_conclude(self) -> bool:
        """A model that insists is let go, and the reading is done for it."""
        was_told = any(each.startswith("conclude") for each in self._history)
        return len(self._tools.sources) >= self._needed or was_told or not self._tools.unread

    async def _next_move(self) -> Move | None:
        counsel, turn = self._bench.counsel, len(self._history) + 1
        if not counsel.has("executor"):
            return None
        task = f"{self._bench.brief.as_asked}\nThis is turn {turn} of at most {MOST_TURNS}. {TOOLS}"
        answer = await counsel.consult(f"turn/{turn}", "executor", task, self._view(), Move)
        if isinstance(answer, ModelFailed):
            counsel.do_without(answer.detail, say("talk.read_by_rules"))
            return None
        return answer.value

    def _view(self) -> list[Passage]:
        """All of it may come from pages, so none of it goes in the task."""
        tools, room = self._tools, self._bench.counsel.room("executor")
        unread = [each for kind in _ORIGINS for each in self._latest(kind)]
        lists = {
            "your turns": self._history,
            "sources": [
                f"{name}: {page.document.title[:_LONGEST_NOTE]}" for name, page in tools.sources.items()
            ],
            "last result": [self._last_result[: int(room * _SHARE_OF_THE_LAST_RESULT)]],
            "not read yet": [
                f"{each.id} ({_ORIGINS[each.origin]}): {each.label} {each.lead.url[:_LONGEST_NOTE]}"
                for each in unread
            ],
        }
        quotes = (
            Passage("passage", " / ".join(each.context), each.calculated or each.text)
            for each in tools.quotes
        )
        return [
            *(Passage(name, "", "\n".join(lines)) for name, lines in lists.items() if any(lines)),
            *quotes,
        ]

    def _latest(self, origin: str) -> list[Address]:
        return [each for each in self._tools.unread if each.origin == origin][-_ADDRESSES_OF_A_KIND:]

    async def _read_what_is_owed(self) -> None:
        """The asker's own links, and then the best results until there are enough sources."""
        tools = self._tools
        for address in [each for each in tools.unread if each.origin == "asker"]:
            await tools.read(address)
        for _ in range(_MOST_TRIES):
            if len(tools.sources) < self._needed and tools.unread:
                await tools.read(tools.unread[0])
