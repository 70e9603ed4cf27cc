"""A fetch outcome as the command line, the API and the tools show it."""

from dataclasses import asdict
from typing import Any

from acquisition.outcomes import FetchOutcome


def outcome_json(outcome: FetchOutcome) -> dict[str, Any]:
    document = outcome.document
    return {
        "ok": outcome.ok,
        "code": outcome.code,
        "detail": outcome.detail and outcome.detail.render(),
        "url": outcome.url,
        "final_url": outcome.final_url,
        "status": outcome.status,
        "backend": outcome.backend,
        "title": document and document.title,
        "text": document and document.text,
        "truncated": outcome.truncated,
        "bytes": outcome.bytes_read,
        "quality": outcome.quality,
        "seen_by": outcome.seen_by,
        "cache": outcome.cache,
        "robots": outcome.robots,
        "attempts": [asdict(attempt) for attempt in outcome.attempts],
    }
