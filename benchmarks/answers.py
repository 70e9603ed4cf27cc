"""How often a report without a model holds the answer early, and how often it rightly says there is none.

    python -m benchmarks.answers [--sample N] [--folder] [SET ...]

Each set's paragraphs become a library, a file each, and every question is a whole balanced run on it.
"""

import argparse
import asyncio
import html
import json
import random
import re
import string
import tempfile
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from acquisition.extraction import Extractor
from acquisition.web import open_web
from config.clock import SystemClock
from config.loading import load
from research.evaluation.scoring import opens_with
from research.job import Researcher
from research.libraries import Libraries
from research.report import Report
from research.spec import ResearchSpec, Scope
from storage.database import Database
from storage.runs.model import Failed
from tests.support.gateway import environment, footnotes
from tests.support.runs import journal_of_new_run
from tests.support.shared_data import SHARED

DATA = SHARED / "data" / "research"
SETS = ("xquad-en", "xquad-de", "xquad-ar", "xquad-zh", "hotpotqa")
SEED = 1
RUNS_AT_ONCE = 8


@dataclass(frozen=True)
class Paragraph:
    id: str
    title: str
    text: str


@dataclass(frozen=True)
class Case:
    id: str
    question: str
    answers: list[str]
    doc_ids: list[str]


@dataclass(frozen=True)
class Desk:
    scratch: Path
    database: Database
    researcher: Researcher
    reads_folders: bool

    async def shelve(self, name: str, paragraphs: Iterable[Paragraph]) -> Scope:
        (folder := self.scratch / name).mkdir()
        for each in paragraphs:
            page = f"# {_literal(html.unescape(each.title))}\n\n{_literal(each.text)}\n"
            (folder / f"{each.id}.md").write_text(page, encoding="utf-8")
        if self.reads_folders:
            return Scope(web=False, corpus=str(folder))
        ran = await footnotes(self.scratch, environment(self.scratch), "library", "add", name, folder)
        assert ran.status == 0, ran.err
        return Scope(web=False, library=name, library_version=1)

    async def ask_all(self, cases: Sequence[Case], scope: Scope) -> list[Report]:
        """Several at once, as in a busy gateway, so that their writes share commits."""
        turns = asyncio.Semaphore(RUNS_AT_ONCE)

        async def in_turn(case: Case) -> Report:
            async with turns:
                return await self._ask(case, scope)

        return await asyncio.gather(*map(in_turn, cases))

    async def _ask(self, case: Case, scope: Scope) -> Report:
        spec = ResearchSpec(question=case.question, scope=scope)
        journal = await journal_of_new_run(self.database, snapshot={"research": spec.model_dump()})
        ending = await self.researcher(journal)
        if isinstance(ending, Failed) and ending.why.reason != "no_results":
            raise SystemExit(str(ending.why.detail))
        return Report.model_validate_json(ending.result or b"")


async def measure(name: str, desk: Desk, sample: int | None) -> str:
    paragraphs = [Paragraph(**row) for row in _rows(f"{name}-docs.jsonl")]
    cases = [Case(**row) for row in _rows(f"{name}-questions.jsonl")]
    cases = random.Random(SEED).sample(cases, min(sample or len(cases), len(cases)))

    scope = await desk.shelve(name, paragraphs)
    reports = await desk.ask_all(cases, scope)
    early = [opens_with(report, [case.answers]) for case, report in zip(cases, reports, strict=True)]

    # Half of the questions at a time lose their paragraphs. Those on the same topics stay.
    lost_ids = sorted({case.doc_ids[0] for case in cases})
    declined = []
    for half in (0, 1):
        asked = [case for case in cases if case.doc_ids[0] in lost_ids[half::2]]
        gone = {each for case in asked for each in case.doc_ids}
        scope = await desk.shelve(f"{name}-{half}", (each for each in paragraphs if each.id not in gone))
        declined += [not report.answered for report in await desk.ask_all(asked, scope)]

    shares = (early, [not report.answered for report in reports], declined)
    return f"| {name} | {len(cases)} | {' | '.join(f'{fmean(each):.1%}' for each in shares)} |"


@asynccontextmanager
async def open_desk(scratch: Path, *, reads_folders: bool) -> AsyncIterator[Desk]:
    clock, configuration = SystemClock(), load(environment(scratch), scratch)
    configuration.home.mkdir()
    async with (
        Database.open(configuration.database_location, clock) as database,
        Extractor() as extractor,
        open_web(configuration.settings, database, clock, extractor) as web,
    ):
        libraries = Libraries(database, configuration.home)
        researcher = Researcher(web.searcher, web.fetcher, extractor, clock, libraries=libraries)
        yield Desk(scratch, database, researcher, reads_folders)


async def main(names: Sequence[str], sample: int | None, *, reads_folders: bool) -> None:
    print("| Set | Questions | Answer in five sentences | Declined, answerable | Declined, unanswerable |")
    print("|---|---|---|---|---|")
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            async with open_desk(Path(scratch), reads_folders=reads_folders) as desk:
                print(await measure(name, desk, sample), flush=True)


def _rows(file: str) -> list[dict]:
    with (DATA / file).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _literal(text: str) -> str:
    """As Markdown that reads back unchanged."""
    return re.sub(f"[{re.escape(string.punctuation)}]", r"\\\g<0>", " ".join(text.split()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="*", default=SETS, help=", ".join(SETS))
    parser.add_argument("--sample", type=int, metavar="N", help="a seeded sample of each set's questions")
    parser.add_argument("--folder", action="store_true", help="read each set as a folder, not as a library")
    arguments = parser.parse_args()
    if not DATA.is_dir():
        parser.error("this needs the public data in ../shared/data/research")
    asyncio.run(main(arguments.sets, arguments.sample, reads_folders=arguments.folder))
