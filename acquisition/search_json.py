"""A search's outcome as other programs see it."""

from dataclasses import asdict
from typing import Any

from acquisition.outcomes import SearchOutcome


def search_json(outcome: SearchOutcome) -> dict[str, Any]:
    return {
        "ok": not outcome.failed,
        "query": outcome.query,
        "results": [
            asdict(hit) | {"published": hit.published and str(hit.published)} for hit in outcome.hits
        ],
        "attempts": [
            {"provider": each.provider, "result": each.result, "detail": each.detail and each.detail.render()}
            for each in outcome.attempts
        ],
    }
