"""The gateway process: starts its parts in order, and stops them in reverse."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from adapters.outbound import Part
from adapters.port import Adapter, Host
from config.clock import Clock
from config.errors import ConfigError
from config.ids import RunId
from config.loading import Configuration
from config.phrases import Phrase, say
from gateway import platforms
from gateway.access import codes
from gateway.alerts.building import open_hooks
from gateway.app import App, open_app
from gateway.chat import sealing
from gateway.chat.adapter_state import StoredState
from gateway.chat.declarations import COMMANDS
from gateway.chat.errands import run_errands
from gateway.chat.inbox import ChatInbox
from gateway.chat.progress import follow_progress
from gateway.doctor import examine_for_chat
from gateway.home import as_the_gateway
from gateway.http.server import CannotListen, listening
from gateway.panel.sharing import SharedLinks
from gateway.parts import alongside, together
from gateway.upkeep import Upkeep, in_every_process
from gateway.working import work_runs
from notifications.monitor import Monitor
from notifications.outbox import Outbox
from research.models import warm
from storage.transactions import Transaction


@dataclass(frozen=True)
class Gateway:
    app: App
    inbox: ChatInbox
    outbox: Outbox
    monitor: Monitor
    url: str | None
    notices: tuple[Phrase, ...]
    """What its operator has to read now."""


@asynccontextmanager
async def serving(
    configuration: Configuration, clock: Clock, terminal: Adapter, *, needs_http: bool = True
) -> AsyncIterator[Gateway]:
    """One that does without HTTP is there for the person at its terminal, and is of no use as a standby."""
    async with AsyncExitStack() as stack:
        stack.enter_context(
            as_the_gateway(configuration.home, alone=not configuration.secrets.footnotes_database_url)
        )
        in_chats = platforms.switched_on(configuration, clock)
        adapters = in_chats | {terminal.platform: terminal}
        for adapter in adapters.values():
            stack.push_async_callback(adapter.stop)
        app = await stack.enter_async_context(open_app(configuration, clock, adapters))
        database, member = app.database, app.member

        await asyncio.to_thread(
            warm, app.current.settings
        )  # or the first command would wait for the price list
        await stack.enter_async_context(member.joined("gateway"))
        if not (needs_http or member.is_leading):
            holder, seconds = await database.read(member.leader), configuration.settings.server.lease_seconds
            raise ConfigError(say("cluster.already_led", holder=holder or "?", seconds=round(seconds)))
        inbox = ChatInbox(database, app.services)
        hooks = await stack.enter_async_context(open_hooks(configuration, database, clock, app.alerts))
        outbox = Outbox(
            database,
            {**adapters, **hooks},
            clock,
            app.alerts,
            member.still_leads,
            partial(_signed, SharedLinks(configuration, clock)),
        )
        upkeep = Upkeep(app, inbox, in_chats)
        monitor = upkeep.monitor
        notices = [*app.configuration.warnings]
        if in_chats and (code := await database.write(_pairing_code, app)):
            notices.append(say("access.pairing_code", code=code))

        url = None
        try:
            url = await stack.enter_async_context(listening(app, monitor))
        except CannotListen as trouble:
            if needs_http:
                raise
            notices.append(say("gateway.without_http", why=trouble.phrase))

        async def lead() -> None:
            await together(
                outbox.run(),
                *upkeep.loops(),
                follow_progress(database, app.services),
                run_errands(database, {"doctor": lambda: examine_for_chat(app)}),
            )

        # A part that fails takes the process down. Its work is stored, and goes on at the next start.
        working = work_runs(app, at_all=app.configuration.settings.runs.in_gateway)
        await stack.enter_async_context(
            alongside(member.while_leading(lead), *in_every_process(app), working)
        )
        for name, adapter in adapters.items():
            await adapter.start(Host(inbox, StoredState(database, name), COMMANDS, member.while_leading))
        yield Gateway(app, inbox, outbox, monitor, url, tuple(notices))


def _signed(links: SharedLinks, part: Part, run_id: RunId | None, event: str) -> Part:
    return links.signed(part, run_id) if run_id else sealing.opened(links.configuration.key, part, event)


def _pairing_code(tx: Transaction, app: App) -> str | None:
    return None if app.services.people.admins(tx) else codes.issue(tx, "pair", "gateway")
