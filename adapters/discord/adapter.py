"""The port, put together from the parts beside this file."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from adapters.connection import REQUEST_TIMEOUT, Conditions
from adapters.discord.attempts import Attempts
from adapters.discord.bot import Bot
from adapters.discord.channels import ask_is_public
from adapters.discord.diagnosis import diagnose
from adapters.discord.downloads import download_attachment
from adapters.discord.listener import Listener
from adapters.discord.outlet import Outlet
from adapters.discord.reception import Reception
from adapters.discord.render import render
from adapters.discord.transport import Json
from adapters.inbound import Attachment
from adapters.message import File, Message
from adapters.outbound import Delivered, Pace, Part, Refused, SendResult, Target
from adapters.port import Health, Host
from config.addresses import Address
from config.clock import Clock
from config.findings import Finding
from config.phrases import say
from config.secrets import Secrets
from config.settings import Settings

_MIB = 1024 * 1024


class DiscordAdapter:
    platform = "discord"
    # A channel takes about five messages in five seconds, and a bot 50 requests a second.
    pace = Pace(in_chat=1, overall=1 / 40)

    def __init__(
        self, settings: Settings, secrets: Secrets, clock: Clock, *, timeout: float = REQUEST_TIMEOUT
    ) -> None:
        self._settings, self._clock = settings.discord, clock
        self.bot = Bot(settings.discord.api_url, secrets.discord_bot_token or "", timeout)
        self._conditions = Conditions(self.platform)
        self._attempts = Attempts()
        self._outlet = Outlet(self.bot, self._attempts)
        self._reception: Reception | None = None
        self._listening: asyncio.Task[None] | None = None

    def is_group(self, address: Address) -> bool:
        return address.person is None

    async def is_public(self, address: Address) -> bool:
        return self.is_group(address) and await ask_is_public(self.bot, address)

    async def start(self, host: Host) -> None:
        await self.attend(host)
        listener = Listener(self.bot, host, self._conditions, self._clock)
        self._listening = asyncio.create_task(listener.run(), name="discord")

    async def attend(self, host: Host) -> None:
        """Handle the events that reach `bot`, whoever connects it."""
        await self._attempts.keep_in(host.state)
        self._reception = reception = Reception(self.bot, host, self._clock)

        def on_message(message: Json) -> None:
            # Our own messages come back with their nonce, also those whose answer was lost.
            if self.bot.user and str((message.get("author") or {}).get("id")) == str(self.bot.user.id):
                self._attempts.arrived(str(message.get("nonce")), message)
            else:
                reception.on_message(message)

        self.bot.subscribe(on_message, "MESSAGE_CREATE")
        self.bot.subscribe(reception.on_interaction, "INTERACTION_CREATE")

    async def stop(self) -> None:
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening])
        if self._reception:
            await self._reception.close()
        await self.bot.http.close()

    def health(self) -> Health:
        return self._conditions.health()

    def render(self, message: Message) -> list[Part]:
        return render(message)

    async def send(self, part: Part, target: Target, key: str) -> SendResult:
        return self._conditions.observe(await self._outlet.post(part.body, target, key))

    async def edit(self, sent: Delivered, part: Part) -> SendResult:
        return self._conditions.observe(await self._outlet.edit(sent, part))

    async def upload(self, file: File, target: Target, key: str) -> SendResult:
        if len(file.content) > (limit := self._settings.max_file_mib) * _MIB:
            return Refused("content", say("discord.file_too_large", name=file.name, limit=limit))
        return self._conditions.observe(await self._outlet.post({}, target, key, file))

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await download_attachment(attachment, max_bytes, self.bot.api_url)

    async def find_sent(self, target: Target, key: str, since: datetime) -> Delivered | None:
        await self._attempts.recall()
        return await self._outlet.find(target, key, since)

    async def diagnose(self, destinations: Sequence[Address], *, live: bool) -> list[Finding]:
        return await diagnose(self.bot, destinations, live=live)
