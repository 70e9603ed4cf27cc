"""The gateway process: starts its parts in order, and stops them in reverse."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from adapters.port import Adapter, Host
from config.clock import Clock
from config.loading import Configuration
from config.phrases import Phrase, say
from gateway import platforms
from gateway.access import codes
from gateway.alerts.building import open_hooks
from gateway.app import App, open_app
from gateway.chat.adapter_state import StoredState
from gateway.chat.declarations import COMMANDS
from gateway.chat.errands import run_errands
from gateway.chat.inbox import ChatInbox
from gateway.chat.progress import follow_progress
from gateway.doctor import examine_for_chat
from gateway.home import as_the_gateway
from gateway.http.server import CannotListen, listening
from gateway.upkeep import Upkeep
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
    settings = configuration.settings
    async with AsyncExitStack() as stack:
        stack.enter_context(as_the_gateway(configuration.home))
        in_chats = platforms.switched_on(configuration, clock)
        adapters = in_chats | {terminal.platform: terminal}
        for adapter in adapters.values():
            stack.push_async_callback(adapter.stop)
        app = await stack.enter_async_context(open_app(configuration, clock, adapters))
        database = app.database

        await asyncio.to_thread(warm, settings)  # or the first command would wait for the price list
        inbox = ChatInbox(database, app.services)
        hooks = await stack.enter_async_context(open_hooks(configuration, database, clock, app.alerts))
        outbox = Outbox(database, {**adapters, **hooks}, clock, app.alerts)
        upkeep = Upkeep(app, inbox, in_chats)
        monitor = upkeep.monitor
        notices = [*configuration.warnings]
        if in_chats and (code := await database.write(_pairing_code, app)):
            notices.append(say("access.pairing_code", code=code))

        url = None
        try:
            url = await stack.enter_async_context(listening(app, monitor))
        except CannotListen as trouble:
            if needs_http:
                raise
            notices.append(say("gateway.without_http", why=trouble.phrase))

        # A part that fails takes the process down. Its work is stored, and goes on at the next start.
        tasks = await stack.enter_async_context(_task_group())
        for part in (
            outbox.run(),
            *upkeep.loops(),
            follow_progress(database, app.services),
            run_errands(database, {"doctor": lambda: examine_for_chat(app)}),
            app.runner.serve(),
        ):
            await stack.enter_async_context(_in_the_background(tasks, part))
        for name, adapter in adapters.items():
            await adapter.start(Host(inbox, StoredState(database, name), COMMANDS))
        yield Gateway(app, inbox, outbox, monitor, url, tuple(notices))


@asynccontextmanager
async def _task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """A lone error comes out as itself, so that the caller's own handlers still match it."""
    try:
        async with asyncio.TaskGroup() as tasks:
            yield tasks
    except ExceptionGroup as group:
        raise group.exceptions[0] if len(group.exceptions) == 1 else group from None


@asynccontextmanager
async def _in_the_background(
    tasks: asyncio.TaskGroup, work: Coroutine[Any, Any, None]
) -> AsyncIterator[None]:
    task = tasks.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


def _pairing_code(tx: Transaction, app: App) -> str | None:
    return None if app.services.people.admins(tx) else codes.issue(tx, "pair", "gateway")
