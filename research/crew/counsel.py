"""A run's way to its models, within its time and its budgets."""

from collections.abc import Sequence
from typing import TypeVar

from config.phrases import Phrase, say
from research.bench.steps import Steps
from research.instructions import InstructionSet
from research.models import Answer, ModelChoice, ModelFailed, Passage, Prompt, Role
from research.models.session import Session
from research.reporting.runlog import Setback
from storage.spending.model import OverBudget

T = TypeVar("T")

_PLANNERS_SHARE = 0.5  # of the time limit: with nothing read, there would be nothing to fall back on
_NO_MODELS = ModelChoice(roles={}, caps=(), writer_output_tokens=0)
_LIMIT_REACHED = ModelFailed("rejected", say("crew.limit_reached"))


class Counsel(Session):
    """A session that raises for no limit, and tells the run's log who answered.

    Failures are journalled like answers, so a resumed run takes the same turns as it did before.
    """

    def __init__(self, session: Session | None, instructions: InstructionSet, steps: Steps) -> None:
        self.choice = session.choice if session else _NO_MODELS
        self.instructions = instructions
        self.steps = steps
        self._session = session

    def has(self, role: Role) -> bool:
        return bool(self.choice.candidates(role))

    async def consult(
        self, key: str, role: Role, task: str, passages: Sequence[Passage], shape: type[T]
    ) -> Answer[T] | ModelFailed:
        """Ask, under the role's instructions."""
        return await self.ask(key, role, Prompt(self.instructions.of(role), task, passages), shape)

    async def ask(self, key: str, role: Role, prompt: Prompt, shape: type[T]) -> Answer[T] | ModelFailed:
        async def attempt() -> Answer[T] | ModelFailed | Setback:
            assert self._session, "a role is asked only if it has a model"
            share = _PLANNERS_SHARE if role == "planner" else 1
            try:
                outcome = await self.steps.in_time(self._session.ask(key, role, prompt, shape), share)
            except OverBudget as breach:
                return Setback("over_budget", breach.phrase)
            if not outcome and self.steps.is_late:
                return Setback("time_limit", self.steps.overtime)
            return outcome or ModelFailed("timed_out", say("crew.planner_too_slow"))

        stored: type[Answer[T] | ModelFailed | Setback] = Answer[shape] | ModelFailed | Setback  # type: ignore[valid-type,assignment]
        outcome = await self.steps.once(f"{key}/outcome", stored, attempt)
        if isinstance(outcome, Setback):
            self.steps.note_setback(outcome)
            return _LIMIT_REACHED
        if isinstance(outcome, Answer):
            self.steps.note_worker(role, outcome.model)
        return outcome

    def do_without(self, cause: Phrase, effect: Phrase) -> None:
        """Admit what was done in place of a model's work. It makes the report partial."""
        self.steps.note_setback(Setback("model_failed", cause, effect))


def is_hopeless(failure: ModelFailed) -> bool:
    """Anything but an unreadable reply was already retried, or will end the same way again."""
    return failure.code not in ("malformed", "cut_off")
