"""A comparison's table. A model words its cells where there is one, and each is checked like any claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from config.phrases import say
from research.authoring.manuscript import NOT_FOUND, Statement, unmarked
from research.authoring.proof import Proof
from research.bench.steps import together
from research.bench.workbench import Workbench
from research.crew.counsel import Counsel
from research.crew.words import one_line
from research.evidence.pool import Pool
from research.evidence.quotes import as_passages
from research.models import ModelFailed
from research.report import Authorship, Cell, CheckerUsed, Claim, Flagged
from research.swarm.cells import Row, Survey
from research.swarm.subjects import Subjects

_LONGEST_CELL = 400


class WrittenCell(BaseModel):
    point: int
    text: str
    passages: list[int]


class Cells(BaseModel):
    cells: list[WrittenCell]


@dataclass(frozen=True)
class FilledRow:
    cells: tuple[Cell, ...]
    flagged: tuple[Flagged, ...] = ()
    authorship: Authorship | None = None


@dataclass(frozen=True)
class Table:
    points: Sequence[str]
    rows: dict[str, FilledRow]

    def as_claim(self, language: str) -> Claim:
        header = [Cell(text=say("swarm.corner").render(language)), *(Cell(text=each) for each in self.points)]
        return Claim.table_of(
            [header, *([Cell(text=t), *row.cells] for t, row in self.rows.items())], language
        )

    def missing(self, thing: str) -> list[str]:
        return [
            point for point, cell in zip(self.points, self.rows[thing].cells, strict=True) if not cell.text
        ]


async def table_of(
    things: Sequence[str], points: Sequence[str], subjects: Subjects, pool: Pool, bench: Workbench
) -> Table:
    def surveyed() -> tuple[Row, ...]:
        survey, has_a_writer = Survey(points, subjects, pool), bench.counsel.has("writer")
        return tuple(survey.row_of(each, for_a_model=has_a_writer) for each in things)

    rows = await bench.steps.once("table", tuple[Row, ...], lambda: bench.offload(surveyed))
    writer = _CellWriter(points, bench.counsel, bench.brief.report_language)
    filled = await together(
        writer.fill(f"table/{number}", thing, row)
        for number, (thing, row) in enumerate(zip(things, rows, strict=True))
    )
    return Table(points, dict(zip(things, filled, strict=True)))


@dataclass(frozen=True)
class _CellWriter:
    points: Sequence[str]
    counsel: Counsel
    language: str

    async def fill(self, key: str, thing: str, row: Row) -> FilledRow:
        """A cell that fails its check gives way to the source's own sentence."""
        if not row.quotes:
            return FilledRow(row.cells)
        answer = await self.counsel.consult(key, "writer", self._task(thing), as_passages(row.quotes), Cells)
        if isinstance(answer, ModelFailed):
            self.counsel.do_without(answer.detail, say("swarm.cells_by_rules"))
            return FilledRow(row.cells)
        statements = self._statements(thing, answer.value)
        proof = Proof(self.counsel, row.quotes[: len(answer.shown)])
        rulings = await proof.rule_on(key, [*statements.values()])
        cells = [Cell()] * len(self.points)
        for place, statement in statements.items():
            kept = rulings.kept.get(statement)
            if kept and set(kept.cites).isdisjoint(row.fit[place]):
                text = f"{thing}, {self.points[place]}: {kept.text}"
                rulings.flagged.append(Flagged(text=text, why="unsupported", detail=say("swarm.other_point")))
                kept = None
            cells[place] = (
                Cell(text=proof.words_of(kept), evidence=proof.evidence_of(kept))
                if kept
                else row.cells[place]
            )
        checkers = tuple(CheckerUsed(name=name) for name in sorted(rulings.checkers))
        authorship = Authorship(model=answer.model, checkers=checkers, rewritten=rulings.rewritten)
        return FilledRow(tuple(cells), tuple(rulings.flagged), authorship)

    def _task(self, thing: str) -> str:
        points = "\n".join(f"{number}. {point}" for number, point in enumerate(self.points, 1))
        return (
            f"Fill a table's row for: {thing}\nIts points:\n{points}\nFor each point that the passages state "
            "of this very thing, give the point's number, a few words, and the ids of those passages. "
            f"Leave out the other points. Write in the language whose code is {self.language}."
        )

    def _statements(self, thing: str, written: Cells) -> dict[int, Statement]:
        """By the place of their point."""
        texts = ((each, unmarked(one_line(each.text[:_LONGEST_CELL])).text) for each in written.cells)
        return {
            each.point - 1: Statement(
                text, tuple(each.passages[:2]), "cell", labels=(thing, self.points[each.point - 1])
            )
            for each, text in texts
            if 1 <= each.point <= len(self.points) and text.strip(" .-—").casefold() not in ("", NOT_FOUND)
        }
