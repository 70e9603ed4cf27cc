"""The outbound side: posts, edits and uploads, and the search for a send whose answer was lost."""

import io
import json
import re
from datetime import datetime, timedelta

import discord
from discord.http import MultipartParameters

from adapters.discord.attempts import Attempt, Attempts, fingerprint
from adapters.discord.bot import Bot
from adapters.discord.destinations import Destinations, Spot
from adapters.discord.failures import (
    NO_HISTORY_FOR_REPLY,
    classify,
    classify_repeatable,
    code_of,
    is_bad_destination,
)
from adapters.discord.transport import Json, RequestFailed
from adapters.message import File
from adapters.outbound import Delivered, Part, SendResult, Target

_PAGE = 100
_PAGES_SEARCHED = 10
_CLOCK_SKEW = timedelta(seconds=5)


class Outlet:
    def __init__(self, bot: Bot, attempts: Attempts) -> None:
        self._bot, self._attempts = bot, attempts
        self._destinations = Destinations(bot)

    async def post(self, body: Json, target: Target, key: str, file: File | None = None) -> SendResult:
        try:
            *preferred, last = await self._destinations.spots(target)
        except Exception as error:  # noqa: BLE001 - nothing has been posted yet
            return classify_repeatable(error)
        for spot in preferred:
            if not is_bad_destination(result := await self._post_at(spot, body, key, file)):
                return result
        return await self._post_at(last, body, key, file)

    async def edit(self, sent: Delivered, part: Part) -> SendResult:
        try:
            await self._bot.http.edit_message(sent.chat, sent.message_id, params=_parameters(part.body))
        except Exception as error:  # noqa: BLE001 - the caller is promised a result
            return classify_repeatable(error)
        return sent

    async def find(self, target: Target, key: str, since: datetime) -> Delivered | None:
        if known := self._attempts.known(key):
            return known
        try:
            channel, bot = await self._destinations.channel(target.address), await self._bot.own_id()
        except RequestFailed:
            return None
        for chat in dict.fromkeys([target.thread or channel, channel]):
            ours = [each for each in await self._history(chat, since) if str(each["author"]["id"]) == bot]
            if found := self._attempts.recognise(key, chat, ours):
                return found
        return None

    async def _post_at(self, spot: Spot, body: Json, key: str, file: File | None) -> SendResult:
        # Discord answers a nonce that it saw in the last few minutes with the message it already has.
        payload = body | {"nonce": key, "enforce_nonce": True}
        if spot.reply_to:
            payload["message_reference"] = {"message_id": spot.reply_to, "fail_if_not_exists": False}
        looks = fingerprint(body.get("content", ""), [len(file.content)] if file else [])
        await self._attempts.begin(key, Attempt(looks, spot.channel))
        try:
            message = await self._bot.http.send_message(spot.channel, params=_parameters(payload, file))
            self._attempts.arrived(key, dict(message))
            return Delivered(spot.channel, str(message["id"]))
        except Exception as error:  # noqa: BLE001 - the caller is promised a result
            if spot.reply_to and code_of(error) == NO_HISTORY_FOR_REPLY:
                return await self._post_at(Spot(spot.channel), body, key, file)
            return classify(error)

    async def _history(self, chat: str, since: datetime) -> list[Json]:
        """Oldest first, and as much as Discord will show."""
        after = discord.utils.time_snowflake(since - _CLOCK_SKEW)
        messages: list[Json] = []
        for _ in range(_PAGES_SEARCHED):
            try:
                page = await self._bot.http.logs_from(chat, _PAGE, after=after)
            except RequestFailed:
                break
            messages += sorted(map(dict, page), key=lambda each: int(each["id"]))
            if len(page) < _PAGE:
                break
            after = int(messages[-1]["id"])
        return messages


def _parameters(payload: Json, file: File | None = None) -> MultipartParameters:
    if file is None:
        return MultipartParameters(payload, None, None)
    name = re.sub(r'[\x00-\x1f\x7f"/\\]', "_", file.name) or "file"
    upload = discord.File(io.BytesIO(file.content), name)
    described = payload | {"attachments": [{"id": "0", "filename": name}]}
    fields: list[Json] = [
        {"name": "payload_json", "value": json.dumps(described)},
        {"name": "files[0]", "value": upload.fp, "filename": name, "content_type": file.media_type},
    ]
    return MultipartParameters(None, fields, [upload])
