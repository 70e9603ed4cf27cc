"""The methods that a bot calls."""

import re
from functools import partial

from aiohttp import web

from adapters.message import File
from tests.fakes.chat import Seen
from tests.fakes.telegram.chats import BOT
from tests.fakes.telegram.markup import seen_in, units
from tests.fakes.telegram.protocol import ApiError, Breach, arguments_of, ok

_KINDS = {"sendMessage": "create", "editMessageText": "edit", "sendDocument": "upload"}


class BotApi:
    """A fault's kind is `create`, `edit`, `upload`, `download`, or the name of any other method."""

    def __init__(self, fake):
        self._fake = fake
        self._methods = {
            "getMe": lambda _: ok(BOT),
            "sendMessage": self._send_message,
            "sendDocument": self._send_document,
            "editMessageText": self._edit_message_text,
            "answerCallbackQuery": self._answer_callback_query,
            "setMyCommands": self._set_my_commands,
            "setWebhook": fake.updates.set_webhook,
            "deleteWebhook": fake.updates.set_webhook,
            "getWebhookInfo": lambda _: ok(fake.updates.webhook_info()),
            "getChat": self._get_chat,
            "getChatMember": self._get_chat_member,
            "getFile": self._get_file,
            "getUpdates": lambda _: None,  # only its faults pass this way: the poll itself has to wait
        }

    def routes(self):
        return [
            web.post("/bot{token}/{method}", self._call),
            web.get("/file/bot{token}/documents/{file_id}", self._download),
        ]

    async def _call(self, request):
        method = request.match_info["method"]
        self._fake.calls[method] += 1
        try:
            self._check_token(request)
            if method not in self._methods:
                raise Breach("the fake does not serve this method")
            arguments = await arguments_of(request, method)
            store = partial(self._carry_out, method, arguments)
            response = await self._fake.attempt(_KINDS.get(method, method), request, store)
            return await self._fake.updates.poll(request, arguments) if response is None else response
        except ApiError as error:
            return self._refuse(method, error)

    def _carry_out(self, method, arguments):
        try:
            return self._methods[method](arguments)
        except ApiError as error:
            return self._refuse(method, error)

    def _refuse(self, method, error):
        if isinstance(error, Breach):
            self._fake.violations.append(f"{method}: {error}")
        return error.response()

    def _check_token(self, request):
        if request.match_info["token"] != self._fake.token:
            raise ApiError(401, "Unauthorized")

    def _send_message(self, arguments):
        seen = seen_in(arguments)
        return self._post(arguments, seen, text=seen.text)

    def _send_document(self, arguments):
        upload = arguments["document"]
        file = File(upload.filename, upload.content_type, upload.file.read())
        upload.file.close()
        if not file.content:
            raise ApiError(400, "Bad Request: file must be non-empty")
        if len(file.content) > 50 * 2**20:
            raise ApiError(413, "Request Entity Too Large")
        return self._post(arguments, Seen(files=(file,)), document=self._fake.document(file))

    def _post(self, arguments, seen, **content):
        chat, topic = self._fake.chat(arguments["chat_id"]), arguments.get("message_thread_id")
        chat.check_writable(topic)
        reply = arguments.get("reply_parameters", {})
        parent = reply["message_id"] if reply.get("message_id") in chat.messages else None
        if reply and not parent and not reply.get("allow_sending_without_reply"):
            raise ApiError(400, "Bad Request: message to be replied not found")
        message = self._fake.record(chat, topic, parent, {"from": BOT, **content})
        self._fake.post(
            seen,
            id=str(message["message_id"]),
            chat=chat.address(topic),
            thread=parent and str(parent),
            native={"message": message, "html": arguments.get("text"), "keys": arguments.get("reply_markup")},
        )
        return ok(message)

    def _edit_message_text(self, arguments):
        chat, seen = self._fake.chat(arguments["chat_id"]), seen_in(arguments)
        chat.check_writable()
        posted = self._fake.find(str(arguments["message_id"]))
        if posted is None or posted.chat.whole_chat != chat.address():
            raise ApiError(400, "Bad Request: message to edit not found")
        content = {"html": arguments["text"], "keys": arguments.get("reply_markup")}
        if content.items() <= posted.native.items():
            raise ApiError(
                400, "Bad Request: message is not modified: specified new message content is the same"
            )
        posted.edit(seen)
        posted.native.update(content)
        posted.native["message"]["text"] = seen.text
        return ok(posted.native["message"])

    def _answer_callback_query(self, arguments):
        if units(text := arguments.get("text", "")) > 200:
            raise Breach("MESSAGE_TOO_LONG")
        if (press := self._fake.presses.get(arguments["callback_query_id"])) is None:
            raise ApiError(400, "Bad Request: query is too old and response timeout expired")
        press.acknowledge(Seen(text=text), native=arguments)
        return ok()

    def _set_my_commands(self, arguments):
        menu = {each["command"]: each["description"] for each in arguments["commands"]}
        if not all(re.fullmatch("[a-z0-9_]{1,32}", name) and 1 <= units(menu[name]) <= 256 for name in menu):
            raise Breach("BOT_COMMAND_INVALID")
        self._fake.menus[arguments.get("language_code", "")] = menu
        return ok()

    def _get_chat(self, arguments):
        chat = self._fake.chat(arguments["chat_id"])
        chat.check_reachable()
        return ok(chat.as_json())

    def _get_chat_member(self, arguments):
        status = self._fake.chat(arguments["chat_id"]).status
        rights = {"is_member": True, "can_send_messages": False} if status == "restricted" else {}
        return ok({"status": status, "user": BOT} | rights)

    def _get_file(self, arguments):
        file_id = arguments["file_id"]
        if (file := self._fake.files.get(file_id)) is None:
            raise ApiError(400, "Bad Request: invalid file_id")
        if len(file.content) > 20 * 2**20:
            raise ApiError(400, "Bad Request: file is too big")
        # The size is optional, and leaving it out makes a bot count the bytes for itself.
        return ok({"file_id": file_id, "file_unique_id": file_id, "file_path": f"documents/{file_id}"})

    async def _download(self, request):
        file = self._fake.files.get(request.match_info["file_id"])
        if file is None or request.match_info["token"] != self._fake.token:
            return ApiError(404, "Not Found").response()
        return await self._fake.attempt("download", request, lambda: web.Response(body=file.content))
