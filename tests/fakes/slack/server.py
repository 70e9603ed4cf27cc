"""A Slack workspace on loopback, with an app that was installed from our manifest."""

import itertools
import time
from typing import NamedTuple

from aiohttp import web

from adapters.connection import REQUEST_TIMEOUT
from adapters.slack import SlackAdapter
from adapters.slack.manifest import manifest
from config.addresses import Account, Address
from config.secrets import Secrets
from config.settings import Settings
from tests.fakes.chat import Event, Seen
from tests.fakes.platform import LONG_WAIT, SHORT_WAIT, FakePlatform, Fault
from tests.fakes.slack import workspace
from tests.fakes.slack.blocks import Breach, as_sent_by_a_client, escaped, read_message
from tests.fakes.slack.delivery import SlackEvent, Sockets, call_gateway, signed
from tests.fakes.slack.methods import Methods
from tests.fakes.slack.workspace import (
    APP_TOKEN,
    BOT_TOKEN,
    BOT_USER,
    SIGNING_SECRET,
    TEAM,
    channel_of,
    error,
)

_ERRORS = {
    Fault.NO_SUCH_CHAT: "channel_not_found",
    Fault.FORBIDDEN: "restricted_action",
    Fault.REVOKED_TOKEN: "token_revoked",
    Fault.BAD_CONTENT: "invalid_blocks",
}
_WAITS = {Fault.SHORT_RATE_LIMIT: SHORT_WAIT, Fault.LONG_RATE_LIMIT: LONG_WAIT}


class Whisper(NamedTuple):
    """A message that only one person sees, sent apart from an acknowledgement."""

    user: str
    chat: Address
    thread: str | None
    seen: Seen


