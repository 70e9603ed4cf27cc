"""What a check is given, and how a list of checks is run."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

import structlog

from adapters.port import Adapter
from config.errors import FootnotesError
from config.findings import Finding
from config.loading import Configuration
from config.phrases import say
from gateway.app import App

DEADLINE_SECONDS = 45  # past a request's own time limit, whose failure says more than ours

log = structlog.get_logger()


@dataclass(frozen=True)
class Examination:
    configuration: Configuration
    live: bool
    """Whether platforms and providers may be contacted."""
    adapters: Mapping[str, Adapter]
    """The platforms that are on."""
    app: Callable[[], Awaitable[App]]
    """Opened when a check asks for it, so that a broken database stops only the checks that need one."""


Check = Callable[[Examination], Awaitable[Sequence[Finding]]]


async def run_checks(
    checks: Sequence[tuple[str, Check]], examination: Examination, *, seconds: float = DEADLINE_SECONDS
) -> list[Finding]:
    """Side by side, and told in the order of the list. A cause that fails several is told once."""
    results = await asyncio.gather(*(_run(subject, check, examination, seconds) for subject, check in checks))
    findings: list[Finding] = []
    for result in results:
        causes = [each.detail for each in findings if each.verdict == "failed"]
        findings += [each for each in result if each.detail not in causes]
    return findings


async def _run(subject: str, check: Check, examination: Examination, seconds: float) -> Sequence[Finding]:
    try:
        async with asyncio.timeout(seconds):
            return await check(examination)
    except TimeoutError:
        why = say("doctor.too_slow", check=subject, seconds=seconds)
    except FootnotesError as error:
        why = error.phrase
    except Exception as fault:
        log.exception("a check crashed", check=subject)
        why = say("doctor.crashed", check=subject, kind=type(fault).__name__)
    return [Finding(subject, "failed", why)]
