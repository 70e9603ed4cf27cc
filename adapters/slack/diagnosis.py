"""The checks of `footnotes doctor`. None of them posts, or opens a socket that would take commands."""

from collections.abc import Sequence
from typing import Literal

from adapters.outbound import Refused
from adapters.slack.api import WebApi
from adapters.slack.failures import CallFailed
from adapters.slack.manifest import EVENTS_PATH, SCOPES
from adapters.slack.tokens import inbound_problem
from config.addresses import Address
from config.findings import Finding
from config.phrases import Phrase, say
from config.secrets import Secrets

_SUBJECT = "slack"


def check_secrets(secrets: Secrets, public_url: str | None) -> Finding:
    if problem := inbound_problem(secrets):
        return Finding(_SUBJECT, "failed", problem)
    if secrets.slack_app_token:
        return Finding(_SUBJECT, "ok", say("slack.socket_mode"))
    if not public_url:
        return Finding(_SUBJECT, "warning", say("slack.no_public_url", path=EVENTS_PATH))
    return Finding(_SUBJECT, "ok", say("slack.http_mode", url=public_url.rstrip("/") + EVENTS_PATH))


async def check_live(api: WebApi, secrets: Secrets, destinations: Sequence[Address]) -> list[Finding]:
    try:
        bot = await api.identify()
    except CallFailed as failed:
        return [Finding(_SUBJECT, "failed", failed.failure.why)]
    findings = [Finding(_SUBJECT, "ok", say("slack.signed_in", bot=bot.name, workspace=bot.workspace))]
    if bot.scopes is not None:
        findings.append(_check_scopes(bot.scopes))
    if secrets.slack_app_token and not inbound_problem(secrets):
        findings.append(await _check_app_token(api))
    channels = [each for each in destinations if each.platform == "slack" and _is_channel(each)]
    return [*findings, *[await _check_channel(api, channel) for channel in channels]]


def _is_channel(address: Address) -> bool:
    """A direct chat cannot be checked without opening it."""
    return address.chat.startswith(("C", "G"))


def _check_scopes(granted: frozenset[str]) -> Finding:
    if missing := [scope for scope in SCOPES if scope not in granted]:
        return Finding(_SUBJECT, "failed", say("slack.missing_scope", scopes=", ".join(missing)))
    return Finding(_SUBJECT, "ok", say("slack.scopes_granted"))


async def _check_app_token(api: WebApi) -> Finding:
    try:
        await api.socket_address()
    except CallFailed as failed:
        return Finding(_SUBJECT, "failed", failed.failure.why)
    return Finding(_SUBJECT, "ok", say("slack.app_token_accepted"))


async def _check_channel(api: WebApi, address: Address) -> Finding:
    def finding(verdict: Literal["warning", "failed"], why: Phrase) -> Finding:
        return Finding(_SUBJECT, verdict, say("slack.about_channel", address=str(address), why=why))

    try:
        info = (await api.call(lambda client: client.conversations_info(channel=address.chat)))["channel"]
    except CallFailed as failed:
        return finding("failed" if isinstance(failed.failure, Refused) else "warning", failed.failure.why)
    if info.flag("is_archived"):
        return finding("failed", say("slack.archived"))
    if info.flag("is_member") is False:
        return finding("failed", say("slack.not_in_channel"))
    return Finding(_SUBJECT, "ok", say("slack.can_post", channel=info.text("name") or address.chat))
