"""How a request must be put to one model. Servers differ, and say so only by refusing."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from config.settings.models import usual_provider
from research.models.choice import Candidate

_FEWEST_OUTPUT_TOKENS = 1024


@dataclass(frozen=True)
class Dialect:
    output: Literal["json_schema", "json_object", "plain"] = "json_schema"
    limit_name: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    most_output_tokens: int | None = None
    streams: bool = True
    asks_for_usage: bool = True

    @classmethod
    def usual_for(cls, candidate: Candidate) -> "Dialect":
        """Ollama ignores the newer name of the limit, and OpenAI's reasoning models refuse the older."""
        is_openai = usual_provider(candidate.base_url) == "openai"
        return cls(limit_name="max_completion_tokens" if is_openai else "max_tokens")


def adjusted(
    dialect: Dialect, complaint: str, candidate: Candidate, output_tokens: int, *, is_structured: bool
) -> Dialect | None:
    """What to try after a rejection, or None. Each change goes one way, so the tries end."""
    complaint, is_openai = complaint.lower(), candidate.kind == "openai"
    if (
        is_openai
        and dialect.limit_name == "max_tokens"
        and re.search("use .?max_completion_tokens", complaint)
    ):
        return replace(dialect, limit_name="max_completion_tokens")
    if dialect.limit_name in complaint and output_tokens > _FEWEST_OUTPUT_TOKENS:
        return replace(dialect, most_output_tokens=output_tokens // 2)
    if dialect.asks_for_usage and "stream_options" in complaint:
        return replace(dialect, asks_for_usage=False)
    if dialect.streams and re.search(r"\bstream(ing)?\b", complaint):
        return replace(dialect, streams=False)
    # Servers refuse a schema in words of every kind, so any other rejection is worth a try without it.
    if is_structured and dialect.output != "plain":
        return replace(
            dialect, output="json_object" if is_openai and dialect.output == "json_schema" else "plain"
        )
    return None
