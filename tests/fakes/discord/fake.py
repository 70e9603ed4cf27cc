"""Discord on loopback."""

from aiohttp import web

from adapters.connection import REQUEST_TIMEOUT
from adapters.discord import DiscordAdapter
from config.addresses import Account, Address
from config.secrets import Secrets
from config.settings import Settings
from tests.fakes.chat import Event
from tests.fakes.discord import world as w
from tests.fakes.discord.gateway import DIRECT_MESSAGES, GUILD_MESSAGES, GUILDS, Gateway
from tests.fakes.discord.limits import MAX_FILE
from tests.fakes.discord.markup import seen
from tests.fakes.discord.rest import COMMAND, COMPLETION, EPHEMERAL, FORM, PRESS, Interaction, Rest
from tests.fakes.discord.typed import invocation
from tests.fakes.discord.world import ApiError, answer
from tests.fakes.platform import LONG_WAIT, SHORT_WAIT, FakePlatform, Fault

_REFUSALS = {
    Fault.NO_SUCH_CHAT: (404, 10003, "Unknown Channel"),
    Fault.FORBIDDEN: (403, 50013, "Missing Permissions"),
    Fault.REVOKED_TOKEN: (401, 0, "401: Unauthorized"),
    Fault.BAD_CONTENT: (400, 50035, "Invalid Form Body"),
}


