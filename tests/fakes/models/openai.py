"""An OpenAI-compatible server, with OpenRouter's `/key`."""

import json
from base64 import b64decode

from aiohttp import web

from tests.fakes.models.script import Asked, Error
from tests.fakes.models.server import FakeModel

ERRORS = {
    "bad_key": (401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided."),
    "no_credit": (429, "insufficient_quota", "insufficient_quota", "You exceeded your current quota."),
    "rate_limited": (429, "requests", "rate_limit_exceeded", "Rate limit reached."),
    "too_large": (400, "invalid_request_error", "context_length_exceeded", "Your messages are too long."),
    "not_found": (404, "invalid_request_error", "model_not_found", "The model does not exist."),
    "bad_request": (400, "invalid_request_error", None, "The request is not valid."),
    "server": (500, "server_error", None, "The server had an error."),
}


class FakeOpenAI(FakeModel):
    kind = "openai"
    ENDINGS = {"whole": "stop", "cut_off": "length", "refused": "content_filter"}  # noqa: RUF012
    KEEP_ALIVE = b": PROCESSING\n\n"
    balance = None
    says_done = True

    def routes(self):
        return [web.post("/v1/chat/completions", self.handle), web.get("/v1/key", self._key)]

    def parse(self, body, headers):
        system = "".join(each["content"] for each in body["messages"] if each["role"] == "system")
        content = body["messages"][-1]["content"]
        parts = [{"text": content}] if isinstance(content, str) else content
        urls = [part["image_url"]["url"].removeprefix("data:") for part in parts if "image_url" in part]
        images = [(kind, b64decode(data)) for kind, data in (url.split(";base64,") for url in urls)]
        wanted = body.get("response_format", {"type": "plain"})
        user, schema = (
            "".join(part.get("text", "") for part in parts),
            wanted.get("json_schema", {}).get("schema"),
        )
        limit = body.get("max_tokens") or body.get("max_completion_tokens")
        return Asked(body["model"], system, user, images, wanted["type"], schema, limit, body, headers)

    def error(self, error):
        status, kind, code, message = ERRORS[error.kind]
        return status, {
            "error": {"message": error.message or message, "type": kind, "param": None, "code": code}
        }

    def whole(self, asked, reply):
        message = {"role": "assistant", "content": reply.text, "reasoning": reply.reasoning}
        choice = {"index": 0, "message": message, "finish_reason": self.ENDINGS[reply.ending]}
        return _envelope(reply, [choice], object="chat.completion", usage=_usage(reply))

    def opening(self, asked, reply, pieces):
        yield _chunk(reply, {"role": "assistant", "content": "", "reasoning": reply.reasoning})
        yield from (_chunk(reply, {"content": piece}) for piece in pieces)

    def closing(self, asked, reply):
        yield _chunk(reply, {}, self.ENDINGS[reply.ending])
        if asked.body.get("stream_options", {}).get("include_usage"):
            yield _envelope(reply, [], usage=_usage(reply))
        if self.says_done:
            yield "[DONE]"

    def framed(self, event):
        return (
            f"data: {event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)}\n\n".encode()
        )

    async def _key(self, request):
        if request.headers.get("Authorization") != f"Bearer {self.key}":
            return await self._fail(request, Error("bad_key"))
        return web.json_response(
            {"data": {"limit_remaining": self.balance, "usage": 2.5, "is_free_tier": False}}
        )


def _envelope(reply, choices, **values):
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": reply.model,
        "choices": choices,
    } | values


def _chunk(reply, delta, finish_reason=None):
    return _envelope(reply, [{"index": 0, "delta": delta, "finish_reason": finish_reason}])


def _usage(reply):
    if not reply.usage:
        return None
    sent, made = reply.usage
    return {"prompt_tokens": sent, "completion_tokens": made, "total_tokens": sent + made, "cost": reply.cost}
