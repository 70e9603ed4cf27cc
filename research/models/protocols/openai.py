"""Chat completions, as OpenAI, OpenRouter, Ollama, llama.cpp and vLLM serve them."""

from base64 import b64encode

from pydantic import BaseModel, Field, NonNegativeInt

from research.models.prompt import Packed
from research.models.protocols.port import Ending, Reply, Request

_ENDINGS: dict[str, Ending] = {"length": "cut_off", "content_filter": "refused"}


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(BaseModel):
    delta: _Message | None = None
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    cost: float | None = Field(None, ge=0, allow_inf_nan=False)


class _Completion(BaseModel):
    model: str | None = None
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: object = None


class OpenAiWire:
    def url(self, base_url: str) -> str:
        return f"{base_url}/chat/completions"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def body(self, request: Request) -> dict[str, object]:
        dialect, prompt = request.dialect, request.prompt
        body: dict[str, object] = {
            "model": request.model,
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": _content(prompt)},
            ],
            dialect.limit_name: request.output_tokens,
            "stream": dialect.streams,
        }
        if dialect.streams and dialect.asks_for_usage:
            body["stream_options"] = {"include_usage": True}
        if request.schema and dialect.output == "json_schema":
            described = {"name": request.schema["title"], "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        elif request.schema and dialect.output == "json_object":
            body["response_format"] = {"type": "json_object"}
        return body

    def take(self, document: bytes, reply: Reply) -> bool:
        completion = _Completion.model_validate_json(document)
        reply.model = completion.model or reply.model
        if usage := completion.usage:
            reply.input_tokens, reply.output_tokens = usage.prompt_tokens, usage.completion_tokens
            reply.usd = usage.cost
        choice = completion.choices[0] if completion.choices else _Choice()
        if completion.error or choice.finish_reason == "error":
            return False
        message = choice.delta or choice.message or _Message()
        content = message.content or message.refusal or ""
        reply.text += content if isinstance(content, str) else "".join(part.text for part in content)
        reply.reasoning_length += len(message.reasoning or message.reasoning_content or "")
        if message.refusal:
            reply.ending = "refused"
        elif choice.finish_reason or (choice.message and not choice.delta):
            reply.ending = reply.ending or _ENDINGS.get(choice.finish_reason or "", "whole")
        return True


def _content(prompt: Packed) -> object:
    if not prompt.images:
        return prompt.user
    urls = (f"data:{image.media_type};base64,{b64encode(image.content).decode()}" for image in prompt.images)
    return [
        *({"type": "image_url", "image_url": {"url": url}} for url in urls),
        {"type": "text", "text": prompt.user},
    ]
