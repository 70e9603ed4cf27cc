"""A server of Anthropic's messages."""

import json
from base64 import b64decode

from aiohttp import web

from tests.fakes.models.script import Asked
from tests.fakes.models.server import FakeModel

ERRORS = {
    "bad_key": (401, "authentication_error", "invalid x-api-key"),
    "no_credit": (400, "invalid_request_error", "Your credit balance is too low."),
    "rate_limited": (429, "rate_limit_error", "Rate limit reached."),
    "too_large": (400, "invalid_request_error", "prompt is too long"),
    "not_found": (404, "not_found_error", "The model does not exist."),
    "bad_request": (400, "invalid_request_error", "The request is not valid."),
    "server": (529, "overloaded_error", "Overloaded"),
}


class FakeAnthropic(FakeModel):
    kind = "anthropic"
    ENDINGS = {"whole": "end_turn", "cut_off": "max_tokens", "refused": "refusal"}  # noqa: RUF012
    KEEP_ALIVE = b'event: ping\ndata: {"type": "ping"}\n\n'

    def routes(self):
        return [web.post("/v1/messages", self.handle)]

    def parse(self, body, headers):
        if "anthropic-version" not in headers:
            raise web.HTTPBadRequest(text="anthropic-version: header is required")
        content = body["messages"][-1]["content"]
        blocks = [{"text": content}] if isinstance(content, str) else content
        sources = [block["source"] for block in blocks if "source" in block]
        images = [(source["media_type"], b64decode(source["data"])) for source in sources]
        wanted = body.get("output_config", {}).get("format", {"type": "plain"})
        system, user = body.get("system", ""), "".join(block.get("text", "") for block in blocks)
        return Asked(
            body["model"],
            system,
            user,
            images,
            wanted["type"],
            wanted.get("schema"),
            body["max_tokens"],
            body,
            headers,
        )

    def error(self, error):
        status, kind, message = ERRORS[error.kind]
        return status, {
            "type": "error",
            "error": {"type": kind, "message": error.message or message},
            "request_id": "r1",
        }

    def whole(self, asked, reply):
        thinking = [{"type": "thinking", "thinking": reply.reasoning, "signature": "s"}] * bool(
            reply.reasoning
        )
        return _message(reply, [*thinking, {"type": "text", "text": reply.text}], self.ENDINGS[reply.ending])

    def opening(self, asked, reply, pieces):
        usage = {"usage": {"input_tokens": reply.usage[0], "output_tokens": 1}} if reply.usage else {}
        yield {"type": "message_start", "message": _message(reply, [], None) | usage}
        if reply.reasoning:
            deltas = [{"type": "thinking_delta", "thinking": reply.reasoning}]
            yield from _block(0, {"type": "thinking", "thinking": "", "signature": "s"}, deltas)
        deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
        yield from _block(int(bool(reply.reasoning)), {"type": "text", "text": ""}, deltas)

    def closing(self, asked, reply):
        usage = {"usage": {"output_tokens": reply.usage[1]}} if reply.usage else {}
        yield {"type": "message_delta", "delta": {"stop_reason": self.ENDINGS[reply.ending]}} | usage
        yield {"type": "message_stop"}

    def framed(self, event):
        return f"event: {event['type']}\ndata: {json.dumps(event, ensure_ascii=False)}\n\n".encode()


def _message(reply, content, stop_reason):
    usage = (
        {"usage": {"input_tokens": reply.usage[0], "output_tokens": reply.usage[1]}} if reply.usage else {}
    )
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": reply.model}
    return message | {"content": content, "stop_reason": stop_reason} | usage


def _block(index, block, deltas):
    yield {"type": "content_block_start", "index": index, "content_block": block}
    yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop", "index": index}
