"""One run's way to its models."""

from dataclasses import replace
from typing import TypeVar

from config.phrases import say, sentences
from config.settings.models import Role
from research.models.answers import Answer, ModelFailed
from research.models.asking import Asking
from research.models.attempts import Caller
from research.models.choice import ModelChoice
from research.models.prompt import BYTES_A_TOKEN, Prompt
from research.models.shapes import Shape

T = TypeVar("T")

_TOKENS_BESIDE_PASSAGES = 700
_TEXT_SHARE = 0.75  # the rest of a passage is its id, its title and its tags


class Session:
    def __init__(self, choice: ModelChoice, caller: Caller) -> None:
        self.choice = choice
        self._caller = caller

    async def ask(self, key: str, role: Role, prompt: Prompt, shape: type[T]) -> Answer[T] | ModelFailed:
        """The first usable answer of the role's models. `shape` is a pydantic model, or `str` for prose.

        `key` names the question within the run: asked again after a restart, it is answered from the
        journal. `OverBudget` and `Superseded` are raised; every other failure is returned.
        """
        if not (candidates := self.choice.candidates(role)):
            return ModelFailed("no_model", say("models.no_model", role=role))
        failures: list[ModelFailed] = []
        for position, candidate in enumerate(candidates):
            if prompt.images and not candidate.sees_images:
                continue
            output_tokens = self.choice.output_tokens(role, candidate)
            asking = Asking(self._caller, role, candidate, prompt, Shape(shape), output_tokens)
            outcome = await asking.outcome(f"{key}/model{position}")
            if isinstance(outcome, Answer):
                return replace(outcome, passed_over=tuple(failures))
            failures.append(outcome)
        if not failures:
            return ModelFailed("no_vision", say("models.no_vision", role=role))
        return ModelFailed(failures[0].code, sentences(*(each.detail for each in failures)))

    def room(self, role: Role) -> int:
        """About how many characters of passages fit the role's first model. `Answer.shown` has the last word.

        It counts Latin letters: one of Arabic takes the room of two, and one of Chinese that of three.
        """
        if not (candidates := self.choice.candidates(role)):
            return 0
        tokens = candidates[0].context_window - self.choice.output_tokens(role, candidates[0])
        return max(int((tokens - _TOKENS_BESIDE_PASSAGES) * BYTES_A_TOKEN * _TEXT_SHARE), 0)
