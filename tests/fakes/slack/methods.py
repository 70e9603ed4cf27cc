"""The Web API of the fake. Each method is also a kind of request for `fail`."""

import json
from functools import partial

from aiohttp import web

from adapters.message import File
from tests.fakes import specs
from tests.fakes.chat import Seen
from tests.fakes.slack.blocks import Breach, read_message, read_modal, require
from tests.fakes.slack.workspace import (
    APP_TOKEN,
    BOT_ID,
    BOT_TOKEN,
    BOT_USER,
    TEAM,
    address_of,
    channel_of,
    error,
    ok,
)

_KINDS = {"chat.postMessage": "create", "chat.update": "edit", "files.completeUploadExternal": "upload"}
_JSON_ARGUMENTS = ("blocks", "files", "metadata", "view")


class Refusal(Exception):
    """Slack says no to a request that broke no rule."""

    def __init__(self, code, **more):
        self.response = error(code, **more)


class Methods:
    def __init__(self, slack):
        self.slack = slack

    async def serve(self, request):
        name = request.match_info["method"]
        arguments = await _arguments(request)
        self.slack.calls.append((name, arguments))
        self.slack.violations += [f"{name}: {breach}" for breach in _spec_breaches(name, arguments)]
        method = getattr(self, name.replace(".", "_"), None)
        if method is None:
            self.slack.violations.append(f"this fake has no method {name}")
            return error("unknown_method")
        if code := _token_refusal(name, request.headers.get("Authorization")):
            return error(code)
        return await self.slack.attempt(_KINDS.get(name, name), request, partial(self.run, method, arguments))

    def run(self, method, arguments):
        try:
            return method(arguments)
        except Refusal as refusal:
            return refusal.response
        except Breach as breach:
            self.slack.violations.append(f"{method.__name__}: {breach}")
            return error(breach.code)

    def auth_test(self, _):
        response = ok(user_id=BOT_USER, bot_id=BOT_ID, team_id=TEAM, user="footnotes", team="Home")
        response.headers["X-OAuth-Scopes"] = ",".join(sorted(self.slack.scopes))
        return response

    def apps_connections_open(self, _):
        return ok(url=self.slack.sockets.new_address())

    def chat_postMessage(self, arguments):  # noqa: N802
        self._needs("chat:write")
        chat, seen = self._writable(arguments["channel"]), read_message(arguments)
        metadata = arguments.get("metadata")
        require("." not in (metadata or {}).get("event_type", ""), "a dot", "invalid_metadata_format")
        ts = self.slack.next_ts()
        native = {"ts": ts, "metadata": metadata, "text": arguments.get("text"), "user": BOT_USER}
        self.slack.post(seen, id=ts, chat=chat, thread=self._root(arguments), native=native)
        return error("fatal_error") if self.slack.fails_after_storing else ok(channel=channel_of(chat), ts=ts)

    def chat_update(self, arguments):
        self._needs("chat:write")
        require(arguments["channel"][0] != "U", "an edit names a user", "channel_not_found")
        require("blocks" in arguments, "without blocks, an edit keeps the old ones")
        message = self.slack.find(arguments["ts"])
        if message is None or message.chat != self._writable(arguments["channel"]):
            raise Refusal("message_not_found")
        message.edit(read_message(arguments))
        message.native["text"] = arguments.get("text")
        return ok(channel=arguments["channel"], ts=message.id)

    def chat_postEphemeral(self, arguments):  # noqa: N802
        self._needs("chat:write")
        chat = self._writable(arguments["channel"])
        self.slack.whisper(arguments["user"], chat, arguments)
        return ok(message_ts=self.slack.next_ts())

    def views_open(self, arguments):
        event = self.slack.triggers.pop(arguments["trigger_id"], None)
        if event is None:
            raise Refusal("expired_trigger_id")
        event.open_form(arguments["view"], read_modal(arguments["view"]))
        return ok(view={"id": event.view_id})

    def conversations_open(self, arguments):
        self._needs("im:write")
        return ok(channel={"id": channel_of(address_of(arguments["users"]))})

    def conversations_info(self, arguments):
        self._needs(f"{self._family(arguments['channel'])}:read")
        return ok(channel={"id": arguments["channel"], **self.slack.channels[arguments["channel"]]})

    def conversations_history(self, arguments):
        return self._page(arguments, [each for each in self._readable(arguments) if not each.thread][::-1])

    def conversations_replies(self, arguments):
        thread = [each for each in self._readable(arguments) if arguments["ts"] in (each.id, each.thread)]
        return self._page(arguments, thread)

    def files_getUploadURLExternal(self, arguments):  # noqa: N802
        self._needs("files:write")
        require(int(arguments["length"]) > 0, "an empty file", "missing_argument")
        file_id = self.slack.keep_file(File(arguments["filename"], "application/octet-stream", b""))
        return ok(
            file_id=file_id, upload_url=f"{self.slack.url}/upload/{file_id}?length={arguments['length']}"
        )

    async def receive_bytes(self, request):
        file_id, content = request.match_info["file"], await request.read()
        if len(content) != int(request.query["length"]) or "Authorization" in request.headers:
            self.slack.violations.append("an upload has the wrong length, or a token that it does not need")

        def store():
            announced = self.slack.files[file_id]
            self.slack.files[file_id] = File(announced.name, announced.media_type, content)
            return web.Response(text=f"OK - {len(content)}")

        return await self.slack.attempt("upload bytes", request, store)

    def files_completeUploadExternal(self, arguments):  # noqa: N802
        self._needs("files:write")
        require(arguments["channel_id"][0] != "U", "a share names a user", "invalid_channel")
        chat, [named] = self._writable(arguments["channel_id"]), arguments["files"]
        file = self.slack.files[named["id"]]
        require(
            file.content and not self.slack.find(named["id"]), "not uploaded, or shared", "file_not_found"
        )
        native = {"ts": self.slack.next_ts(), "user": BOT_USER}
        thread = self._root(arguments)
        self.slack.post(Seen(files=(file,)), id=named["id"], chat=chat, thread=thread, native=native)
        return ok(files=[named])

    def files_info(self, arguments):
        self._needs("files:read")
        if arguments["file"] not in self.slack.files:
            raise Refusal("file_not_found")
        shares = {}
        if share := self.slack.find(arguments["file"]):
            channel = channel_of(share.chat)
            kind = "public" if self._family(channel) == "channels" else "private"
            shares = {kind: {channel: [{"ts": share.native["ts"]}]}}
        return ok(file={**self.slack.describe_file(arguments["file"]), "shares": shares})

    async def send_bytes(self, request):
        if (
            request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}"
            or "files:read" not in self.slack.scopes
        ):
            raise web.HTTPFound("/sign-in")
        return web.Response(body=self.slack.files[request.match_info["file"]].content)

    def _needs(self, scope):
        if scope not in self.slack.scopes:
            raise Refusal("missing_scope", needed=scope)

    def _family(self, channel):
        if channel.startswith("D"):
            return "im"
        known = self.slack.channels.get(channel)
        if known is None or (known["is_private"] and not known["is_member"]):
            raise Refusal("channel_not_found")
        return "groups" if known["is_private"] else "channels"

    def _writable(self, channel):
        if not channel.startswith("U") and self._family(channel) != "im":
            if not self.slack.channels[channel]["is_member"]:
                raise Refusal("not_in_channel")
            if self.slack.channels[channel].get("is_archived"):
                raise Refusal("is_archived")
        return address_of(channel)

    def _root(self, arguments):
        parent = self.slack.find(arguments.get("thread_ts"))
        return (parent and parent.thread) or arguments.get("thread_ts")

    def _readable(self, arguments):
        self._needs(f"{self._family(arguments['channel'])}:history")
        messages = self.slack.messages(self._writable(arguments["channel"]))
        return [each for each in messages if float(each.native["ts"]) > float(arguments.get("oldest", 0))]

    def _page(self, arguments, messages):
        start = int(arguments.get("cursor", 0))
        end = start + min(int(arguments.get("limit", 100)), self.slack.page_size)
        hidden = () if arguments.get("include_all_metadata") == "1" else ("metadata",)
        shown = [{k: v for k, v in each.native.items() if k not in hidden} for each in messages[start:end]]
        more = end < len(messages)
        return ok(messages=shown, has_more=more, response_metadata={"next_cursor": str(end) if more else ""})


async def _arguments(request):
    body = await request.json() if request.content_type == "application/json" else await request.post()
    return {
        name: json.loads(value) if name in _JSON_ARGUMENTS and isinstance(value, str) else value
        for name, value in {**request.query, **body}.items()
    }


def _spec_breaches(name, arguments):
    methods = specs.spec(specs.SLACK_METHODS)
    if methods is None or name not in methods["methods"]:
        return []
    schema = methods["methods"][name]["args"]
    return specs.name_breaches([*arguments, "token"], known=schema["properties"], required=schema["required"])


def _token_refusal(name, header):
    if header is None:
        return "not_authed"
    token, right = header.removeprefix("Bearer "), APP_TOKEN if name == "apps.connections.open" else BOT_TOKEN
    if token == right:
        return None
    return "not_allowed_token_type" if token in (APP_TOKEN, BOT_TOKEN) else "invalid_auth"
