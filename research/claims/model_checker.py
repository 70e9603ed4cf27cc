"""Support judged by the verifier model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from config.phrases import Phrase, say
from research.claims.checker import Checker, Judgement, Pair
from research.models import Answer, ModelFailed, Passage, Prompt
from storage.spending.model import OverBudget

if TYPE_CHECKING:
    from research.models.session import Session

INSTRUCTIONS = """\
You check claims against evidence. Judge each claim by its own evidence alone: what you know yourself, and \
the evidence of other claims, count for nothing. A paraphrase, a translation, a rounded figure and plain \
arithmetic are fine. Mind who did what, negations, comparisons, conditions and how sure the evidence is."""

_TASK = """\
Give one verdict for each of the claims {numbers}. "claim N" is judged by "evidence N".
supported: the evidence states or plainly implies every part of the claim.
partly: it bears out only some of the claim.
unsupported: it contradicts the claim, or does not speak of it."""
_MOST_IN_A_BATCH = 8
_SCORES = {"supported": 1.0, "partly": 0.25, "unsupported": 0.0}
_FAULTS_OF_ONE_BATCH = ("malformed", "cut_off", "too_large", "refused")


class Verdict(BaseModel):
    claim: int
    verdict: Annotated[
        Literal["supported", "partly", "unsupported"], BeforeValidator(lambda word: str(word).strip().lower())
    ]


class Verdicts(BaseModel):
    verdicts: list[Verdict]


class ModelChecker:
    """What the model leaves unjudged, for any cause, goes to `fallback` with that cause attached."""

    def __init__(self, session: "Session", fallback: Checker, instructions: str | None = None) -> None:
        self._session, self._fallback = session, fallback
        self._instructions = instructions or INSTRUCTIONS
        self._models = [each.name for each in session.choice.candidates("verifier")]

    @property
    def name(self) -> str:
        return self._models[0] if self._models else self._fallback.name

    async def judge(self, key: str, pairs: Sequence[Pair]) -> list[Judgement]:
        judgements: list[Judgement] = []
        outage: Phrase | None = None  # once the model is out of reach, the other batches do not wait for it
        for n, batch in enumerate(_batches(pairs, self._session.room("verifier"))):
            found: dict[int, Judgement] = {}
            why = outage or say("claims.no_verdict")
            if not outage:
                try:
                    answer = await self._ask(f"{key}/batch{n}", batch)
                except OverBudget as error:
                    why = outage = error.phrase
                else:
                    if isinstance(answer, Answer):
                        found = self._read(answer)
                    else:
                        why = answer.detail
                        outage = None if answer.code in _FAULTS_OF_ONE_BATCH else why
            for number, pair in enumerate(batch, start=1):
                judgements.append(found.get(number) or await self._fall_back(key, pair, why))
        return judgements

    async def _ask(self, key: str, batch: Sequence[Pair]) -> Answer[Verdicts] | ModelFailed:
        # Claims are marked as data too: they were written from pages, and may carry a page's orders.
        passages = []
        for number, pair in enumerate(batch, start=1):
            evidence = "\n\n".join([*pair.passages, *(f"Calculated: {each}" for each in pair.calculated)])
            passages.append(Passage(f"evidence {number}", "; ".join(pair.context), evidence))
            passages.append(Passage(f"claim {number}", "", pair.claim))
        task = _TASK.format(numbers=", ".join(str(n + 1) for n in range(len(batch))))
        return await self._session.ask(key, "verifier", Prompt(self._instructions, task, passages), Verdicts)

    def _read(self, answer: Answer[Verdicts]) -> dict[int, Judgement]:
        """A verdict counts if the model was shown the claim, and gave it no second, different one."""
        model, found = self._models[len(answer.passed_over)], {}
        for each in answer.value.verdicts:
            is_alone = all(other == each for other in answer.value.verdicts if other.claim == each.claim)
            if is_alone and f"claim {each.claim}" in answer.shown:
                found[each.claim] = _judgement(each.verdict, model)
        return found

    async def _fall_back(self, key: str, pair: Pair, why: Phrase) -> Judgement:
        [judgement] = await self._fallback.judge(key, [pair])
        return replace(judgement, fell_back=why)


def _judgement(verdict: str, model: str) -> Judgement:
    if verdict == "supported":
        return Judgement(True, _SCORES[verdict], model)
    return Judgement(False, _SCORES[verdict], model, "unsupported", say(f"claims.judged_{verdict}"))


def _batches(pairs: Sequence[Pair], room: int) -> Iterator[list[Pair]]:
    batch: list[Pair] = []
    used = 0
    for pair in pairs:
        size = sum(len(text.encode(errors="replace")) for text in (pair.claim, *pair.passages))
        if batch and (used + size > room or len(batch) == _MOST_IN_A_BATCH):
            yield batch
            batch, used = [], 0
        batch.append(pair)
        used += size
    if batch:
        yield batch