class FakeDiscord(FakePlatform):
    """`fail` also knows the kinds `application`, `gateway`, `overwrite_commands`, `open_direct_chat`,
    `start_thread`, `history`, `respond` and `follow_up`. The socket's faults are methods of `gateway`.
    """

    platform = "discord"
    modes = ("gateway",)
    tokens = (w.TOKEN,)
    wrong_token = w.WRONG_TOKEN
    admin, member, stranger = (Account("discord", each) for each in (w.ADMIN, w.MEMBER, w.STRANGER))
    public, private, not_joined = (Address("discord", each) for each in (w.PUBLIC, w.PRIVATE, w.NOT_JOINED))

    def __init__(self, mode=None, *, gateway_url=None):
        super().__init__(mode, gateway_url=gateway_url)
        self.world = w.World()
        self.gateway = Gateway(self.world)
        self.commands = []
        self.interactions = {}
        self.requests = []
        self.application = {}
        """Further fields of the application."""
        self.sessions_left = 1000
        self._rest = Rest(self)
        self._files = {}

    def routes(self):
        sockets = [web.get(path, self.gateway.serve) for path in ("/socket", "/resume", "/gateway")]
        return [*self._rest.routes(), *sockets, web.get("/attachments/{id}", self._serve_file)]

    def environment(self):
        return {"DISCORD_BOT_TOKEN": w.TOKEN, "FOOTNOTES_DISCORD__API_URL": f"{self.url}/api/v10"}

    def adapter(self, clock, *, token=None, timeout=REQUEST_TIMEOUT):
        self.world.clock = clock  # ids hold the time, and history is asked for by id
        settings = Settings(discord={"api_url": f"{self.url}/api/v10"})
        return DiscordAdapter(settings, Secrets(discord_bot_token=token or w.TOKEN), clock, timeout=timeout)

    @property
    def connected(self):
        return self.gateway.connected and bool(self.commands)

    def person(self, number):
        person = str(710_000_000_000_000_000 + number)
        self.world.people.add(person)
        return Account("discord", person)

    def refusal(self, fault):
        if fault in _REFUSALS:
            return ApiError(*_REFUSALS[fault]).response
        return self.rate_limit(SHORT_WAIT if fault is Fault.SHORT_RATE_LIMIT else LONG_WAIT)

    @staticmethod
    def rate_limit(seconds, *, is_global=False):
        body = {"message": "You are being rate limited.", "retry_after": seconds, "global": is_global}
        return answer(body, 429, {"Via": "1.1 google", "Retry-After": str(seconds)})

    async def _hang_up(self):
        self.gateway.cut()

    # What only Discord has

    def open_thread(self, chat, *, root=None, name="thread", private=False):
        kind = w.PRIVATE_THREAD if private else w.PUBLIC_THREAD
        thread = self.world.add_thread(self.world.at(chat), root or self.world.new_id(), name, kind)
        self.gateway.dispatch("THREAD_CREATE", thread.payload(), GUILDS)
        return thread.address

    def make_private(self, chat):
        self.change(chat, hidden=True)

    def change(self, chat, **fields):
        """Set fields of a `world.Channel`, and tell the bot."""
        channel = self.world.at(chat)
        vars(channel).update(fields)
        self.gateway.dispatch(
            "THREAD_UPDATE" if channel.parent else "CHANNEL_UPDATE", channel.payload(), GUILDS
        )

    def interaction_of(self, event):
        """Set `expired` on it to let its time run out. A slow machine alone never does."""
        return next(each for each in self.interactions.values() if each.event is event)

    async def suggestions(self, text, option):
        data = invocation(text, self.commands, focused=option)
        event = await self._interaction(COMPLETION, data, self.member, self.public).deliver()
        return [each["value"] for each in (await event.acknowledgement()).native["data"]["choices"]]

    # What people do

    async def _command(self, text, user, chat, files):
        data = invocation(text, self.commands, [self._attach(each) for each in files])
        return self._interaction(COMMAND, data, user, chat)

    async def _press(self, button, message, user):
        if isinstance(message, Event):
            pressed = self.world.new_message(self.world.at(message.chat), w.BOT, "", flags=EPHEMERAL)
        else:
            pressed = message.native["message"]
        data = {"custom_id": button.id, "component_type": 2}
        return self._interaction(PRESS, data, user, message.chat, message=pressed)

    async def _answer(self, press, text):
        form = press.acknowledgements[0].native["data"]
        filled = {"type": 4, "custom_id": form["components"][0]["components"][0]["custom_id"], "value": text}
        data = {"custom_id": form["custom_id"], "components": [{"type": 1, "components": [filled]}]}
        pressed = self.interaction_of(press).payload.get("message")
        return self._interaction(FORM, data, press.user, press.chat, message=pressed)

    async def _say(self, text, user, chat, files, replying_to, mention):
        channel = self._channel_for(user, chat)
        fields = {"attachments": [self._attach(each) for each in files]}
        if replying_to:
            answered = replying_to.native["message"]
            fields |= {"message_reference": {"message_id": answered["id"]}, "referenced_message": answered}
        if mention or replying_to:
            fields["mentions"] = [w.user(w.BOT)]
        message = self.world.new_message(channel, user.user, f"<@{w.BOT}> " * mention + text, **fields)
        channel.messages[message["id"]] = message

        async def deliver(_):
            self._announce(channel, self.as_the_bot_sees(message))

        return Event(deliver, user=user, chat=channel.address, message_id=message["id"])

    def _channel_for(self, user, chat):
        return self.world.at(user.direct if chat.person else chat)

    def _interaction(self, kind, data, user, chat, **fields):
        channel, number = self._channel_for(user, chat), self.world.new_id()
        sender = {"user": w.user(user.user)}
        if not channel.person:
            sender = {"guild_id": w.SERVER, "member": w.member(user.user) | sender}
        payload = {
            "id": number,
            "application_id": w.BOT,
            "type": kind,
            "token": f"reply-{number}",
            "version": 1,
        }
        payload |= {"attachment_size_limit": MAX_FILE, "channel": channel.partial(), "data": data}
        payload |= sender | fields

        async def deliver(_):
            self.gateway.dispatch("INTERACTION_CREATE", payload)

        event = Event(deliver, user=user, chat=channel.address)
        self.interactions[payload["token"]] = Interaction(payload, event)
        return event

    def _attach(self, file):
        number = self.world.new_id()
        self._files[number] = file.content
        described = {"filename": file.name, "content_type": file.media_type, "size": len(file.content)}
        return {"id": number, "url": f"{self.url}/attachments/{number}?hm=signed", **described}

    async def _serve_file(self, request):
        if "Authorization" in request.headers:
            self.violations.append("the token was sent along with a download")
        content = self._files.get(request.match_info["id"])
        return web.Response(body=content) if content is not None else web.Response(status=404)

    # What the bot does

    def post_as_bot(self, channel, body, files, replied_to):
        attachments = [self._attach(each) for each in files]
        content = (body.get("content") or "").strip()
        message = self.world.new_message(channel, w.BOT, content, attachments=attachments)
        channel.messages[message["id"]], channel.archived = message, False
        root = channel.id if channel.parent and channel.id in channel.parent.messages else None
        native = {"body": body, "message": message}
        self.post(
            seen(body, files),
            id=message["id"],
            chat=channel.address,
            thread=replied_to or root,
            native=native,
        )
        # The nonce comes back in the answer and the event, and never in history.
        echoed = message | {"nonce": body.get("nonce")}
        self._announce(channel, echoed)
        return echoed

    def delete(self, message):
        super().delete(message)
        del self.world.at(message.chat).messages[message.id]

    def as_the_bot_sees(self, message):
        """Without the privileged intent, what was not meant for the bot comes blank."""
        people = [message["author"], *message["mentions"]]
        if self.world.channels[message["channel_id"]].person or any(each["id"] == w.BOT for each in people):
            return message
        return message | {"content": "", "attachments": []}

    def _announce(self, channel, message):
        if channel.person:
            self.gateway.dispatch("MESSAGE_CREATE", message, DIRECT_MESSAGES)
        elif self.world.may(channel, w.VIEW):
            in_server = {"guild_id": w.SERVER, "member": w.member(message["author"]["id"])}
            self.gateway.dispatch("MESSAGE_CREATE", message | in_server, GUILD_MESSAGES)
