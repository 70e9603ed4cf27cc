"""The REST routes. They bear the paths of the specification, against which each request is checked."""

import json
from dataclasses import dataclass
from functools import partial

from aiohttp import web

from adapters.inbound import Prompt
from adapters.message import File
from config.addresses import Account
from tests.fakes.chat import Event
from tests.fakes.discord import limits
from tests.fakes.discord import world as w
from tests.fakes.discord.markup import seen
from tests.fakes.discord.world import ApiError, answer

EPHEMERAL = 64
COMMAND, PRESS, COMPLETION, FORM = 2, 3, 4, 5
NONCE_SECONDS = 180
_RESPONSES = {COMMAND: (4, 5, 9), PRESS: (4, 5, 6, 7, 9), COMPLETION: (8,), FORM: (4, 5, 6, 7)}
_WEBHOOK = "/webhooks/{webhook_id}/{webhook_token}"


@dataclass
class Interaction:
    payload: dict
    event: Event
    expired: bool = False
    is_thinking: bool = False


@dataclass
class Call:
    request: web.Request
    body: object
    files: list

    def __getitem__(self, name):
        return self.request.match_info[name]


class Rest:
    def __init__(self, fake):
        self._fake, self._world = fake, fake.world
        self._nonces = {}

    def routes(self):
        served = {
            "GET /users/@me": lambda call: answer(w.user(w.BOT)),
            "GET /users/{user_id}": lambda call: answer(w.user(self._known_person(call["user_id"]))),
            "POST /users/@me/channels": self._open_direct_chat,
            "GET /oauth2/applications/@me": self._application,
            "GET /gateway/bot": self._gateway,
            "PUT /applications/{application_id}/commands": self._overwrite_commands,
            "GET /guilds/{guild_id}/roles": lambda call: answer(self._world.roles()),
            "GET /guilds/{guild_id}/members/{user_id}": lambda call: answer(w.member(call["user_id"])),
            "GET /channels/{channel_id}": lambda call: answer(self._channel(call).payload()),
            "GET /channels/{channel_id}/messages": self._history,
            "POST /channels/{channel_id}/messages": self._create,
            "GET /channels/{channel_id}/messages/{message_id}": self._read,
            "PATCH /channels/{channel_id}/messages/{message_id}": self._edit,
            "POST /channels/{channel_id}/messages/{message_id}/threads": self._start_thread,
            "POST /interactions/{interaction_id}/{interaction_token}/callback": self._respond,
            f"POST {_WEBHOOK}": self._follow_up,
            f"DELETE {_WEBHOOK}/messages/@original": self._delete_response,
        }
        for route, handler in served.items():
            method, path = route.split()
            yield web.route(method, f"/api/v10{path}", partial(self._serve, path, handler))

    async def _serve(self, path, handler, request):
        call = Call(request, *await _body_and_files(request))
        self._fake.requests.append(f"{request.method} {path}")
        if "_token}" not in path and request.headers.get("Authorization") != f"Bot {w.TOKEN}":
            return ApiError(401, 0, "401: Unauthorized").response

        def carry_out():
            try:
                self._refuse(limits.spec_breaches(request.method, path, call.body))
                return handler(call)
            except ApiError as error:
                return error.response

        kind = "upload" if call.files else handler.__name__.strip("_<>")
        return await self._fake.attempt(kind, request, carry_out)

    def _refuse(self, breaches):
        if breaches:
            self._fake.violations += breaches
            raise ApiError(400, 50035, "Invalid Form Body")

    def _application(self, call):
        application = {"id": w.BOT, "name": "Footnotes", "description": "", "icon": None, "flags": 0}
        access = {"bot_public": False, "bot_require_code_grant": False, "verify_key": "0" * 64}
        return answer(application | access | {"owner": w.user(w.ADMIN)} | self._fake.application)

    def _gateway(self, call):
        limit = {"total": 1000, "remaining": self._fake.sessions_left, "reset_after": 3_600_000}
        return answer({"url": f"ws://{call.request.host}/socket", "shards": 1, "session_start_limit": limit})

    def _overwrite_commands(self, call):
        self._refuse(limits.command_breaches(call.body))
        self._fake.commands = [each | {"id": self._world.new_id()} for each in call.body]
        return answer(self._fake.commands)

    def _known_person(self, person):
        if person not in self._world.people:
            raise ApiError(404, 10013, "Unknown User")
        return person

    def _open_direct_chat(self, call):
        person = Account("discord", self._known_person(call.body["recipient_id"]))
        return answer(self._world.at(person.direct).payload())

    def _channel(self, call, needing=0):
        return self._world.channel(call["channel_id"], needing)

    def _message(self, call, needing=0):
        if not (message := self._channel(call, needing).messages.get(call["message_id"])):
            raise ApiError(404, 10008, "Unknown Message")
        return message

    def _read(self, call):
        message = self._message(call, w.HISTORY)
        thread = self._world.channels.get(message["id"])
        return answer(self._fake.as_the_bot_sees(message) | ({"thread": thread.payload()} if thread else {}))

    def _history(self, call):
        channel, query = self._channel(call), call.request.query
        if not self._world.may(channel, w.HISTORY):
            return answer([])
        later = [each for key, each in channel.messages.items() if int(key) > int(query["after"])]
        return answer([self._fake.as_the_bot_sees(each) for each in reversed(later[: int(query["limit"])])])

    def _create(self, call):
        body, channel = call.body, self._writable(call)
        self._refuse(limits.message_breaches(body, has_files=bool(call.files)))
        if any(len(file.content) > limits.MAX_FILE for file in call.files):
            raise ApiError(413, 40005, "Request entity too large")
        now, nonce = self._world.clock.monotonic(), body.get("nonce")
        earlier, used_at = self._nonces.get(nonce, (None, 0))
        if earlier and body.get("enforce_nonce") and now - used_at < NONCE_SECONDS:
            return answer(earlier)
        message = self._fake.post_as_bot(channel, body, call.files, self._replied_to(channel, body))
        self._nonces[nonce] = message, now
        return answer(message)

    def _writable(self, call):
        channel = self._channel(call)
        self._channel(call, (w.SEND_IN_THREADS if channel.parent else w.SEND) | w.ATTACH * bool(call.files))
        if channel.locked:
            raise ApiError(403, 160005, "Thread is locked")
        if channel.person in self._world.closed_to_direct_messages:
            raise ApiError(403, 50007, "Cannot send messages to this user")
        return channel

    def _replied_to(self, channel, body):
        if not (reference := body.get("message_reference")):
            return None
        if not self._world.may(channel, w.HISTORY):
            raise ApiError(403, 160002, "Cannot reply without permission to read message history")
        if reference["message_id"] in channel.messages:
            return reference["message_id"]
        if reference.get("fail_if_not_exists", True):
            raise ApiError(400, 50035, "Invalid Form Body")
        return None

    def _edit(self, call):
        message = self._message(call)
        if message["author"]["id"] != w.BOT:
            raise ApiError(403, 50005, "Cannot edit a message authored by another user")
        if self._channel(call).archived:
            raise ApiError(400, 50083, "Thread is archived")
        posted = self._fake.find(message["id"])
        # What an edit leaves out is kept, except for the mentions that were allowed.
        body = posted.native["body"] | {"allowed_mentions": None} | call.body
        self._refuse(limits.message_breaches(body, has_files=bool(posted.files)))
        posted.native["body"], message["content"] = body, (body.get("content") or "").strip()
        posted.edit(seen(body, posted.files))
        return answer(message)

    def _start_thread(self, call):
        channel = self._channel(call)
        if channel.type != w.TEXT:
            raise ApiError(400, 50024, "Cannot execute action on this channel type")
        root = self._message(call, w.CREATE_THREADS)["id"]
        if root in self._world.channels:
            raise ApiError(400, 160004, "A thread has already been created for this message")
        address = self._fake.open_thread(channel.address, root=root, name=call.body["name"])
        return answer(self._world.at(address).payload(), 201)

    def _respond(self, call):
        interaction = self._fake.interactions.get(call["interaction_token"])
        if not interaction or interaction.expired or interaction.payload["id"] != call["interaction_id"]:
            raise ApiError(404, 10062, "Unknown interaction")
        if interaction.event.acknowledgements:
            raise ApiError(400, 40060, "Interaction has already been acknowledged.")
        kind, data = call.body["type"], call.body.get("data") or {}
        if kind not in _RESPONSES[interaction.payload["type"]]:
            self._refuse([f"response {kind} to an interaction of type {interaction.payload['type']}"])
        shown = self._for_the_sender_alone(data) if kind == 4 else None
        form = Prompt(data["custom_id"], data["title"], _field(data)["label"]) if kind == 9 else None
        interaction.is_thinking = kind == 5
        interaction.event.acknowledge(shown, prompt=form, native=call.body)
        return web.Response(status=204)

    def _follow_up(self, call):
        acknowledgement = self._answered(call).event.acknowledgements[0]
        more = self._for_the_sender_alone(call.body)
        # The sender reads it as the rest of the same answer.
        for name, value in more.as_seen().items():
            setattr(
                acknowledgement,
                name,
                getattr(acknowledgement, name) + (f"\n{value}" if name == "text" else value),
            )
        acknowledgement.native.setdefault("follow_ups", []).append(call.body)
        return answer(self._world.new_message(self._world.channels[w.PUBLIC], w.BOT, call.body["content"]))

    def _delete_response(self, call):
        self._answered(call).is_thinking = False
        return web.Response(status=204)

    def _answered(self, call):
        interaction = self._fake.interactions.get(call["webhook_token"])
        if not interaction or call["webhook_id"] != w.BOT or not interaction.event.acknowledgements:
            raise ApiError(404, 10015, "Unknown Webhook")
        if interaction.expired:
            raise ApiError(401, 50027, "Invalid Webhook Token")
        return interaction

    def _for_the_sender_alone(self, body):
        self._refuse(limits.message_breaches(body))
        if not (body.get("flags") or 0) & EPHEMERAL:
            self._fake.violations.append("an acknowledgement that the whole channel can read")
        return seen(body)


def _field(form):
    return form["components"][0]["components"][0]


async def _body_and_files(request):
    if request.content_type != "multipart/form-data":
        return (await request.json() if request.can_read_body else None), []
    form = await request.post()
    files = []
    for name, field in form.items():
        if name.startswith("files["):
            with field.file:
                files.append(File(field.filename, field.content_type, field.file.read()))
    return json.loads(form["payload_json"]), files
