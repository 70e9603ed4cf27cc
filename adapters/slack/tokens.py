"""What can be told of the tokens by looking at them."""

from config.phrases import Phrase, say
from config.secrets import Secrets

_BOT, _APP = "xoxb-", "xapp-"


def bot_token_problem(secrets: Secrets) -> Phrase | None:
    token = secrets.slack_bot_token or ""
    if token.startswith(_BOT):
        return None
    if token.startswith(_APP) and (secrets.slack_app_token or "").startswith(_BOT):
        return say("slack.tokens_swapped")
    return say("slack.not_a_bot_token")


def inbound_problem(secrets: Secrets) -> Phrase | None:
    """Why nothing could be received with these secrets."""
    if problem := bot_token_problem(secrets):
        return problem
    if secrets.slack_app_token:
        return None if secrets.slack_app_token.startswith(_APP) else say("slack.not_an_app_token")
    if not secrets.slack_signing_secret:
        return say("slack.no_way_in")
    if secrets.slack_signing_secret.startswith((_BOT, _APP)):
        return say("slack.not_a_signing_secret")
    return None
