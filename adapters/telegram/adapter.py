"""Telegram behind the adapters' port."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import quote

import telegram
from aiohttp import web

from adapters import download
from adapters.connection import REQUEST_TIMEOUT
from adapters.failures import repeatable
from adapters.inbound import Attachment
from adapters.message import File, Message
from adapters.outbound import Delivered, Pace, Part, Refused, SendResult, Target
from adapters.port import DownloadFailed, Health, Host
from adapters.telegram import rendering, webhook, wire
from adapters.telegram.api import Api, checked_token
from adapters.telegram.diagnosis import ask_telegram
from adapters.telegram.failures import is_unchanged
from adapters.telegram.intake import Intake
from adapters.telegram.line import Line
from adapters.telegram.menu import publish_menu
from adapters.telegram.polling import Polling
from adapters.telegram.reading import audience_of
from config.addresses import Address
from config.clock import Clock
from config.findings import Finding
from config.phrases import say
from config.secrets import Secrets
from config.settings import Settings

_LARGEST_UPLOAD = 50_000_000
_LARGEST_DOWNLOAD = 20 * 2**20


class TelegramAdapter:
    platform = wire.PLATFORM
    pace = Pace(in_chat=1, in_group=3, overall=1 / 30)

    def __init__(
        self, settings: Settings, secrets: Secrets, clock: Clock, *, timeout: float = REQUEST_TIMEOUT
    ) -> None:
        self._secrets = secrets
        self._language = settings.chat.language
        self._api = Api(settings.telegram.api_url, secrets, timeout)
        self._line = Line(self._api, clock)
        is_called = settings.telegram.mode == "webhook"
        self._webhook = (
            webhook.Webhook(self._line, settings.server.public_url, secrets) if is_called else None
        )

    def is_group(self, address: Address) -> bool:
        return address.chat.startswith("-")

    async def is_public(self, address: Address) -> bool:
        try:
            chat = wire.Chat.model_validate(await self._api.bot.ask("getChat", chat_id=wire.chat_id(address)))
        except Exception:  # noqa: BLE001
            return False
        return audience_of(chat) == "public"

    def health(self) -> Health:
        return self._line.conditions.health()

    def http_routes(self) -> Sequence[web.RouteDef]:
        return [web.post(webhook.PATH, self._webhook.receive)] if self._webhook else []

    async def start(self, host: Host) -> None:
        self._line.tasks.spawn(self._listen(host))

    async def stop(self) -> None:
        await self._line.tasks.cancel()
        await self._api.close()

    def render(self, message: Message) -> list[Part]:
        return rendering.render(message)

    async def send(self, part: Part, target: Target, key: str) -> SendResult:
        """Telegram has no place for `key`: it neither merges repeats nor lets a bot read a chat."""
        return await self._create(lambda: self._api.bot.send_message(**_placing(target), **_content(part)))

    async def upload(self, file: File, target: Target, key: str) -> SendResult:
        if len(file.content) > _LARGEST_UPLOAD:
            return Refused("content", say("telegram.too_large"))
        document = telegram.InputFile(file.content, file.name)
        document.mimetype = file.media_type
        return await self._create(lambda: self._api.bot.send_document(document=document, **_placing(target)))

    async def edit(self, sent: Delivered, part: Part) -> SendResult:
        result: SendResult = sent
        try:
            await self._api.bot.edit_message_text(
                chat_id=sent.chat, message_id=int(sent.message_id), **_content(part)
            )
        except Exception as error:  # noqa: BLE001
            if not is_unchanged(error):
                result = self._api.explain(error)
        return self._line.conditions.observe(repeatable(result))

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        download.check_size(attachment, attachment.size, min(max_bytes, _LARGEST_DOWNLOAD))
        try:
            file = wire.File.model_validate(await self._api.bot.ask("getFile", file_id=attachment.handle))
        except Exception as error:  # noqa: BLE001
            why = self._api.why(error)
            raise DownloadFailed(say("telegram.file_refused", name=attachment.name, why=why)) from None
        url = f"{self._api.bot.base_file_url}/{quote(file.file_path)}"
        return await download.download(url, replace(attachment, size=file.file_size), max_bytes)

    async def diagnose(self, destinations: Sequence[Address], *, live: bool) -> list[Finding]:
        try:
            checked_token(self._secrets)
            endpoint = self._webhook.endpoint() if self._webhook else None
            if live:
                return await ask_telegram(
                    self._api, endpoint, destinations, self._line.clock.now().timestamp()
                )
        except Exception as error:  # noqa: BLE001
            return [Finding(self.platform, "failed", self._api.why(error))]
        return [Finding(self.platform, "ok", say("telegram.token_well_formed"))]

    async def _listen(self, host: Host) -> None:
        me = await self._line.persist(self._api.identity)
        self._line.conditions.up("outbound")
        self._line.tasks.spawn(publish_menu(self._api, host.commands))
        intake = Intake(self._line, host, me, self._language)
        restore = partial(self._line.persist, intake.restore)

        async def poll() -> None:
            await restore()
            await Polling(self._line).listen(intake)

        if self._webhook:
            self._line.tasks.spawn(host.while_leading(restore))
            await self._webhook.listen(intake)
        await self._line.conditions.hold_the_line(host, poll)

    async def _create(self, request: Callable[[], Awaitable[telegram.Message]]) -> SendResult:
        try:
            message = await request()
            result: SendResult = Delivered(str(message.chat.id), str(message.message_id))
        except Exception as error:  # noqa: BLE001
            result = self._api.explain(error)
        return self._line.conditions.observe(result)


def _placing(target: Target) -> dict[str, Any]:
    placing = {"chat_id": wire.chat_id(target.address), "message_thread_id": wire.topic_id(target.address)}
    if target.thread and target.thread.isdecimal():
        reply = telegram.ReplyParameters(int(target.thread), allow_sending_without_reply=True)
        return placing | {"reply_parameters": reply}
    return placing


def _content(part: Part) -> dict[str, Any]:
    """An edit that names no keyboard takes the buttons away."""
    rows = [[telegram.InlineKeyboardButton(**key) for key in row] for row in part.body["keyboard"]]
    return {
        "text": part.body["html"],
        "parse_mode": "HTML",
        "link_preview_options": telegram.LinkPreviewOptions(is_disabled=True),
        "reply_markup": telegram.InlineKeyboardMarkup(rows) if rows else None,
    }
