"""Takes each event to the inbox, and acknowledges an interaction once it is stored."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

import discord
import structlog
from discord import InteractionResponseType as Response
from discord import InteractionType, MessageFlags

from adapters.discord.bot import Bot
from adapters.discord.channels import Channels
from adapters.discord.commands import MAX_CHOICE_LENGTH, MAX_CHOICES, Invocation
from adapters.discord.failures import ALREADY_ACKNOWLEDGED, classify, code_of
from adapters.discord.inbound import from_interaction, from_message, is_meant_for, sender_of
from adapters.discord.render import modal, render
from adapters.discord.transport import Json, RequestFailed
from adapters.inbound import Ack, Inbound
from adapters.outbound import Part, Uncertain
from adapters.port import Host
from config.clock import Clock

log = structlog.get_logger()

_ANSWER_SECONDS = 3
_PAUSES_BEFORE_STORING_AGAIN = (1, 5, 30)
_WEBHOOK = "/webhooks/{webhook_id}/{webhook_token}"


class Reception:
    def __init__(self, bot: Bot, host: Host, clock: Clock) -> None:
        self._bot, self._host, self._clock = bot, host, clock
        self._channels = Channels(bot)
        self._handling: dict[asyncio.Task[None], str] = {}

    def on_interaction(self, interaction: Json) -> None:
        if interaction.get("type") == InteractionType.autocomplete.value:
            self._handle(self._complete, interaction)
        else:
            self._handle(self._accept_interaction, interaction)

    def on_message(self, message: Json) -> None:
        if self._bot.user and is_meant_for(bot := str(self._bot.user.id), message):
            self._handle(partial(self._accept_message, bot=bot), message)

    async def close(self) -> None:
        """Events under way get as long as Discord would wait for their answer."""
        if self._handling:
            await asyncio.wait(self._handling, timeout=_ANSWER_SECONDS)
        for task in self._handling:
            task.cancel()
        await asyncio.gather(*self._handling, return_exceptions=True)

    def _handle(self, handler: Callable[[Json], Awaitable[None]], event: Json) -> None:
        event_id = event["id"]
        earlier = [task for task, other in self._handling.items() if other == event_id]

        async def in_turn() -> None:
            # A redelivery's empty acknowledgement must not overtake the real one.
            if earlier:
                await asyncio.wait(earlier)
            await handler(event)

        task = asyncio.create_task(in_turn())
        self._handling[task] = event_id
        task.add_done_callback(self._handled)

    def _handled(self, task: asyncio.Task[None]) -> None:
        del self._handling[task]
        if not task.cancelled() and (error := task.exception()):
            log.error("Discord event dropped", exc_info=error)

    async def _accept_message(self, message: Json, bot: str) -> None:
        place = await self._channels.place_of_message(message)
        await self._store(from_message(message, place, bot, self._host.commands))

    async def _store(self, inbound: Inbound) -> None:
        """Discord neither repeats a message nor tells its writer that we failed, so we try again."""
        for pause in _PAUSES_BEFORE_STORING_AGAIN:
            try:
                await self._host.inbox.accept(inbound)
            except Exception:
                log.exception("Discord message not stored yet", key=inbound.key)
                await self._clock.sleep(pause)
            else:
                return
        await self._host.inbox.accept(inbound)

    async def _accept_interaction(self, interaction: Json) -> None:
        place = self._channels.place_of_interaction(interaction)
        inbound = from_interaction(interaction, place, self._host.commands)
        ack = await self._host.inbox.accept(inbound)
        try:
            await self._acknowledge(interaction, ack)
        except RequestFailed as error:
            # Late or expired, as a rule. It is stored, and its results need no reply handle.
            log.warning("Discord took no acknowledgement", key=inbound.key, error=_named(error))

    async def _acknowledge(self, interaction: Json, ack: Ack) -> None:
        kind = interaction["type"]
        webhook = {"webhook_id": str(interaction["application_id"]), "webhook_token": interaction["token"]}
        if ack.prompt and kind != InteractionType.modal_submit.value:
            await self._respond(interaction, Response.modal, modal(ack.prompt))
        elif ack.message and (parts := render(ack.message)):
            if await self._respond(interaction, Response.channel_message, _ephemeral(parts[0])):
                for part in parts[1:]:
                    await self._bot.call("POST", _WEBHOOK, _ephemeral(part), **webhook)
        elif kind != InteractionType.application_command.value:
            await self._respond(interaction, Response.deferred_message_update)
        # A command cannot be acknowledged in silence, but its placeholder can be taken back.
        elif await self._respond(interaction, Response.deferred_channel_message, _ephemeral(Part({}))):
            await self._bot.call("DELETE", f"{_WEBHOOK}/messages/@original", **webhook)

    async def _complete(self, interaction: Json) -> None:
        field = Invocation.read(interaction["data"]).focused
        sender, place = sender_of(interaction), self._channels.place_of_interaction(interaction)
        values = await self._host.inbox.complete(sender, place, field["name"], str(field.get("value", "")))
        choices = [{"name": each, "value": each} for each in values if 0 < len(each) <= MAX_CHOICE_LENGTH]
        try:
            await self._respond(interaction, Response.autocomplete_result, {"choices": choices[:MAX_CHOICES]})
        except RequestFailed as error:
            log.debug("Discord took no suggestions", error=_named(error))

    async def _respond(self, interaction: Json, kind: Response, data: Json | None = None) -> bool:
        """False when an earlier delivery of the event was answered already."""
        body = {"type": kind.value} | ({"data": data} if data else {})
        try:
            return await self._call_back(interaction, body)
        except RequestFailed as error:
            if not isinstance(classify(error), Uncertain):
                raise
        # Discord takes only one response to an interaction, so a second try cannot show twice.
        await self._call_back(interaction, body)
        return True

    async def _call_back(self, interaction: Json, body: Json) -> bool:
        path = "/interactions/{webhook_id}/{webhook_token}/callback"
        try:
            await self._bot.call(
                "POST", path, body, webhook_id=str(interaction["id"]), webhook_token=interaction["token"]
            )
        except discord.HTTPException as error:
            if error.code != ALREADY_ACKNOWLEDGED:
                raise
            return False
        return True


def _named(error: Exception) -> str:
    """Its own text may hold the address, and so the interaction's token."""
    return str(code_of(error) or type(error).__name__)


def _ephemeral(part: Part) -> Json:
    return part.body | {"flags": part.body.get("flags", 0) | MessageFlags.ephemeral.flag}
