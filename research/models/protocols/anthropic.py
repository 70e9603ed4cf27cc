"""Anthropic's messages."""

from base64 import b64encode

from pydantic import BaseModel, NonNegativeInt

from research.models.prompt import Image
from research.models.protocols.port import Ending, Reply, Request

_VERSION = "2023-06-01"
_ENDINGS: dict[str, Ending] = {
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "refusal": "refused",
    "schema_enforcement_failed": "refused",
}


class _Usage(BaseModel):
    input_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None


class _Piece(BaseModel):
    text: str = ""
    thinking: str = ""
    stop_reason: str | None = None


class _Event(BaseModel):
    """An event of a stream, or a whole message."""

    type: str
    message: "_Event | None" = None
    model: str | None = None
    content: list[_Piece] = []
    content_block: _Piece = _Piece()
    delta: _Piece = _Piece()
    stop_reason: str | None = None
    usage: _Usage = _Usage()


class AnthropicWire:
    def url(self, base_url: str) -> str:
        return f"{base_url.removesuffix('/v1')}/v1/messages"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"anthropic-version": _VERSION} | ({"x-api-key": key} if key else {})

    def body(self, request: Request) -> dict[str, object]:
        prompt = request.prompt
        content = [*map(_image_block, prompt.images), {"type": "text", "text": prompt.user}]
        body: dict[str, object] = {
            "model": request.model,
            "system": prompt.system,
            "messages": [{"role": "user", "content": content}],
            "max_tokens": request.output_tokens,
            "stream": request.dialect.streams,
        }
        if request.schema and request.dialect.output == "json_schema":
            body["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        return body

    def take(self, document: bytes, reply: Reply) -> bool:
        event = _Event.model_validate_json(document)
        event = event.message or event
        reply.model = event.model or reply.model
        for piece in (*event.content, event.content_block, event.delta):
            reply.text += piece.text
            reply.reasoning_length += len(piece.thinking)
        usage = event.usage
        if usage.input_tokens is not None:
            cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
            reply.input_tokens = usage.input_tokens + cached
        # The count at the start of a stream is not the bill.
        if reason := event.stop_reason or event.delta.stop_reason:
            reply.ending, reply.output_tokens = _ENDINGS.get(reason, "whole"), usage.output_tokens
        return event.type != "error"


def _image_block(image: Image) -> dict[str, object]:
    source = {"type": "base64", "media_type": image.media_type, "data": b64encode(image.content).decode()}
    return {"type": "image", "source": source}
