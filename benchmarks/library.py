"""What a library of a real site costs to build, refresh and search. docs/libraries.md has the method.

python -m benchmarks.library [--copies N]
"""

import argparse
import asyncio
import gc
import hashlib
import json
import resource
import sys
import time
from collections.abc import Awaitable
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from aiohttp import web

from acquisition.documents import Block
from config.clock import SystemClock
from config.loading import load
from research.libraries import Libraries, queries, versions
from research.libraries.draft import Draft
from research.libraries.model import Harvest, Origin, Target
from storage.database import Database
from tests.fakes.site import Site
from tests.support.gateway import environment, footnotes
from tests.support.runs import journal_of_new_run

T = TypeVar("T")

SITE = Path("/usr/share/doc/sqlite3")
PAGES = sorted(f"/{path.relative_to(SITE)}" for path in SITE.rglob("*.html"))
BASELINE = """
import pathlib, sys, trafilatura
for path in pathlib.Path(sys.argv[1]).rglob("*.html"):
    trafilatura.extract(path.read_bytes())
"""
QUERIES = (
    "What is the maximum size of a database?",
    "How does a checkpoint work in WAL mode?",
    "sqlite3_prepare_v2",
    "Are foreign keys enforced by default?",
    "difference between VACUUM and auto_vacuum",
    "How are NULL values sorted in an index?",
    "json_extract path syntax",
    "When is a rollback journal deleted?",
    "full-text search tokenizer options",
    "select",
)


class Documentation(Site):
    """The site as a web server gives it: with a sitemap and ETags."""

    bodies_sent = 0

    def publish(self) -> None:
        listed = "".join(f"<url><loc>{self.url(page)}</loc></url>" for page in PAGES)
        self.serve("/sitemap.xml", f"<urlset>{listed}</urlset>", headers={"Content-Type": "application/xml"})
        for page in PAGES:
            self.route(page, self._page)

    async def _page(self, request: web.Request) -> web.Response:
        body = (SITE / request.path[1:]).read_bytes()
        tag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        if request.headers.get("If-None-Match") == tag:
            return web.Response(status=304)
        self.bodies_sent += 1
        return web.Response(body=body, content_type="text/html", headers={"ETag": tag})


async def cpu_of_children(work: Awaitable[T]) -> tuple[T, float]:
    """Of every process that ends meanwhile, and of those that it waited for."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = await work
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    assert seconds > 0.1, "the work was not done by a child of this process"
    return result, seconds


async def trafilatura() -> None:
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", BASELINE, SITE)
    assert await process.wait() == 0


async def library(folder: Path, *arguments: object) -> dict[str, Any]:
    ran = await footnotes(folder, environment(folder), "library", *arguments, "--json", installed=True)
    assert ran.status == 0, ran.err
    return dict(json.loads(ran.out))


async def build_and_refresh(folder: Path) -> list[bool]:
    _, baseline = await cpu_of_children(trafilatura())
    async with Documentation(SITE) as site:
        site.publish()
        adding = library(folder, "add", "site", site.url("/index.html"), "--delay-ms", 0)
        added, spent = await cpu_of_children(adding)
        sent, site.bodies_sent = site.bodies_sent, 0
        refreshed, refresh_spent = await cpu_of_children(library(folder, "refresh", "site"))
    print(f"Default trafilatura on {len(PAGES)} pages: {baseline:.1f} s of CPU")
    print(f"Build: {sent} pages sent, {added['files']} files, {len(added['skipped'])} addresses not read")
    print(f"  {spent:.1f} s of CPU, {spent / baseline:.2f} times the baseline (target 1.3)")
    print(f"Refresh: {site.bodies_sent} page bodies (target 0), {refresh_spent:.1f} s of CPU")
    return [spent <= 1.3 * baseline, site.bodies_sent == 0 and refreshed["version"] == added["version"]]


async def multiply(database: Database, libraries: Libraries, copies: int) -> None:
    """A library named `copies`. Each copy of a page has a line of its own, so none is a duplicate."""
    journal = await journal_of_new_run(database)
    draft = Draft(database, journal, "copies", versions.ALLOWANCE)
    origin = Origin(kind="upload", location="copies", label="copies")
    for file in await database.read(queries.files_in, "site", 1):
        [document] = await libraries.documents([file])
        for number in range(copies):
            blocks = (*document.blocks, Block("paragraph", f"This is copy {number}."))
            await draft.add(origin, f"{number}/{file.name}", replace(document, blocks=blocks))
    await draft.flush()
    target = Target(name="copies", creator="cli:operator", project="default")
    await database.write(
        versions.commit, journal.run.id, target, [Harvest(origin=origin)], versions.ALLOWANCE
    )
    await libraries.edition("copies", 1)


async def search(libraries: Libraries, name: str, target_ms: int) -> bool:
    started = time.process_time()
    edition = await libraries.edition(name, 1)
    loading, times = time.process_time() - started, []
    for query in QUERIES * 3:
        started = time.process_time()
        assert await libraries.search(name, 1, query, 5)
        times.append(1000 * (time.process_time() - started))
    print(f"Search of {len(edition.files)} files: median {median(times):.0f} ms, slowest {max(times):.0f} ms")
    print(f"  (target {target_ms}); loading the index once took {1000 * loading:.0f} ms")
    return max(times) < target_ms


async def main(copies: int) -> bool:
    gc.freeze()  # as the product does once it has started
    with TemporaryDirectory() as scratch:
        met = await build_and_refresh(Path(scratch))
        configuration = load(environment(Path(scratch)), Path(scratch))
        async with Database.open(configuration.database_location, SystemClock()) as database:
            await multiply(database, Libraries(database, configuration.home), copies)
            for name, target_ms in (("site", 50), ("copies", 200)):
                met.append(await search(Libraries(database, configuration.home), name, target_ms))
    return all(met)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=10, help="the size of the larger library")
    sys.exit(not asyncio.run(main(parser.parse_args().copies)))
