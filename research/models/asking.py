"""Getting one answer out of one model: retries, a smaller prompt, a plainer request, and repairs."""

from dataclasses import replace
from itertools import count
from typing import Generic, TypeVar

from config.settings.models import Role
from research.models.answers import Answer, ModelFailed, failure
from research.models.attempts import Attempt, Caller
from research.models.choice import Candidate
from research.models.dialect import adjusted
from research.models.prompt import Prompt, pack
from research.models.protocols.port import Fault, Reply, Request
from research.models.shapes import Shape, Unusable

T = TypeVar("T")

_PAUSES_SECONDS = (0.5, 2)
_REPAIRS = 2
_LONGEST_WAIT_SECONDS = 120
_TOO_LONG = "it reached the length limit, so be much briefer"


class Asking(Generic[T]):
    """Each step follows from the attempts before it and from nothing else, which lets a run resume."""

    def __init__(
        self,
        caller: Caller,
        role: Role,
        candidate: Candidate,
        prompt: Prompt,
        shape: Shape[T],
        output_tokens: int,
    ) -> None:
        self._caller = caller
        self._role = role
        self._candidate = candidate
        self._shape = shape
        self._schema = shape.strict_schema
        self._output_tokens = output_tokens
        self._task = prompt.task
        self._prompt = replace(prompt, instructions=f"{prompt.instructions}\n\n{shape.instruction}".strip())
        self._dialect = caller.endpoints.dialect(candidate)
        self._pauses = iter(_PAUSES_SECONDS)
        self._repairs = 0

    async def outcome(self, key: str) -> Answer[T] | ModelFailed:
        numbers = count(1)
        while request := self._request():
            attempt = await self._caller.attempt(
                f"{key}/{next(numbers)}", self._role, self._candidate, request
            )
            if attempt.reply and (outcome := self._read(attempt, attempt.reply)):
                return outcome
            if attempt.fault and not await self._recover(attempt, attempt.fault):
                return failure(attempt.fault.code, self._candidate.name, attempt.fault.words)
        return failure("too_large", self._candidate.name)

    def _request(self) -> Request | None:
        output_tokens = min(self._output_tokens, self._dialect.most_output_tokens or self._output_tokens)
        packed = pack(self._prompt, self._candidate.context_window - self._output_tokens)
        if packed is None:
            return None
        return Request(self._candidate.model, packed, self._schema, output_tokens, self._dialect)

    def _read(self, attempt: Attempt, reply: Reply) -> Answer[T] | ModelFailed | None:
        """None when the model is to be asked again."""
        candidate, is_cut_off = self._candidate, reply.ending == "cut_off"
        if reply.ending == "refused":
            return failure("refused", candidate.name)  # its words would reach the reader unchecked
        try:
            value = self._shape.read(reply.text)
        except Unusable as why:
            if self._repairs == _REPAIRS:
                return failure("cut_off" if is_cut_off else "malformed", candidate.name)
            self._repairs += 1
            note = f"Your last reply could not be used: {_TOO_LONG if is_cut_off else why}. Reply again."
            self._prompt = replace(self._prompt, task=f"{self._task}\n\n{note}")
            return None
        return Answer(
            value, f"{candidate.endpoint}/{reply.model or candidate.model}", is_cut_off, attempt.shown
        )

    async def _recover(self, attempt: Attempt, fault: Fault) -> bool:
        """Prepare for another attempt, if one could end differently."""
        match fault.code:
            case "too_large":
                self._prompt = replace(
                    self._prompt, passages=self._prompt.passages[: len(attempt.shown) // 2]
                )
                return bool(self._prompt.passages)
            case "rejected":
                dialect = adjusted(
                    attempt.dialect,
                    fault.words,
                    self._candidate,
                    attempt.output_tokens,
                    is_structured=bool(self._schema),
                )
                self._dialect = dialect or self._dialect
                return dialect is not None
            case "rate_limited" | "unavailable":
                return await self._wait(attempt, fault.wait_seconds)
        return False

    async def _wait(self, attempt: Attempt, asked_seconds: float | None) -> bool:
        pause = next(self._pauses, None)
        if pause is None or (asked_seconds or 0) > _LONGEST_WAIT_SECONDS:
            return False
        clock = self._caller.endpoints.clock
        waited = (clock.now() - attempt.ended_at).total_seconds()  # all of it, when the attempt is replayed
        await clock.sleep(max((pause if asked_seconds is None else asked_seconds) - waited, 0))
        return True
