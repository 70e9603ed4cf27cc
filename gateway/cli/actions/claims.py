from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from config.clock import SystemClock
from config.errors import FootnotesError
from config.phrases import say
from gateway.cli.running import Exit, Shell, action
from gateway.home import prepare_home
from research.claims import Checker, Judgement, Pair, WordChecker, check_claims
from research.claims.accuracy import accuracy_by_set, keep_accuracy, mean_accuracy
from research.claims.checker import FIRST_LAYER
from research.claims.files import Entry, read_claims, read_labelled
from research.models import choose

_MOST_LEFT_UNJUDGED = 0.05  # beyond this share, a figure would be the fallback's rather than the model's


@action()
async def verify(shell: Shell, file: str, model: str | None, *, as_json: bool) -> Exit:
    entries, console = read_claims(file), shell.console
    name, judgements = await _check(shell, model, [entry.pair for entry in entries])
    checked = list(zip(entries, judgements, strict=True))
    if as_json:
        for entry, judgement in checked:
            console.json(_judgement_json(entry, judgement))
    else:
        console.table(say("claims.columns"), [_row(*each, console.language) for each in checked])
    kept = sum(each.supported for each in judgements)
    console.remark(say("claims.checked", total=len(entries), supported=kept, checker=name))
    return Exit.DONE


@action()
async def evaluate(shell: Shell, file: str, model: str | None, *, as_json: bool) -> Exit:
    rows, console = read_labelled(file), shell.console
    name, judgements = await _check(shell, model, [row.pair for row in rows])
    judges = [each.checker for each in judgements if each.checker != FIRST_LAYER]
    is_a_model = name != WordChecker.name
    if is_a_model and judges.count(name) < max(1, len(judges) * (1 - _MOST_LEFT_UNJUDGED)):
        raise FootnotesError(say("claims.not_measured", model=name), code="not_measured")
    outcomes = zip(rows, judgements, strict=True)
    sets = accuracy_by_set((row.source, row.supported, each.supported) for row, each in outcomes)
    mean = mean_accuracy(list(sets.values()))
    if as_json:
        by_set = {source: each.model_dump() for source, each in sets.items()}
        console.json({"checker": name, "sets": by_set, "mean": mean.model_dump()})
    else:
        lines = [
            [source, str(each.pairs), f"{each.balanced_accuracy:.1%}", f"{each.wrongly_kept_out:.1%}"]
            for source, each in (*sets.items(), (say("claims.mean").render(console.language), mean))
        ]
        console.table(say("claims.accuracy_columns"), lines)
    if is_a_model:
        keep_accuracy(name, mean, shell.configuration.home)
    console.remark(say("claims.measured_model" if is_a_model else "claims.measured_words", checker=name))
    return Exit.DONE


async def _check(shell: Shell, model: str | None, pairs: Sequence[Pair]) -> tuple[str, list[Judgement]]:
    async with _checker(shell, model) as checker:
        judgements = await check_claims(checker, "claims", pairs)
    if causes := [each.fell_back for each in judgements if each.fell_back]:
        shell.console.remark(say("claims.fell_back", number=len(causes), why=causes[0]))
    return checker.name, judgements


@asynccontextmanager
async def _checker(shell: Shell, model: str | None) -> AsyncIterator[Checker]:
    configuration, location = shell.configuration, shell.configuration.database_location
    may_be_stored = not isinstance(location, Path) or location.exists()
    if not (may_be_stored or choose(configuration.settings, run_model=model)):
        yield WordChecker()
        return
    # The database has the day's budget and the models that were set in the panel. These are slow to import.
    from gateway.overrides.current import Current
    from research.claims.model_checker import ModelChecker
    from research.models.service import Models
    from storage.database import Database
    from storage.spending.meter import LooseMeter

    clock = SystemClock()
    prepare_home(configuration.home)
    async with Database.open(location, clock) as database:
        current = await Current.open(configuration, database)
        choice = choose(current.settings, run_model=model)
        if not choice or not choice.candidates("verifier"):
            yield WordChecker()
            return
        async with Models(current.settings, current.secrets, database, clock) as models:
            yield ModelChecker(models.session(choice, LooseMeter(database)), WordChecker())


def _row(entry: Entry, judgement: Judgement, language: str) -> list[str]:
    verdict = say("claims.supported" if judgement.supported else "claims.not_supported").render(language)
    why = judgement.why.render(language) if judgement.why else ""
    return [str(entry.id), verdict, f"{judgement.score:.2f}", why]


def _judgement_json(entry: Entry, judgement: Judgement) -> dict[str, Any]:
    return {
        "id": entry.id,
        "supported": judgement.supported,
        "score": judgement.score,
        "checker": judgement.checker,
        "code": judgement.code,
        "detail": judgement.why and judgement.why.render(),
    }
