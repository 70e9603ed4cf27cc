"""The size of an installation, ten times the input, and 1,000 runs. docs/performance.md has the method.

python -m benchmarks.scale [installation] [sources] [library] [memory]
"""

import argparse
import asyncio
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.library import QUERIES, SITE, cpu_of_children
from benchmarks.peer.measuring import measure
from benchmarks.peer.model import Script
from benchmarks.peer.stage import Stage
from benchmarks.peer.subjects import DEEP_QUESTION
from benchmarks.peer.tools import ROOT, Footnotes
from tests.fakes.models.sensible import sensible
from tests.support.gateway import environment, footnotes

MOST_MEGABYTES = 300
MOST_HELP_SECONDS = 0.3
MOST_GROWTH = 11
RUNS, RUNS_IN_A_BATCH, RUNS_AT_ONCE = 1000, 100, 4
FLAT = 1.05
_TITLE = re.compile(r"<title>(.*?)</title>")


async def installation(folder: Path) -> bool:
    uv = shutil.which("uv") or ROOT / ".uv" / "bin" / "uv"
    call = partial(asyncio.to_thread, subprocess.run, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    await call([uv, "venv", "--quiet", "--python", sys.executable, folder / "venv"])
    into = ["--python", folder / "venv", "--link-mode=copy"]
    await call([uv, "pip", "install", "--quiet", *into, "-c", "requirements.lock", "."])
    megabytes, packages = _megabytes(folder), _packages(folder)
    print(f"Installation by uv: {packages} packages, {megabytes:.0f} MB on disk (target {MOST_MEGABYTES})")
    await call([sys.executable, "-m", "compileall", "-qq", folder / "venv" / "lib"], check=False)
    print(f"  with every module compiled, as pip leaves it: {_megabytes(folder):.0f} MB")
    seconds, busy = [], []
    for _ in range(11):
        started = time.monotonic()
        busy.append((await cpu_of_children(call([folder / "venv" / "bin" / "footnotes", "--help"])))[1])
        seconds.append(time.monotonic() - started)
    print(f"--help: {median(seconds):.2f} s (target {MOST_HELP_SECONDS}), {median(busy):.2f} s of CPU")
    return megabytes < MOST_MEGABYTES and median(seconds) < MOST_HELP_SECONDS


def _packages(folder: Path) -> int:
    return len([*folder.glob("venv/lib/*/site-packages/*.dist-info")])


def _megabytes(folder: Path) -> float:
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*")) / 1e6


async def sources(folder: Path) -> bool:
    async with Stage().open() as stage, Footnotes.running(folder, stage) as gateway:
        _, few, many = [
            await measure(
                stage, Script(DEEP_QUESTION), gateway.process, partial(gateway.report, DEEP_QUESTION, pages)
            )
            for pages in (10, 10, 100)
        ]
    print(f"A deep report on {few.pages} pages, and on {many.pages}:")
    return all([_grew("wall", few.seconds, many.seconds), _grew("CPU", few.cpu_seconds, many.cpu_seconds)])


async def library(folder: Path) -> bool:
    """What a library of one page costs is the command's start, and is taken off."""
    pages = sorted(SITE.glob("*.html"))[::3]
    start, few, many = [
        await _build_and_ask(folder / name, some, copies)
        for name, some, copies in (("start", pages[:1], 1), ("few", pages, 1), ("many", pages, 10))
    ]
    print(f"A library of {len(pages)} pages, and of {len(pages) * 10}, in CPU time:")
    return all([_grew("build", few[0] - start[0], many[0] - start[0]), _grew("question", few[1], many[1])])


async def _build_and_ask(folder: Path, pages: list[Path], copies: int) -> list[float]:
    """Each copy of a page has a line of its own, so none is a duplicate."""
    (files := folder / "files").mkdir(parents=True)
    for number in range(copies):
        line = b"<p>This paragraph is only in copy number %d of this page of the manual.</p>" % number
        for page in pages:
            (files / f"{number}-{page.name}").write_bytes(page.read_bytes().replace(b"<p>", line + b"<p>", 1))
    spent = []
    for arguments in (("library", "add", "pages", files), ("research", QUERIES[1], "--library", "pages")):
        ran, seconds = await cpu_of_children(
            footnotes(folder, environment(folder), *arguments, installed=True)
        )
        assert ran.status == 0 or len(pages) == 1, ran.err
        spent.append(seconds)
    return spent


async def memory(folder: Path) -> bool:
    """Brief runs with a model, on one page of the C interface each. Each batch reads a new web."""
    titles = [_TITLE.search(page.read_text())[1] for page in sorted(SITE.glob("c3ref/*.html"))]
    questions, resident, endings = cycle(f"What about: {title}?" for title in titles), [], Counter()
    async with Stage(delays=False).open() as stage, Footnotes.running(folder, stage) as gateway:
        stage.model.script = sensible

        async def ask(count: int) -> None:
            for question in islice(questions, count):
                endings[(await gateway.run(question=question, depth="brief", max_sources=1))["status"]] += 1

        for _ in range(RUNS // RUNS_IN_A_BATCH):
            async with stage.new_web():
                await asyncio.gather(*(ask(RUNS_IN_A_BATCH // RUNS_AT_ONCE) for _ in range(RUNS_AT_ONCE)))
            resident.append(gateway.process.memory_info().rss / 2**20)
            print(f"After {endings.total()} runs: {resident[-1]:.0f} MiB resident", flush=True)
    growth = max(resident[-3:]) / max(resident[:3])
    print(f"  the last three are {growth:.2f} times the first three (target {FLAT}); {dict(endings)}")
    return growth <= FLAT


def _grew(what: str, few: float, many: float) -> bool:
    print(f"  {what}: {few:.2f} s and {many:.2f} s, {many / few:.1f} times (target {MOST_GROWTH})")
    return many <= MOST_GROWTH * few


PARTS = {part.__name__: part for part in (installation, sources, library, memory)}


def _is_met(name: str) -> bool:
    with TemporaryDirectory() as scratch:
        return asyncio.run(PARTS[name](Path(scratch)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    names = parser.parse_args().parts or [*PARTS]
    if unknown := set(names) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    met = [_is_met(name) for name in names]
    sys.exit(not all(met))
