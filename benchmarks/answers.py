"""How often a report without a model holds the answer early, and how often it rightly says there is none.

    python -m benchmarks.answers [--all] [SET ...]

Each set's paragraphs are written to a folder, a file each, and every question is a whole balanced run on it.
"""

import argparse
import asyncio
import html
import json
import random
import re
import string
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from acquisition.extraction import Extractor
from acquisition.web import open_web
from config.clock import SystemClock
from config.settings import Settings
from research.job import Researcher
from research.report import Report
from research.spec import ResearchSpec, Scope
from storage.database import Database
from storage.runs.model import Failed
from tests.support.runs import journal_of_new_run
from tests.support.shared_data import SHARED

DATA = SHARED / "data" / "research"
SETS = ("xquad-en", "xquad-de", "xquad-ar", "xquad-zh", "hotpotqa")
SAMPLE, SEED = 60, 1
FIRST_SENTENCES = 5

Ask = Callable[[str, Path], Awaitable[Report]]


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

    def is_answered_early(self, report: Report) -> bool:
        opening = " ".join(claim.text for claim in report.claims[:FIRST_SENTENCES])
        return any(_plain(answer) in _plain(opening) for answer in self.answers)


async def measure(name: str, ask: Ask, scratch: Path, sample: int | None) -> str:
    paragraphs = [Paragraph(**row) for row in _rows(f"{name}-docs.jsonl")]
    cases = [Case(**row) for row in _rows(f"{name}-questions.jsonl")]
    cases = random.Random(SEED).sample(cases, sample or len(cases))

    folder = _folder(scratch / name, paragraphs)
    reports = [await ask(case.question, folder) for case in cases]
    early = [case.is_answered_early(report) for case, report in zip(cases, reports, strict=True)]

    # Half of the questions at a time lose their paragraphs. Those on the same topics stay.
    lost_ids = sorted({case.doc_ids[0] for case in cases})
    declined = []
    for half in (0, 1):
        asked = [case for case in cases if case.doc_ids[0] in lost_ids[half::2]]
        gone = {each for case in asked for each in case.doc_ids}
        with _hidden(folder, gone):
            declined += [not (await ask(case.question, folder)).answered for case in asked]

    shares = (early, [not report.answered for report in reports], declined)
    return f"| {name} | {len(cases)} | {' | '.join(f'{sum(each) / len(each):.1%}' for each in shares)} |"


@asynccontextmanager
async def asking(scratch: Path) -> AsyncIterator[Ask]:
    clock = SystemClock()
    no_search = Settings.model_validate({"search": {"providers": "searxng"}})
    async with (
        Database.open(scratch / "footnotes.db", clock) as database,
        Extractor() as extractor,
        open_web(no_search, database, clock, extractor) as web,
    ):
        researcher = Researcher(web.searcher, web.fetcher, extractor, clock)

        async def ask(question: str, folder: Path) -> Report:
            spec = ResearchSpec(question=question, scope=Scope(web=False, corpus=str(folder)))
            ending = await researcher(
                await journal_of_new_run(database, snapshot={"research": spec.model_dump()})
            )
            if isinstance(ending, Failed) and ending.why.reason != "no_results":
                raise SystemExit(str(ending.why.detail))
            return Report.model_validate_json(ending.result or b"")

        yield ask


async def main(names: Sequence[str], sample: int | None) -> None:
    print("| Set | Questions | Answer in five sentences | Declined, answerable | Declined, unanswerable |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        async with asking(Path(scratch)) as ask:
            for name in names:
                print(await measure(name, ask, Path(scratch), sample), flush=True)


def _rows(file: str) -> list[dict]:
    with (DATA / file).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _folder(folder: Path, paragraphs: Sequence[Paragraph]) -> Path:
    folder.mkdir()
    for each in paragraphs:
        page = f"# {_literal(html.unescape(each.title))}\n\n{_literal(each.text)}\n"
        (folder / f"{each.id}.md").write_text(page, encoding="utf-8")
    return folder


@contextmanager
def _hidden(folder: Path, ids: set[str]) -> Iterator[None]:
    for each in ids:
        (folder / f"{each}.md").rename(folder / f".{each}")
    yield
    for each in ids:
        (folder / f".{each}").rename(folder / f"{each}.md")


def _literal(text: str) -> str:
    """As Markdown that reads back unchanged."""
    return re.sub(f"[{re.escape(string.punctuation)}]", r"\\\g<0>", " ".join(text.split()))


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="*", default=SETS, help=", ".join(SETS))
    parser.add_argument("--all", action="store_true", help=f"every question, not a seeded sample of {SAMPLE}")
    arguments = parser.parse_args()
    if not DATA.is_dir():
        parser.error("this needs the public data in ../shared/data/research")
    asyncio.run(main(arguments.sets, None if arguments.all else SAMPLE))