class FakeSlack(FakePlatform):
    """Its own kinds for `fail` are the names of the other methods, `upload bytes` and `respond`."""

    platform = "slack"
    modes = ("socket", "http")
    tokens = (BOT_TOKEN, APP_TOKEN, SIGNING_SECRET)
    wrong_token = "xoxb-1111-2222-wrongbottoken"
    admin = Account("slack", "U0ADMIN")
    member = Account("slack", "U0MEMBER")
    stranger = Account("slack", "U0STRANGER")
    public = Address("slack", workspace.PUBLIC)
    private = Address("slack", workspace.PRIVATE)
    not_joined = Address("slack", workspace.NOT_JOINED)
    team = TEAM

    def __init__(self, mode=None, *, gateway_url=None):
        super().__init__(mode, gateway_url=gateway_url)
        self.scopes = set(self.manifest["oauth_config"]["scopes"]["bot"])
        self.channels = workspace.channels()
        self.homes = {}
        """The workspace of each person who comes from another, through a shared channel."""
        self.page_size = 100
        self.fails_after_storing = False
        """Whether a post is stored and then answered with `fatal_error`."""
        self.calls = []
        """Every call of the Web API, as its method and its arguments."""
        self.whispers: list[Whisper] = []
        self.files = {}
        self.triggers = {}
        self.sockets = Sockets(self)
        self._methods = Methods(self)
        self._events: list[SlackEvent] = []
        self._numbers = itertools.count(1)
        self._last_microsecond = 0

    @property
    def manifest(self):
        return manifest((), self.gateway_url if self.mode == "http" else None)

    def allow_reading_back(self):
        """Grant the optional scopes by which an uncertain message is found in a channel."""
        self.scopes |= {"channels:history", "groups:history"}

    def routes(self):
        return [
            web.route("*", "/api/{method}", self._methods.serve),
            web.post("/upload/{file}", self._methods.receive_bytes),
            web.get("/files/{file}", self._methods.send_bytes),
            web.post("/respond/{event}", self._respond),
            web.get("/link", self.sockets.serve),
        ]

    def environment(self):
        way_in = (
            {"SLACK_APP_TOKEN": APP_TOKEN}
            if self.mode == "socket"
            else {"SLACK_SIGNING_SECRET": SIGNING_SECRET}
        )
        return {"SLACK_BOT_TOKEN": BOT_TOKEN, "FOOTNOTES_SLACK__API_URL": f"{self.url}/api/", **way_in}

    def adapter(self, clock, *, token=None, timeout=REQUEST_TIMEOUT, **variables):
        """`variables` replace those of `environment`."""
        secrets = Secrets.read({**self.environment(), "SLACK_BOT_TOKEN": token or BOT_TOKEN, **variables})
        settings = Settings(slack={"api_url": f"{self.url}/api/"}, server={"public_url": self.gateway_url})
        return SlackAdapter(settings, secrets, clock, timeout=timeout)

    @property
    def connected(self):
        if self.mode == "socket":
            return bool(self.sockets.open)
        return bool(self.gateway_url and self.attempts["auth.test"])

    def person(self, number):
        return Account("slack", f"U1{number:05}")

    def make_private(self, chat):
        self.channels[chat.chat]["is_private"] = True

    def refusal(self, fault):
        if fault in _WAITS:
            headers = {"Retry-After": str(_WAITS[fault])}
            return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers=headers)
        return error(_ERRORS[fault])

    async def _hang_up(self):
        self.sockets.cut()

    # What people do

    async def _command(self, text, user, chat, files):
        if files:  # a slash command carries none
            return await self._say(text, user, chat, files, None, not chat.person)
        name, _, rest = text.partition(" ")
        channel = self.channels.get(chat.chat, {"name": "directmessage", "is_private": False})
        payload = {
            "command": name,
            "text": escaped(rest),
            "team_id": self.homes.get(user, TEAM),
            "user_id": user.user,
            "user_name": _name_of(user),
            "channel_id": channel_of(chat),
            "channel_name": "privategroup" if channel["is_private"] else channel["name"],
        }
        return self._with_reply_handles(self.event("slash_commands", payload, user, chat))

    async def _say(self, text, user, chat, files, replying_to, mention):
        ts = self.next_ts()
        message = {
            "type": "message" if chat.person else "app_mention",
            "user": user.user,
            "team": self.homes.get(user, TEAM),
            "channel": channel_of(chat),
            "ts": ts,
            "text": f"<@{BOT_USER}> " * bool(mention) + as_sent_by_a_client(text),
        }
        if chat.person:
            message |= {"channel_type": "im", **({"subtype": "file_share"} if files else {})}
        if replying_to:
            message["thread_ts"] = replying_to.thread or replying_to.native["ts"]
        if files:
            message["files"] = [self.describe_file(self.keep_file(file)) for file in files]
        payload = {
            "type": "event_callback",
            "team_id": TEAM,
            "event_id": f"Ev{next(self._numbers)}",
            "is_ext_shared_channel": user in self.homes,
            "event": message,
        }
        name = "message.im" if chat.person else "app_mention" if mention else "message.channels"
        if name not in self.manifest["settings"]["event_subscriptions"]["bot_events"]:
            return Event(_to_nobody, user=user, chat=chat, message_id=ts)
        return self.event("events_api", payload, user, chat, message_id=ts)

    async def _press(self, button, message, user):
        is_ephemeral = isinstance(message, Event)
        container = {
            "message_ts": self.next_ts() if is_ephemeral else message.id,
            "is_ephemeral": is_ephemeral,
        }
        if not is_ephemeral and message.thread:
            container["thread_ts"] = message.thread
        action = {"type": "button", "action_id": "a", "block_id": "b", "value": button.id}
        payload = {
            "type": "block_actions",
            **self._actor(user),
            "channel": {"id": channel_of(message.chat)},
            "container": container,
            "actions": [{**action, "action_ts": self.next_ts()}],
        }
        return self._with_reply_handles(self.event("interactive", payload, user, message.chat))

    async def _answer(self, press, text):
        [field] = press.view["blocks"]
        values = {
            field["block_id"]: {field["element"]["action_id"]: {"type": "plain_text_input", "value": text}}
        }
        view = {**press.view, "id": press.view_id, "state": {"values": values}}
        payload = {"type": "view_submission", **self._actor(press.user), "view": view}
        return self.event("interactive", payload, press.user, press.chat)

    def event(self, kind, payload, user, chat, message_id=None):
        """An event of any shape, not yet delivered."""
        event = SlackEvent(self._deliver, kind, payload, user=user, chat=chat, message_id=message_id)
        self._events.append(event)
        return event

    def expire(self, event):
        """Its trigger and its reply handle work no more."""
        self.triggers.pop(event.payload["trigger_id"], None)
        event.replies_left = 0

    def _actor(self, user):
        home = self.homes.get(user, TEAM)
        return {"user": {"id": user.user, "username": _name_of(user), "team_id": home}, "team": {"id": TEAM}}

    def _with_reply_handles(self, event):
        trigger = f"{next(self._numbers)}.{self.next_ts()}"
        event.payload |= {
            "trigger_id": trigger,
            "response_url": f"{self.url}/respond/{len(self._events) - 1}",
        }
        self.triggers[trigger] = event
        return event

    async def _deliver(self, event):
        if self.mode == "socket":
            await self.sockets.deliver(event)
        else:
            self.spawn(call_gateway(self, event, signed(event)))

    # What the bot does

    def acknowledged(self, event, body):
        if body and (event.kind != "slash_commands" or body.get("response_type") == "in_channel"):
            self.violations.append(f"an acknowledgement that the sender would not see alone: {body}")
        try:
            event.acknowledged_with(body)
        except Breach as breach:
            self.violations.append(f"an acknowledgement: {breach}")

    def whisper(self, user, chat, arguments, event=None):
        seen = read_message({"unfurl_links": False, "unfurl_media": False, **arguments})
        self.whispers.append(Whisper(user, chat, arguments.get("thread_ts"), seen))
        theirs = (each for each in reversed(self._events) if (each.user.user, each.chat) == (user, chat))
        if event := event or next(theirs, None):
            event.whisper(seen)

    async def _respond(self, request):
        event, body = self._events[int(request.match_info["event"])], await request.json()
        if body.get("replace_original") is not False or body.get("response_type") != "ephemeral":
            self.violations.append(f"a response that everybody would see: {body}")

        def store():
            if event.replies_left == 0:
                return web.Response(status=404, text="expired_url")
            event.replies_left -= 1
            self.whisper(event.user.user, event.chat, body, event)
            return web.Response(text="ok")

        return await self.attempt("respond", request, store)

    def next_ts(self):
        self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
        return "{}.{:06}".format(*divmod(self._last_microsecond, 10**6))

    def keep_file(self, file):
        self.files[file_id := f"F{next(self._numbers):06}"] = file
        return file_id

    def describe_file(self, file_id):
        file, url = self.files[file_id], f"{self.url}/files/{file_id}"
        described = {"id": file_id, "name": file.name, "mimetype": file.media_type, "size": len(file.content)}
        return {**described, "url_private": url, "url_private_download": url}


def _name_of(user):
    return user.user.removeprefix("U0").lower()


async def _to_nobody(_):
    """The app is not subscribed to this event."""
