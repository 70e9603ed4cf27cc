"""What `doctor` asks of Telegram. It only reads, and never polls: that would displace a running gateway."""

from collections.abc import Sequence

from adapters.telegram.api import Api
from adapters.telegram.webhook import Endpoint
from adapters.telegram.wire import PLATFORM, Chat, Membership, User, WebhookInfo, chat_id, topic_id
from config.addresses import Address
from config.findings import Finding
from config.phrases import Phrase, say


async def ask_telegram(
    api: Api, endpoint: Endpoint | None, destinations: Sequence[Address], now: float
) -> list[Finding]:
    me = await api.identity()
    info = WebhookInfo.model_validate(await api.bot.ask("getWebhookInfo"))
    return [
        Finding(PLATFORM, "ok", say("telegram.token_accepted", bot=f"@{me.username}")),
        _inbound(info, endpoint, now),
        *[await _destination(api, me, address) for address in destinations],
    ]


def _inbound(info: WebhookInfo, endpoint: Endpoint | None, now: float) -> Finding:
    if endpoint is None and info.url:
        return Finding(PLATFORM, "warning", say("telegram.webhook_left_over"))
    if endpoint is None:
        return Finding(PLATFORM, "ok", say("telegram.polling_ready"))
    if why := endpoint.trouble(info, now):
        return Finding(PLATFORM, "failed" if info.url else "warning", why)
    return Finding(PLATFORM, "ok", say("telegram.webhook_ready", url=endpoint.url))


async def _destination(api: Api, me: User, address: Address) -> Finding:
    try:
        obstacle = await _obstacle(api, me, address)
    except Exception as error:  # noqa: BLE001
        obstacle = api.why(error)
    if obstacle:
        return Finding(PLATFORM, "failed", say("telegram.cannot_post", chat=str(address), why=obstacle))
    return Finding(PLATFORM, "ok", say("telegram.can_post", chat=str(address)))


async def _obstacle(api: Api, me: User, address: Address) -> Phrase | None:
    chat = Chat.model_validate(await api.bot.ask("getChat", chat_id=chat_id(address)))
    if chat.type == "private":
        return None
    member = Membership.model_validate(await api.bot.ask("getChatMember", chat_id=chat.id, user_id=me.id))
    if member.status in ("left", "kicked") or not member.is_member:
        return say("telegram.bad_chat")
    if topic_id(address) and not chat.is_forum:
        return say("telegram.no_topics")
    return None if _may_post(chat, member) else say("telegram.no_rights")


def _may_post(chat: Chat, member: Membership) -> bool:
    if member.status in ("administrator", "creator"):
        return chat.type != "channel" or member.can_post_messages is not False
    rights = member if member.status == "restricted" else chat.permissions
    return chat.type != "channel" and False not in (rights.can_send_messages, rights.can_send_documents)
