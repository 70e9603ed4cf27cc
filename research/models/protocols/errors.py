"""What a provider's error means. A status misleads: a 429 may be an empty account or a long prompt."""

import json
import re

from research.models.answers import FailureCode

_OUT_OF_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_hard_limit_reached|billing_error"
    r"|(?:spend|usage)_limit_(?:exceeded|reached)|credit balance is too low|you have reached your specified"
)
_TOO_LARGE = re.compile(
    r"context_length_exceeded|exceed_context_size_error|maximum context length|prompt is too long"
    r"|request.too.large|exceeds? (?:the )?(?:available )?context"
)
# An error inside a 200 has only its type to go by.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
}
_CODE_OF_STATUS: dict[int, FailureCode] = {
    401: "auth_failed",
    402: "payment_required",
    403: "auth_failed",
    404: "not_found",
    408: "unavailable",
    409: "unavailable",
    413: "too_large",
    429: "rate_limited",
}


def read_error(status: int, body: bytes) -> tuple[FailureCode, str]:
    """The kind of failure, and the provider's words for it."""
    text = body.decode(errors="replace")
    error = _error_in(text)
    words = str(error.get("message") or error.get("detail") or re.sub(r"<[^<>]*>", " ", text))
    if isinstance(parameter := error.get("param"), str) and parameter not in words:
        words += f" ({parameter})"
    if status == 200:
        stated = error.get("code")
        status = stated if isinstance(stated, int) else _STATUS_OF_TYPE.get(str(error.get("type")), 500)
    else:
        words = f"HTTP {status}: {words}"
    if _OUT_OF_CREDIT.search(text.lower()):
        return "payment_required", words
    if _TOO_LARGE.search(text.lower()):
        return "too_large", words
    is_about_the_request = 400 <= status < 500 or "response_format" in words
    return _CODE_OF_STATUS.get(status, "rejected" if is_about_the_request else "unavailable"), words


def _error_in(text: str) -> dict[str, object]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    error = document.get("error") or document if isinstance(document, dict) else {}
    return error if isinstance(error, dict) else {"message": error}
