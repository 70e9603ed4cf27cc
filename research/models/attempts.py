"""One metered call: the worst case is reserved, and what it really cost is recorded."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from json import dumps

import structlog

from config.errors import FootnotesError
from config.settings.models import Role
from research.models.choice import Candidate
from research.models.dialect import Dialect
from research.models.endpoints import Endpoints
from research.models.protocols.port import Fault, Reply, Request
from storage.runs.life import Superseded
from storage.spending.model import Cap, Charge, Meter, Used

log = structlog.get_logger()

_PULSE_SECONDS = 5
_SURELY_CUT_TOKENS = 3000


@dataclass(frozen=True)
class Attempt:
    """As journalled. It holds all that decides the next step, so that a resumed run takes the same one."""

    dialect: Dialect
    output_tokens: int
    shown: tuple[str, ...]
    ended_at: datetime
    reply: Reply | None = None
    fault: Fault | None = None


class Caller:
    def __init__(
        self,
        endpoints: Endpoints,
        meter: Meter,
        caps: tuple[Cap, ...],
        on_tokens: Callable[[], Awaitable[None]] | None,
    ) -> None:
        self.endpoints = endpoints
        self._meter = meter
        self._caps = caps
        self._on_tokens = on_tokens
        self._next_pulse = endpoints.clock.monotonic() + _PULSE_SECONDS

    async def attempt(self, key: str, role: Role, candidate: Candidate, request: Request) -> Attempt:
        heard: Reply | Fault | None = None

        async def call() -> tuple[Attempt, Used]:
            nonlocal heard
            heard = await self.endpoints.call(candidate, request, self._pulse)
            attempt = Attempt(
                request.dialect, request.output_tokens, request.prompt.shown, self.endpoints.clock.now()
            )
            if isinstance(heard, Reply):
                _warn_of_a_cut_prompt(candidate, request, heard)
                return replace(attempt, reply=heard), _cost_of_reply(candidate, heard)
            return replace(attempt, fault=heard), _cost_of_fault(candidate, heard)

        # The turn comes first, or a call that only queued would be in doubt after a crash.
        async with self.endpoints.turn(candidate):
            attempt = await self._meter.metered(key, Attempt, self._charge(role, candidate, request), call)
        if heard:  # a replayed attempt is no news of the provider
            await self.endpoints.observe(candidate, heard)
        return attempt

    def _charge(self, role: Role, candidate: Candidate, request: Request) -> Charge:
        input_tokens = request.prompt.most_tokens + len(dumps(request.schema))
        return Charge(
            "model",
            candidate.endpoint,
            f"{role} on {candidate.name}",
            is_paid=not candidate.is_free,
            usd=candidate.price.of(input_tokens, request.output_tokens) if candidate.price else None,
            tokens=input_tokens + request.output_tokens,
            caps=self._caps,
        )

    async def _pulse(self) -> None:
        now = self.endpoints.clock.monotonic()
        if self._on_tokens and now >= self._next_pulse:
            self._next_pulse = now + _PULSE_SECONDS
            # The reply is being paid for, so it is read to its end. The meter then meets the same error.
            with suppress(Superseded, FootnotesError):
                await self._on_tokens()


def _cost_of_reply(candidate: Candidate, reply: Reply) -> Used:
    usd = reply.usd
    if usd is None and candidate.price and reply.input_tokens is not None and reply.output_tokens is not None:
        usd = candidate.price.of(reply.input_tokens, reply.output_tokens)
    return Used(usd, reply.input_tokens, reply.output_tokens)


def _cost_of_fault(candidate: Candidate, fault: Fault) -> Used:
    if fault.may_be_billed:
        return Used(is_uncertain=not candidate.is_free)
    return Used(0 if candidate.price else None, 0, 0)


def _warn_of_a_cut_prompt(candidate: Candidate, request: Request, reply: Reply) -> None:
    """Ollama drops the start of a prompt that is too long for it, and only its count of tokens tells."""
    sent = request.prompt.likely_tokens
    if reply.input_tokens and sent > max(_SURELY_CUT_TOKENS, reply.input_tokens * 3):
        log.warning(
            "the server may have cut the prompt: check context_window",
            model=candidate.name,
            estimated=sent,
            counted=reply.input_tokens,
        )
