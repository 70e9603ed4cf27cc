"""What works in this installation, and how to mend the rest. See docs/setup.md."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import partial

from config.addresses import PLATFORMS
from config.clock import Clock
from config.findings import Finding
from config.loading import Configuration
from config.phrases import Phrase, say
from gateway import platforms
from gateway.app import App, open_app
from gateway.doctor import chats, key, machine, providers, web
from gateway.doctor.examination import Check, Examination, run_checks

CHECKS: tuple[tuple[str, Check], ...] = (
    ("configuration", machine.configuration),
    ("disk", machine.disk),
    ("vault", machine.vault),
    ("database", machine.database),
    ("key", key.key_and_overrides),
    ("gateway", machine.gateway),
    ("api", machine.admin_token),
    ("platforms", chats.any_platform),
    *((name, partial(chats.platform, name)) for name in PLATFORMS),
    ("routes", chats.routes),
    ("access", chats.access),
    ("search", web.search),
    ("extraction", web.extraction),
    ("browser", web.browser_and_proxy),
    ("readers", providers.readers),
    ("models", providers.models),
    ("instructions", providers.instructions),
    ("balances", providers.balances),
)


async def examine(configuration: Configuration, clock: Clock, *, live: bool) -> list[Finding]:
    """From outside the gateway, whether or not one runs."""
    async with AsyncExitStack() as stack:
        adapters = platforms.switched_on(configuration, clock)
        for adapter in adapters.values():
            stack.push_async_callback(adapter.stop)
        to_open = configuration if live else web.without_looking_around(configuration)
        opening = asyncio.Lock()
        opened: App | None = None

        async def app() -> App:
            nonlocal opened
            async with opening:
                opened = opened or await stack.enter_async_context(open_app(to_open, clock))
                return opened

        return await run_checks(CHECKS, Examination(configuration, live, adapters, app))


async def examine_for_chat(app: App) -> Sequence[Phrase]:
    """From inside the gateway, which also knows its connections. The worst comes first."""

    async def running() -> App:
        return app

    adapters = {name: adapter for name, adapter in app.services.adapters.items() if name in PLATFORMS}
    examination = Examination(app.configuration, live=True, adapters=adapters, app=running)
    findings = await run_checks((("connections", chats.connections), *CHECKS), examination)
    findings.sort(key=lambda each: ("failed", "warning", "ok").index(each.verdict))
    lines = [
        say("doctor.line", verdict=verdict_of(each), subject=each.subject, detail=each.detail)
        for each in findings
    ]
    return [summary(findings), *lines]


def verdict_of(finding: Finding) -> Phrase:
    return say(f"doctor.verdict_{finding.verdict}")


def summary(findings: Sequence[Finding]) -> Phrase:
    verdicts = [each.verdict for each in findings]
    failed, warnings = verdicts.count("failed"), verdicts.count("warning")
    if failed or warnings:
        return say("doctor.troubles", failed=failed, warnings=warnings)
    return say("doctor.all_well")
