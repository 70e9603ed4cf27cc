"""What Slack's errors mean: whether anything was posted, and how to mend it."""

from adapters.failures import rate_limited, repeatable, unclear_answer
from adapters.outbound import Refused, RetryLater, Uncertain
from config.phrases import say

Failure = RetryLater | Refused | Uncertain

_UNNAMED_WAIT = 5.0
_BUSY = {"ratelimited", "rate_limited"}
_NOT_NOW = {"request_timeout", "org_login_required", "team_added_to_org", "external_channel_migrating"}
_BAD_TOKEN = {
    "invalid_auth",
    "not_authed",
    "token_revoked",
    "token_expired",
    "account_inactive",
    "not_allowed_token_type",
    "accesslimited",
}
_GONE = {"message_not_found", "cant_update_message", "edit_window_closed"}
_BAD_CONTENT = {
    "invalid_arguments",
    "invalid_blocks",
    "invalid_blocks_format",
    "invalid_metadata_format",
    "invalid_metadata_schema",
    "metadata_too_large",
    "msg_blocks_too_long",
    "msg_too_long",
    "no_text",
    "file_type_not_allowed",
    "file_upload_size_restricted",
}
# Each code with the phrase that says how to mend it.
_BAD_DESTINATION = {
    "not_in_channel": "slack.not_in_channel",
    "channel_not_found": "slack.channel_not_found",
    "invalid_channel": "slack.channel_not_found",
    "is_archived": "slack.archived",
    "is_inactive": "slack.archived",
    "messages_tab_disabled": "slack.messages_tab_off",
    "cannot_dm_bot": "slack.no_such_person",
    "user_disabled": "slack.no_such_person",
    "user_not_found": "slack.no_such_person",
    "user_not_visible": "slack.no_such_person",
    "access_denied": "slack.restricted",
    "app_access_restricted": "slack.restricted",
    "cannot_reply_to_message": "slack.restricted",
    "ekm_access_denied": "slack.restricted",
    "file_uploads_disabled": "slack.restricted",
    "file_uploads_except_images_disabled": "slack.restricted",
    "message_limit_exceeded": "slack.restricted",
    "no_permission": "slack.restricted",
    "posting_to_channel_denied": "slack.restricted",
    "restricted_action": "slack.restricted",
    "storage_limit_reached": "slack.restricted",
}


class CallFailed(Exception):
    """One request came to nothing. It never leaves this package."""

    def __init__(self, failure: Failure, code: str = "") -> None:
        super().__init__(failure.why)
        self.failure = failure
        self.code = code
        """Slack's own word for it, when Slack answered."""

    @property
    def if_repeatable(self) -> RetryLater | Refused:
        """The failure of a request that is safe to repeat, and so leaves nothing in doubt."""
        return repeatable(self.failure)


def classify(code: str, *, needed: str, retry_after: float | None) -> Failure:
    """`needed` is the scope that Slack says the token lacks."""
    if code in _BUSY:
        return rate_limited("slack", _UNNAMED_WAIT if retry_after is None else retry_after)
    if code in _NOT_NOW:
        return RetryLater(say("slack.not_now", code=code), retry_after)
    if code in _BAD_TOKEN:
        return Refused("credentials", say("slack.bot_token_refused", code=code))
    if code == "missing_scope":
        return Refused("credentials", say("slack.missing_scope", scopes=needed))
    if code in _GONE:
        return Refused("gone", say("slack.message_gone", code=code))
    if code in _BAD_CONTENT:
        return Refused("content", say("slack.content_refused", code=code))
    if mend := _BAD_DESTINATION.get("restricted_action" if code.startswith("restricted_action") else code):
        return Refused("destination", say(mend, code=code))
    return unclear_answer("slack", code)
