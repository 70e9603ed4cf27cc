"""Working the queue, which a gateway does beside all else, and a worker does alone."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from config.clock import Clock
from config.errors import ConfigError
from config.loading import Configuration
from config.phrases import say
from gateway import platforms
from gateway.app import App, open_app
from gateway.cluster.member import RENEWED_AFTER
from gateway.cluster.reach import is_for_this_machine
from gateway.parts import alongside, together
from gateway.upkeep import every, in_every_process
from research.models import warm


@asynccontextmanager
async def as_a_worker(configuration: Configuration, clock: Clock) -> AsyncIterator[App]:
    if not configuration.secrets.footnotes_database_url:
        raise ConfigError(say("cluster.needs_postgres"))
    async with AsyncExitStack() as stack:
        adapters = platforms.switched_on(configuration, clock)  # never started: they fetch attachments
        for adapter in adapters.values():
            stack.push_async_callback(adapter.stop)
        app = await stack.enter_async_context(open_app(configuration, clock, adapters))
        warm(app.current.settings)
        await stack.enter_async_context(app.member.joined("worker"))
        await stack.enter_async_context(alongside(*in_every_process(app), work_runs(app, at_all=True)))
        yield app


async def work_runs(app: App, *, at_all: bool) -> None:
    """Until cancelled. On PostgreSQL it also frees the runs of the dead, even if it works none itself."""
    if not app.database.is_shared:
        await app.runner.serve()
        return
    seconds = app.configuration.settings.server.lease_seconds * RENEWED_AFTER
    freeing = every(app.clock, seconds, partial(app.member.free_runs_of_the_dead, app.runner))
    await (together(freeing, _take_what_is_dispatched(app, seconds)) if at_all else freeing)


async def _take_what_is_dispatched(app: App, sweep_seconds: float) -> None:
    from gateway.cluster.dispatch import take_jobs  # Procrastinate is an extra

    async with app.runner.shift(may_take=is_for_this_machine) as shift:
        # The sweep finds a run whose job was lost, with a process that died or with an old schema.
        sweep = every(app.clock, sweep_seconds, shift.take)
        await together(sweep, take_jobs(str(app.configuration.database_location), shift))
