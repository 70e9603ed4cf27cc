"""The inbound side from start to stop: log in, publish the commands, and keep the socket open."""

import asyncio
from collections.abc import Awaitable, Callable

from adapters.connection import Backoff, Conditions
from adapters.discord.bot import Bot
from adapters.discord.commands import publish
from adapters.discord.failures import classify_repeatable, is_bad_token
from adapters.discord.gateway import Gateway
from adapters.discord.logins import LoginAllowance
from adapters.outbound import Refused
from adapters.port import Host
from config.clock import Clock
from config.phrases import Phrase, say, sentences

_PAUSE_AFTER_REFUSAL = 600.0


class Listener:
    def __init__(self, bot: Bot, host: Host, conditions: Conditions, clock: Clock) -> None:
        self._bot, self._host, self._conditions, self._clock = bot, host, conditions, clock
        self._troubles: dict[str, Phrase | None] = {}

    async def run(self) -> None:
        if not await self._persist(lambda: self._bot.login(self._bot.token), self._report_login):
            return
        self._conditions.up("outbound")
        if self._bot.application and self._bot.application.interactions_endpoint_url:
            self._report("endpoint", say("discord.endpoint_set"))
        await self._conditions.hold_the_line(self._host, self._listen)

    async def _listen(self) -> None:
        logins = LoginAllowance(self._host.state, self._clock)
        gateway = Gateway(self._bot, logins, self._clock, lambda why: self._report("socket", why))
        # Side by side, so that messages and buttons work while the commands are held up.
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(gateway.run())
            tasks.create_task(self._publish())

    async def _publish(self) -> None:
        def report(why: Phrase) -> None:
            self._report("commands", sentences(say("discord.commands_unpublished"), why))

        if await self._persist(lambda: publish(self._bot, self._host), report):
            self._report("commands", None)

    async def _persist(
        self, attempt: Callable[[], Awaitable[None]], report: Callable[[Phrase], None]
    ) -> bool:
        """Try until it works. False when the token is refused, which only a restart can mend."""
        backoff = Backoff()
        while True:
            try:
                await attempt()
            except Exception as error:  # noqa: BLE001 - it shows in health, and is tried again
                failure = classify_repeatable(error)
            else:
                return True
            report(failure.why)
            if is_bad_token(failure):
                return False
            named = _PAUSE_AFTER_REFUSAL if isinstance(failure, Refused) else failure.after
            await self._clock.sleep(max(named or 0, backoff.next_wait()))

    def _report_login(self, why: Phrase) -> None:
        self._conditions.down("inbound", "outbound", why=why)

    def _report(self, part: str, trouble: Phrase | None) -> None:
        """Inbound is up once both the socket and the commands are, and nothing else is wrong."""
        self._troubles[part] = trouble
        if why := self._troubles.get("socket") or next(filter(None, self._troubles.values()), None):
            self._conditions.down("inbound", why=why)
        elif {"socket", "commands"} <= self._troubles.keys():
            self._conditions.up("inbound")
