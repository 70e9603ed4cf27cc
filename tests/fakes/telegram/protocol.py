"""The Bot API's answers, and the check of a request against its specification."""

import json

from aiohttp import web

from tests.fakes.specs import TELEGRAM, name_breaches, spec

_NUMBERS = ("chat_id", "message_id", "message_thread_id", "user_id", "offset", "limit", "timeout")
_JSON = ("allowed_updates", "commands", "link_preview_options", "reply_markup", "reply_parameters")
_SWITCHES = ("show_alert", "drop_pending_updates")
_SCALARS = {"String": str, "Integer": int, "Boolean": bool, "InputFile": web.FileField}


class ApiError(Exception):
    def __init__(self, status, description, **parameters):
        super().__init__(description)
        self.status = status
        self.parameters = parameters

    def response(self):
        body = {"ok": False, "error_code": self.status, "description": str(self)}
        extra = {"parameters": self.parameters} if self.parameters else {}
        return web.json_response(body | extra, status=self.status)


class Breach(ApiError):
    """A request that a correct bot never makes."""

    def __init__(self, description):
        super().__init__(400, f"Bad Request: {description}")


def ok(result=True):
    return web.json_response({"ok": True, "result": result})


async def arguments_of(request, method):
    form = await request.post()
    try:
        arguments = {
            name: json.loads(value) if name in (*_NUMBERS, *_JSON, *_SWITCHES) else value
            for name, value in form.items()
        }
    except ValueError as error:
        raise Breach(f"can't parse an argument: {error}") from None
    if (api := spec(TELEGRAM)) and (breaches := _object_breaches(arguments, api["methods"][method])):
        raise Breach("; ".join(breaches))
    return arguments


def check_update(update):
    """The fake's own updates keep to the specification too."""
    if api := spec(TELEGRAM):
        assert not (breaches := _object_breaches(update, api["types"]["Update"])), breaches


def _object_breaches(given, described):
    fields = {each["name"]: each for each in described.get("fields", ())}
    required = [name for name, each in fields.items() if each["required"]]
    return name_breaches(given, known=fields, required=required) + [
        f"{name} is no {' or '.join(fields[name]['types'])}"
        for name, value in given.items()
        if name in fields and not any(_is_a(value, kind) for kind in fields[name]["types"])
    ]


def _is_a(value, kind):
    if kind in _SCALARS:
        return type(value) is _SCALARS[kind]
    if kind.startswith("Array of "):
        return isinstance(value, list) and all(_is_a(each, kind.removeprefix("Array of ")) for each in value)
    described = spec(TELEGRAM)["types"][kind]
    if subtypes := described.get("subtypes"):
        return any(_is_a(value, each) for each in subtypes)
    return isinstance(value, dict) and not _object_breaches(value, described)
