"""What one report costs: by the clock, in a tool's whole tree of processes, and in the fakes' log."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

from benchmarks.peer.model import CHECKING, Script, inventions_in
from benchmarks.peer.stage import Call, Stage, critical_path

_SAMPLE_SECONDS = 0.25


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    mebibytes: float
    words: int
    inventions: int
    calls: list[Call]

    @property
    def critical_seconds(self) -> float:
        return critical_path(self.calls)

    @property
    def pages(self) -> int:
        return sum(call.kind == "page" for call in self.calls)

    @property
    def page_kilobytes(self) -> float:
        return sum(call.size for call in self.calls if call.kind == "page") / 1000

    @property
    def model_calls(self) -> int:
        return len(self.prompts)

    @property
    def prompt_characters(self) -> int:
        return sum(call.size for call in self.prompts if call.kind not in CHECKING)

    @property
    def checking_characters(self) -> int:
        return sum(call.size for call in self.prompts if call.kind in CHECKING)

    @property
    def prompts(self) -> list[Call]:
        return [call for call in self.calls if call.kind not in ("search", "robots", "page")]


async def measure(
    stage: Stage, script: Script, process: psutil.Process, report: Callable[[], Awaitable[str]]
) -> Cost:
    stage.model.script = script
    samples = []

    async def sample() -> None:
        while True:
            await asyncio.sleep(_SAMPLE_SECONDS)
            samples.append(resident_mebibytes(process))

    async with stage.new_web():
        sampling = asyncio.create_task(sample())
        busy_before, started = cpu_seconds(process), time.monotonic()
        try:
            body = await report()
        finally:
            sampling.cancel()
        seconds, busy = time.monotonic() - started, cpu_seconds(process) - busy_before
    mebibytes = max([resident_mebibytes(process), *samples])
    return Cost(seconds, busy, mebibytes, _words(body), inventions_in(body), [*stage.log])


def _words(body: str) -> int:
    return len(re.split("## (?:Limitations|References)", body)[0].split())


def cpu_seconds(process: psutil.Process) -> float:
    """With that of its descendants, living or ended."""
    return _over_the_tree(process, lambda each: sum(each.cpu_times()[:4]))


def resident_mebibytes(process: psutil.Process) -> float:
    return _over_the_tree(process, lambda each: each.memory_info().rss) / 2**20


def _over_the_tree(process: psutil.Process, figure: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += figure(each)
    return total
