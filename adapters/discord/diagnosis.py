"""What `doctor` asks of Discord. It opens no socket and posts nothing."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Literal

from discord import Permissions

from adapters.discord.bot import Bot
from adapters.discord.channels import parent_of
from adapters.discord.failures import classify
from adapters.discord.invitation import invitation_url
from adapters.discord.permissions import NEEDED, in_channel
from adapters.discord.transport import Json, RequestFailed
from config.addresses import Address
from config.findings import Finding
from config.phrases import Phrase, say

Verdict = Literal["ok", "warning", "failed"]


async def diagnose(bot: Bot, destinations: Sequence[Address], *, live: bool) -> list[Finding]:
    invitation = invitation_url(bot.token)
    if not live:
        if invitation is None:
            return [_found("failed", say("discord.token_misshapen"))]
        return [_found("ok", say("discord.token_shaped"))]
    try:
        user = await bot.call("GET", "/users/@me")
        application = await bot.call("GET", "/oauth2/applications/@me")
    except RequestFailed as error:
        return [_found("failed", classify(error).why)]
    findings = [_found("ok", say("discord.logged_in", name=user["username"]))]
    if application.get("interactions_endpoint_url"):
        findings.append(_found("failed", say("discord.endpoint_set")))
    if invitation and application.get("approximate_guild_count") == 0:
        findings.append(_found("warning", say("discord.in_no_server", url=invitation)))
    return findings + [await _check(bot, str(user["id"]), address) for address in destinations]


async def _check(bot: Bot, own_id: str, address: Address) -> Finding:
    try:
        if address.person:
            await bot.http.get_user(address.person)
            return _about(address, "ok", say("discord.person_exists"))
        channel = await _channel(bot, address.topic or address.chat)
        if not channel.get("guild_id"):
            return _about(address, "ok", say("discord.can_post"))
        parent = parent_of(channel)
        held = await _permissions(bot, own_id, await _channel(bot, parent) if parent else channel)
    except RequestFailed as error:
        return _about(address, "failed", classify(error).why)
    if not (missing := [name for name, needed in NEEDED.items() if not needed <= held]):
        return _about(address, "ok", say("discord.can_post"))
    can_post = held.view_channel and (held.send_messages_in_threads if parent else held.send_messages)
    lacks = say("discord.lacks_permissions", names=", ".join(missing))
    return _about(address, "warning" if can_post else "failed", lacks)


async def _channel(bot: Bot, channel_id: str) -> Json:
    return dict(await bot.http.get_channel(channel_id))


async def _permissions(bot: Bot, own_id: str, channel: Json) -> Permissions:
    server = str(channel["guild_id"])
    roles = [str(each) for each in (await bot.http.get_member(server, own_id))["roles"]]
    held = [each for each in await bot.http.get_roles(server) if str(each["id"]) in (server, *roles)]
    granted = reduce(or_, (int(each["permissions"]) for each in held), 0)
    return in_channel(granted, channel.get("permission_overwrites") or [], server, roles, own_id)


def _about(address: Address, verdict: Verdict, detail: Phrase) -> Finding:
    return _found(verdict, say("discord.about", address=str(address), detail=detail))


def _found(verdict: Verdict, detail: Phrase) -> Finding:
    return Finding("discord", verdict, detail)
